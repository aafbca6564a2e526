/* An example follows one rule of its nonterminal with every optional part, and takes the shortest
 * way through all that the rule calls by name. */
#include "grammar/tidy/examples.h"

#include "grammar/form/analysis.h"
#include "grammar/text/printer.h"

enum {
    GOOD_SIZE = 44,
    MAX_DEPTH = 40,
    MAX_STEPS = 4000 /* since empty parts may multiply */
};

typedef struct {
    const example_source *source;
    example made;
    bool gap_is_due;
    size_t names, steps; /* each name is another letter */
} writing;

void example_source_release(example_source *source) {
    grammar_index_release(&source->index);
    free(source->lengths);
    free(source->heights);
}

static bool is_among(uint32_t letter, const char *letters) {
    return letter && letter < 0x80 && strchr(letters, (int)letter);
}

static uint32_t plainest_letter(writing *w, grammar_class set) {
    static const char names[] = "abcdxyz";
    uint32_t next = (uint32_t)names[w->names % strlen(names)];
    if (grammar_class_has(set, next) && grammar_class_has(set, 'a') &&
        grammar_class_has(set, 'c')) {
        w->names++;
        return next;
    }
    for (const char *letter = "a1 abcdefghijklmnopqrstuvwxyzA+\n"; *letter; letter++)
        if (grammar_class_has(set, (uint32_t)*letter))
            return (uint32_t)*letter;
    return grammar_range_example(set.ranges[set.count - 1]);
}

/* A gap is a space where one is needed, or where people write one. */
static bool write_letter(writing *w, uint32_t letter) {
    example *made = &w->made;
    uint32_t last = made->size ? made->letters[made->size - 1] : '\n';
    bool is_needed = made->size && grammar_letters_touch(w->source->grammar, last, letter);
    bool is_usual = !is_among(last, "([.\n ") && !is_among(letter, ",;)].\n ") &&
                    !(is_among(letter, "([") && !is_among(last, "=,+-*/<>|&:"));
    if (made->size + 2 > MAX_EXAMPLE_SIZE ||
        (w->gap_is_due && is_needed && !w->source->skips_spaces))
        return false;
    if (w->gap_is_due && (is_needed || is_usual) && w->source->skips_spaces)
        made->letters[made->size++] = ' ';
    made->letters[made->size++] = letter;
    w->gap_is_due = false;
    return true;
}

static const grammar_rule *rule_at(const example_source *source, size_t place) {
    return &source->grammar->rules.items[source->index.rules[place]];
}

/* Of two as short, the lower one is sure to end. */
static const grammar_rule *shortest_rule(const example_source *source, uint32_t head) {
    const grammar_rule *best = NULL;
    uint64_t least = (uint64_t)COST_NEVER << 32;
    for (size_t i = source->index.first[head]; i < source->index.first[head + 1]; i++) {
        const grammar_rule *rule = rule_at(source, i);
        uint64_t cost =
            (uint64_t)grammar_rule_cost(source->grammar, rule, COST_LENGTH, source->lengths) << 32 |
            grammar_rule_cost(source->grammar, rule, COST_HEIGHT, source->heights);
        if (cost < least) {
            least = cost;
            best = rule;
        }
    }
    return best;
}

static bool write_rule(writing *w, const grammar_rule *rule, bool in_full, size_t depth);

static bool write_item(writing *w, grammar_item item, bool in_full, size_t depth) {
    const educe_grammar *grammar = w->source->grammar;
    if (item.kind == ITEM_CALL)
        return write_rule(w, shortest_rule(w->source, item.value),
                          in_full && !grammar->nonterminals.items[item.value].name, depth + 1);
    if (item_is_mark(item))
        return item.value != TOKEN_NEWLINE || write_letter(w, '\n');
    if (item.kind == ITEM_TOKEN)
        return write_letter(w, item.value);
    grammar_class set = grammar_class_of(grammar, item.value);
    return set.count && write_letter(w, plainest_letter(w, set));
}

