/* Spells out gaps and repeats. */
#include "grammar/lower/lower.h"

#include "base/bits.h"

/* One skip: its class, if it is just that. */
static grammar_item skip_item(const educe_grammar *source) {
    grammar_item call = item_call(source->layout.skip, REPEAT_ONCE), letters = call;
    size_t rules = 0;
    for (size_t i = 0; i < source->rules.count; i++) {
        const grammar_rule *rule = &source->rules.items[i];
        rules += rule->head == call.value;
        if (rule->head == call.value && rule->item_count == 1 && rule->items->kind <= ITEM_CLASS)
            letters = (grammar_item){.kind = rule->items->kind, .value = rule->items->value};
    }
    return rules == 1 ? letters : call;
}

/* Whether a boundary after this skip could ever fail. */
static bool may_touch(const educe_grammar *grammar, grammar_item skip) {
    if (skip.kind == ITEM_CALL)
        return grammar->layout.apart.count;
    grammar_range token;
    grammar_class letters = grammar_item_letters(grammar, skip, &token);
    for (size_t i = 0; i < grammar->layout.apart.count; i++) {
        grammar_class left = grammar_class_of(grammar, grammar->layout.apart.items[i].left);
        for (size_t k = 0; k < left.count * letters.count; k++)
            if (left.ranges[k % left.count].first <= letters.ranges[k / left.count].last &&
                letters.ranges[k / left.count].first <= left.ranges[k % left.count].last)
                return true;
    }
    return false;
}

static educe_status add_gap(educe_job *job, educe_grammar *grammar, grammar_item skip,
                            uint32_t *gap) {
    grammar_item items[2];
    size_t count = 0;
    bool has_skip = grammar->layout.skip != GRAMMAR_NONE;
    if (grammar->layout.apart.count)
        items[count++] = item_mark(ITEM_BOUNDARY);
    if (has_skip && may_touch(grammar, skip)) {
        grammar_item checked[] = {skip, item_mark(ITEM_BOUNDARY)};
        skip = item_call(0, REPEAT_ONCE);
        TRY(grammar_add_group(job, grammar, true, &skip.value));
        TRY(grammar_add_sequence(job, grammar, skip.value, checked, COUNT_OF(checked)));
    }
    skip.repeat = REPEAT_STAR;
    if (has_skip)
        items[count++] = skip;
    TRY(grammar_add_nonterminal(job, grammar, "ws", 1, gap));
    grammar->nonterminals.items[*gap].lexical = true;
    return grammar_add_sequence(job, grammar, *gap, items, count);
}

typedef struct {
    educe_job *job;
    educe_grammar *grammar;
    grammar_item gap;
    grammar_items items;
} gap_writer;

static void gap_writer_release(gap_writer *writer) {
    free(writer->items.items);
}

/* Replaces the items from `from` on by a call to a group of them. */
static educe_status wrap(gap_writer *writer, size_t from, grammar_repeat repeat) {
    grammar_items *items = &writer->items;
    if (items->count == from + 1) {
        items->items[from].repeat |= repeat;
        return EDUCE_OK;
    }
    uint32_t group = 0;
    TRY(grammar_add_group(writer->job, writer->grammar, false, &group));
    TRY(grammar_add_sequence(writer->job, writer->grammar, group, items->items + from,
                             items->count - from));
    items->count = from;
    return VEC_PUSH(writer->job, *items, item_call(group, repeat));
}

/* x+ becomes x (gap x)*. The gaps that are asked for come and go with an optional item. */
static educe_status write_item(gap_writer *writer, grammar_item item, bool gap_before,
                               bool gap_after) {
    size_t from = writer->items.count;
    grammar_item once = {.kind = item.kind, .value = item.value};
    if (gap_before)
        TRY(VEC_PUSH(writer->job, writer->items, writer->gap));
    TRY(VEC_PUSH(writer->job, writer->items, once));
    if (item.repeat == REPEAT_STAR && gap_before != gap_after) {
        if (gap_after)
            TRY(VEC_PUSH(writer->job, writer->items, writer->gap));
        return wrap(writer, from, REPEAT_STAR);
    }
    if (item.repeat & REPEAT_PLUS) {
        TRY(VEC_PUSH(writer->job, writer->items, writer->gap));
        TRY(VEC_PUSH(writer->job, writer->items, once));
        TRY(wrap(writer, writer->items.count - 2, REPEAT_STAR));
    }
    if (gap_after)
        TRY(VEC_PUSH(writer->job, writer->items, writer->gap));
    return item.repeat & REPEAT_OPTIONAL ? wrap(writer, from, REPEAT_OPTIONAL) : EDUCE_OK;
}

/* Two gaps in a row are as good as one, but ambiguous. So an optional item takes a gap with it
 * wherever another is sure to stand in its place: a later one, or one outside the rule. */
static educe_status write_rule(gap_writer *writer, grammar_rule rule, bool ends_are_gaps) {
    const grammar_item *items = rule.items;
    size_t leading = 0;
    while (ends_are_gaps && leading + 1 < rule.item_count &&
           items[leading].repeat & REPEAT_OPTIONAL && !items[leading + 1].glued)
        leading++;
    writer->items.count = 0;
    for (size_t i = 0; i < rule.item_count; i++) {
        bool has_gap = i > leading && !items[i].glued;
        bool gap_follows = i + 1 < rule.item_count ? !items[i + 1].glued : ends_are_gaps;
        if (has_gap && !gap_follows)
            TRY(VEC_PUSH(writer->job, writer->items, writer->gap));
        TRY(write_item(writer, items[i], has_gap && gap_follows, i < leading));
    }
    return grammar_add_sequence(writer->job, writer->grammar, rule.head, writer->items.items,
                                writer->items.count);
}

static bool is_letter_of_literal(const educe_grammar *grammar, grammar_item item) {
    return !item.repeat && (item.kind == ITEM_TOKEN || grammar_caseless_letter(grammar, item));
}

bool grammar_glues_rules(const educe_grammar *grammar) {
    const grammar_nonterminal *all = grammar->nonterminals.items;
    if (!grammar_has_layout(grammar))
        return false;
    if (!all[grammar->start].lexical && (grammar->layout.glued_start || grammar->layout.glued_end))
        return true;
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        for (size_t k = 1; k < rule->item_count && !all[rule->head].lexical; k++)
            if (rule->items[k].glued && !(is_letter_of_literal(grammar, rule->items[k]) &&
                                          is_letter_of_literal(grammar, rule->items[k - 1])))
                return true;
    }
    return false;
}

static educe_status tabulate_touching(educe_job *job, educe_grammar *grammar) {
    enum {
        ASCII = 128
    };
    uint64_t *table = NULL;
    TRY(ARENA_ALLOCATE(job, &grammar->pool, table, bits_words(ASCII * ASCII)));
    memset(table, 0, bits_words(ASCII * ASCII) * sizeof *table);
    for (size_t i = 0; i < grammar->layout.apart.count; i++) {
        grammar_apart pair = grammar->layout.apart.items[i];
        uint64_t row[ASCII / 64] = {0};
        for (uint32_t right = 0; right < ASCII; right++)
            if (grammar_class_has(grammar_class_of(grammar, pair.right), right))
                bits_set(row, right);
        for (size_t word = 0; word < bits_words(ASCII * ASCII); word++)
            if (grammar_class_has(grammar_class_of(grammar, pair.left), word / COUNT_OF(row)))
                table[word] |= row[word % COUNT_OF(row)];
    }
    grammar->layout.touching = table;
    return EDUCE_OK;
}

static educe_status spell_gaps(educe_job *job, const educe_grammar *source, educe_grammar **out,
                               uint32_t *gap) {
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    TRY(grammar_copy_without_rules(job, source, &grammar));
    TRY(add_gap(job, grammar, skip_item(source), gap));
    TRY(tabulate_touching(job, grammar));
    AUTO(gap_writer_release)
    gap_writer writer = {job, grammar, .gap = item_call(*gap, REPEAT_ONCE)};
    bool ends_are_gaps = !grammar_glues_rules(source);
    for (size_t i = 0; i < source->rules.count; i++) {
        grammar_rule rule = source->rules.items[i];
        TRY(grammar_has_gaps(source, rule.head) ? write_rule(&writer, rule, ends_are_gaps)
                                                : grammar_add_rule(job, grammar, rule));
    }
    writer.items.count = 0;
    TRY(write_item(&writer, item_call(source->start, REPEAT_ONCE), !source->layout.glued_start,
                   !source->layout.glued_end));
    TRY(grammar_add_group(job, grammar, false, &grammar->start));
    TRY(grammar_add_sequence(job, grammar, grammar->start, writer.items.items, writer.items.count));
    *out = TAKE(grammar);
    return EDUCE_OK;
}

static bool becomes_call(const educe_grammar *grammar, const grammar_rule *rule, uint32_t child) {
    size_t uses = 0;
    for (size_t i = 0; i < rule->item_count; i++)
        uses += rule->items[i].kind == ITEM_VARIABLE && rule->items[i].value == child;
    return uses == 1 && grammar->nonterminals.items[rule->children[child]].dimension == 1;
}