static bool write_rule(writing *w, const grammar_rule *rule, bool in_full, size_t depth) {
    if (!rule || depth > MAX_DEPTH || ++w->steps > MAX_STEPS)
        return false;
    bool has_gaps = grammar_has_gaps(w->source->grammar, rule->head);
    for (size_t k = 0; k < rule->item_count; k++) {
        grammar_item item = rule->items[k];
        w->gap_is_due |= has_gaps && k && !item.glued;
        if (item.repeat & REPEAT_OPTIONAL && !in_full)
            continue;
        if (!write_item(w, item, in_full, depth))
            return false;
        /* A list of one thing would not show that it is one. */
        if (!in_full || !(item.repeat & REPEAT_PLUS) || rule->item_count > 1)
            continue;
        w->gap_is_due |= has_gaps;
        if (!write_item(w, item, false, depth))
            return false;
    }
    return true;
}

/* The longest up to a good size, or else the shortest. */
static bool is_better(size_t size, size_t best) {
    return size && (!best || (best <= GOOD_SIZE ? size > best && size <= GOOD_SIZE : size < best));
}

/* What a definition just passes on, perhaps as an option. */
static uint32_t look_through(const example_source *source, uint32_t head) {
    const grammar_rule *only = source->index.first[head + 1] - source->index.first[head] == 1
                                   ? rule_at(source, source->index.first[head])
                                   : NULL;
    bool passes_on = only && only->item_count == 1 && only->items->kind == ITEM_CALL &&
                     !(only->items->repeat & REPEAT_PLUS);
    return passes_on ? only->items->value : head;
}

bool example_of(const example_source *source, uint32_t nonterminal, example *out) {
    nonterminal = look_through(source, nonterminal);
    out->size = 0;
    for (size_t i = source->index.first[nonterminal]; i < source->index.first[nonterminal + 1]; i++)
        for (int in_full = 0; in_full <= 1; in_full++) {
            writing w = {.source = source};
            if (write_rule(&w, rule_at(source, i), in_full, 0) && is_better(w.made.size, out->size))
                *out = w.made;
        }
    return out->size > 0;
}

static bool derives_a_space(const example_source *source, uint32_t head, size_t depth) {
    for (size_t i = source->index.first[head]; i < source->index.first[head + 1]; i++) {
        const grammar_rule *rule = rule_at(source, i);
        grammar_range room;
        if (rule->item_count != 1)
            continue;
        if (rule->items[0].kind == ITEM_CALL
                ? depth && derives_a_space(source, rule->items[0].value, depth - 1)
                : grammar_class_has(grammar_item_letters(source->grammar, rule->items[0], &room),
                                    ' '))
            return true;
    }
    return false;
}

educe_status example_source_make(educe_job *job, const educe_grammar *grammar,
                                 example_source *source) {
    source->grammar = grammar;
    TRY(grammar_index_rules(job, grammar, &source->index));
    TRY(grammar_least_costs(job, grammar, COST_LENGTH, &source->lengths));
    TRY(grammar_least_costs(job, grammar, COST_HEIGHT, &source->heights));
    source->skips_spaces =
        grammar->layout.skip != GRAMMAR_NONE && derives_a_space(source, grammar->layout.skip, 3);
    return EDUCE_OK;
}

/* Returns whether anything of it can be seen. */
static bool spell(const educe_grammar *grammar, const example *shown, text_buffer *text) {
    bool is_visible = false;
    for (size_t i = 0; i < shown->size; i++) {
        uint32_t letter = shown->letters[i];
        is_visible |= !is_among(letter, " \t\r\n");
        if (printer_add_line_escape(text, letter))
            continue;
        if (printer_is_visible(letter) &&
            (letter < 0x80 || grammar->letters.unit != EDUCE_GRAMMAR_BYTE))
            printer_add_utf8(text, letter);
        else
            text_format(text, letter <= UINT8_MAX ? "\\x%02x" : "\\u{%x}", letter);
    }
    return is_visible;
}

educe_status grammar_add_examples(educe_job *job, educe_grammar *grammar) {
    AUTO(example_source_release) example_source source = {0};
    AUTO_FREE text_buffer text = {0};
    TRY(example_source_make(job, grammar, &source));
    for (uint32_t head = 0; head < grammar->nonterminals.count; head++) {
        grammar_nonterminal *defined = &grammar->nonterminals.items[head];
        example shown;
        text.size = 0;
        text_add_string(&text, "e.g. ");
        if (!defined->name || !example_of(&source, head, &shown) || !spell(grammar, &shown, &text))
            continue;
        TRY(text_finish(job, &text));
        TRY(grammar_set_text(job, grammar, &defined->comment, text.bytes));
    }
    return EDUCE_OK;
}