educe_status grammar_prefer_calls(educe_job *job, educe_grammar *grammar) {
    AUTO_FREE vec_u32 renumbered = {0};
    for (size_t i = 0; i < grammar->rules.count; i++) {
        grammar_rule *rule = &grammar->rules.items[i];
        if (!rule->child_count)
            continue;
        grammar_item *items = NULL;
        uint32_t *children = NULL, count = 0;
        TRY(ARENA_DUPLICATE(job, &grammar->pool, items, rule->items, rule->item_count));
        TRY(ARENA_ALLOCATE(job, &grammar->pool, children, rule->child_count));
        TRY(VEC_RESIZE(job, renumbered, rule->child_count));
        memset(renumbered.items, 0xff, rule->child_count * sizeof *renumbered.items);
        for (size_t k = 0; k < rule->item_count; k++) {
            uint32_t child = items[k].value;
            if (items[k].kind != ITEM_VARIABLE)
                continue;
            if (becomes_call(grammar, rule, child)) {
                items[k].kind = ITEM_CALL;
                items[k].value = rule->children[child];
                continue;
            }
            if (renumbered.items[child] == GRAMMAR_NONE) {
                children[count] = rule->children[child];
                renumbered.items[child] = count++;
            }
            items[k].value = renumbered.items[child];
        }
        *rule = (grammar_rule){rule->head, rule->item_count, count, items, children};
    }
    return EDUCE_OK;
}

educe_status grammar_lower(educe_job *job, const educe_grammar *grammar, educe_grammar **out,
                           uint32_t *gap) {
    AUTO(grammar_release) educe_grammar *lowered = NULL;
    TRY(grammar_copy(job, grammar, &lowered));
    TRY(grammar_prefer_calls(job, lowered));
    TRY(grammar_replace_exceptions(job, lowered));
    *gap = GRAMMAR_NONE;
    if (grammar_has_layout(grammar)) {
        AUTO(grammar_release) educe_grammar *with_layout = TAKE(lowered);
        TRY(spell_gaps(job, with_layout, &lowered, gap));
    }
    TRY(grammar_drop_barren_rules(job, lowered));
    *out = TAKE(lowered);
    return EDUCE_OK;
}

educe_status grammar_make_plain(educe_job *job, const educe_grammar *grammar, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *lowered = NULL;
    uint32_t gap = GRAMMAR_NONE, skip = grammar->layout.skip;
    TRY(grammar_lower(job, grammar, &lowered, &gap));
    /* From here on it is each skip that is a token, and not the gap. */
    grammar_nonterminal *all = lowered->nonterminals.items;
    if (gap != GRAMMAR_NONE)
        all[gap].lexical = false;
    if (skip != GRAMMAR_NONE && !all[skip].name)
        all[skip].name = "skip";
    if (grammar->layout.apart.count)
        return grammar_remove_boundaries(job, lowered, out);
    lowered->layout.skip = GRAMMAR_NONE;

    *out = TAKE(lowered);
    return EDUCE_OK;
}

/* x? is ε | x, x* is ε | x x*, and x+ is x | x x+. */
static educe_status define_repeat(educe_job *job, educe_grammar *grammar, grammar_item item,
                                  uint32_t group) {
    grammar_item longer[] = {{.kind = item.kind, .value = item.value},
                             item_call(group, REPEAT_ONCE)};
    TRY(grammar_add_sequence(job, grammar, group, longer, item.repeat == REPEAT_PLUS));
    return grammar_add_sequence(job, grammar, group, longer, item.repeat & REPEAT_PLUS ? 2 : 1);
}

educe_status grammar_remove_repeats(educe_job *job, educe_grammar *grammar) {
    AUTO(interner_release) interner known = {0};
    uint32_t first_group = grammar->nonterminals.count;
    for (size_t i = 0, count = grammar->rules.count; i < count; i++) {
        grammar_rule rule = grammar->rules.items[i];
        bool lexical = grammar->nonterminals.items[rule.head].lexical;
        grammar_item *items = NULL;
        for (size_t k = 0; k < rule.item_count; k++) {
            grammar_item item = rule.items[k];
            if (!item.repeat)
                continue;
            if (!items)
                TRY(grammar_edit_items(job, grammar, &grammar->rules.items[i], &items));
            uint32_t group = 0, key[] = {item.kind, item.repeat, item.value, lexical};
            TRY(intern(job, &known, key, sizeof key, &group));
            group += first_group;
            if (group == grammar->nonterminals.count) {
                TRY(grammar_add_group(job, grammar, lexical, &group));
                TRY(define_repeat(job, grammar, item, group));
            }
            items[k] = item_call(group, REPEAT_ONCE);
        }
    }
    return EDUCE_OK;
}
