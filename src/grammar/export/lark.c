/* For Lark, with any of its parsers and lexers.
 *
 * Lark takes the first pattern that matches, or under Earley each that does. So a pattern looks
 * ahead, and matches only where its word is the longest and touches nothing. */
#include "grammar/export/export.h"
#include "grammar/export/lalr.h"
#include "grammar/export/lexer/lexemes.h"
#include "grammar/export/network/network.h"

#include <stdio.h>

/* Begins the name of a helper, as no name in a grammar does. */
#define HIDDEN "-"

enum {
    MOST_EXPANSIONS = 32,   /* Lark multiplies out the groups and options of a rule */
    MOST_STATE_RULES = 1200 /* Earley's parser, the default, looks at each for every token */
};

/* Lark undoes \xHH before it compiles a pattern, so what is special there needs a backslash. */
static void add_letter(text_buffer *text, uint32_t letter, const char *special) {
    if (letter && letter < 0x80 && strchr(special, (int)letter))
        text_format(text, "\\%c", letter);
    else if (!printer_add_line_escape(text, letter))
        text_format(text,
                    letter >= ' ' && letter <= '~' && letter != '"' ? "%c"
                    : letter <= UINT8_MAX                           ? "\\x%02x"
                    : letter <= UINT16_MAX                          ? "\\u%04x"
                                                                    : "\\U%08x",
                    letter);
}

static void write_letters(const uint32_t *letters, size_t count, text_buffer *text) {
    for (size_t i = 0; i < count; i++)
        add_letter(text, letters[i], "\\^$.|?*+()[]{}/");
}

static void add_member(text_buffer *text, uint32_t letter) {
    add_letter(text, letter, "\\[]^-/");
}

static void write_class(const educe_grammar *grammar, uint32_t class, text_buffer *text) {
    text_add_char(text, '[');
    printer_foreign_ranges(grammar, class, add_member, text);
    text_add_char(text, ']');
}

static const pattern_dialect python = {"(?:", "", "|", true, 80, write_letters, write_class};

/* A literal that can end anywhere needs no pattern. */
static bool is_plain(const lexed_grammar *words, uint32_t number) {
    const lexeme *own = &words->lexemes.items[number];
    for (size_t i = 0; i < words->endings.count && own->literal.count; i++)
        if (words->endings.items[i].lexeme == number &&
            words->endings.items[i].not_before != REGEX_NONE)
            return false;
    return own->literal.count && !own->is_skip;
}

static void add_lexeme(const lexed_grammar *words, uint32_t number, text_buffer *text) {
    const lexeme *own = &words->lexemes.items[number];
    if (!is_plain(words, number)) {
        text_add_string(text, own->name);
        return;
    }
    text_add_char(text, '"');
    for (size_t i = 0; i < own->literal.count; i++)
        add_letter(text, own->literal.items[i], "\\");
    text_add_char(text, '"');
}

static void write_token(grammar_printer *printer, const grammar_item *items, size_t count) {
    (void)count;
    add_lexeme(printer->user, items->value, printer->text);
}

static const printer_dialect lark = {
    .empty = "", .wrap_end = "\n", .wrap_begin = "| ", .literal = write_token};

static educe_status write_not_before(lexed_grammar *words, uint32_t pattern, text_buffer *text) {
    if (pattern == REGEX_NONE)
        return EDUCE_OK;
    text_add_string(text, "(?!");
    TRY(pattern_print(&words->patterns, pattern, false, text));
    text_add_char(text, ')');
    return EDUCE_OK;
}

static educe_status write_ending(lexed_grammar *words, lexeme_ending ending, text_buffer *text) {
    const lexeme *own = &words->lexemes.items[ending.lexeme];
    if (ending.words == own->pattern && own->keywords.count) {
        for (size_t i = 0; i < own->keywords.count; i++) {
            text_add_string(text, i ? "|" : "(?!(?:");
            TRY(pattern_print(&words->patterns,
                              words->lexemes.items[own->keywords.items[i]].pattern, false, text));
        }
        text_add_char(text, ')');
        TRY(write_not_before(words, ending.not_before, text));
        text_add_char(text, ')');
    }
    TRY(pattern_print(&words->patterns, ending.words, ending.not_before != REGEX_NONE, text));
    text_add_string(text, own->may_run ? "+" : "");
    return write_not_before(words, ending.not_before, text);
}

static educe_status write_lexemes(lexed_grammar *words, text_buffer *text) {
    text_add_char(text, '\n');
    for (uint32_t number = 0; number < words->lexemes.count; number++) {
        const lexeme *own = &words->lexemes.items[number];
        if (is_plain(words, number) || own->is_absorbed)
            continue;
        text_format(text, "%s: ", own->name);
        for (size_t i = 0, written = 0; i < words->endings.count; i++) {
            if (words->endings.items[i].lexeme != number)
                continue;
            text_add_char(text, written++ ? '|' : '/');
            TRY(write_ending(words, words->endings.items[i], text));
        }
        text_add_string(text, "/\n");
        if (own->is_skip && words->drops_skips)
            text_format(text, "%%ignore %s\n", own->name);
    }
    return EDUCE_OK;
}

static size_t count_expansions(const grammar_plan *plan, uint32_t group);

static size_t count_item_expansions(const grammar_plan *plan, grammar_item item) {
    bool is_group = item.kind == ITEM_CALL && !plan->names[item.value];
    size_t inside =
        is_group && !(item.repeat & REPEAT_PLUS) ? count_expansions(plan, item.value) : 1;
    return inside + (item.repeat & REPEAT_OPTIONAL);
}

/* Up to one more than are allowed. */
static size_t count_expansions(const grammar_plan *plan, uint32_t group) {
    size_t sum = 0;
    for (size_t i = 0; i < plan_rule_count(plan, group) && sum <= MOST_EXPANSIONS; i++) {
        const grammar_rule *rule = plan_rule(plan, group, i);
        size_t product = 1;
        for (size_t k = 0; k < rule->item_count && product <= MOST_EXPANSIONS; k++)
            product *= count_item_expansions(plan, rule->items[k]);
        sum += product;
    }
    return MIN(sum, MOST_EXPANSIONS + 1);
}

/* Moves each item that would take its rule past the bound into a rule of its own. */
static educe_status bound_expansions(educe_job *job, educe_grammar *grammar) {
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(grammar_plan_make(job, grammar, (plan_naming){0}, &plan));
    AUTO_FREE VEC(grammar_rule) changed = {0};
    TRY(VEC_APPEND(job, changed, grammar->rules.items, grammar->rules.count));
    for (size_t i = 0; i < changed.count; i++) {
        grammar_item *items = NULL;
        size_t product = 1;
        TRY(grammar_edit_items(job, grammar, &changed.items[i], &items));
        for (size_t k = 0; k < changed.items[i].item_count; k++) {
            size_t factor = count_item_expansions(&plan, items[k]);
            if (product * factor <= MOST_EXPANSIONS) {
                product *= factor;
                continue;
            }
            uint32_t part = 0;
            TRY(grammar_add_nonterminal(job, grammar, HIDDEN "more", 1, &part));
            TRY(grammar_add_sequence(job, grammar, part, &items[k], 1));
            items[k] = item_call(part, REPEAT_ONCE);
        }
    }
    memcpy(grammar->rules.items, changed.items, changed.count * sizeof *changed.items);
    return EDUCE_OK;
}

/* Lark leaves a rule whose name begins with _ out of its trees. */
static void respell(const char *name, text_buffer *respelled) {
    if (*name == HIDDEN[0])
        text_format(respelled, "_%s", name + 1);
    else
        export_lower_case(name, respelled);
}

/* Trees then have only the rules that the grammar names. */
static educe_status hide_helpers(educe_job *job, educe_grammar *rules) {
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(grammar_plan_make(job, rules, (plan_naming){0}, &plan));
    for (size_t i = 0, hidden = 0; i < plan.order.count; i++) {
        grammar_nonterminal *own = &rules->nonterminals.items[plan.order.items[i]];
        char name[32];
        if (own->name)
            continue;
        snprintf(name, sizeof name, HIDDEN "part%zu", ++hidden);
        TRY(grammar_set_text(job, rules, &own->name, name));
    }
    return EDUCE_OK;
}

/* One way to write the rules. */
typedef struct {
    text_buffer text;
    bool is_lalr;
} draft;

/* Replaces the draft, if that is the first or if this one is LALR(1). It frees the rules. */
static educe_status try_rules(educe_job *job, const lexed_grammar *words, educe_grammar *taken,
                              draft *best) {
    AUTO(grammar_release) educe_grammar *rules = taken;
    AUTO(grammar_plan_release) grammar_plan plan = {0};
    TRY(export_name_start(job, rules, "start"));
    TRY(bound_expansions(job, rules));
    TRY(hide_helpers(job, rules));
    TRY(grammar_plan_make(job, rules, (plan_naming){.respell = respell}, &plan));
    if (words->type == LEXER_LONGEST)
        TRY(plan_is_lalr(job, &plan, words->lexemes.count, &best->is_lalr));
    if (best->text.size && !best->is_lalr)
        return EDUCE_OK;
    best->text.size = 0;
    export_definitions(&(grammar_printer){&lark, &plan, &best->text, .user = words}, ": ", "\n");
    return text_finish(job, &best->text);
}

/* The grammar's own rules give the best trees, then those of a network, and then its states. */
static educe_status choose_rules(educe_job *job, lexed_grammar *words, draft *best) {
    AUTO(export_network_release) export_network network = {0};
    AUTO(grammar_release) educe_grammar *rules = NULL;
    if (words->drops_skips) {
        TRY(lexed_phrases(job, words, &rules));
        TRY(try_rules(job, words, TAKE(rules), best));
    }
    if (best->is_lalr || (words->drops_skips && words->type == LEXER_EACH))
        return EDUCE_OK;
    TRY(export_network_make(job, &words->form, &words->lexemes_of, words->lexemes.count, NO_GUESSES,
                            &network));
    if (words->type == LEXER_LONGEST && !network.is_deterministic)
        return EDUCE_OK;
    if (!words->drops_skips)
        TRY(lexed_join_letters(job, words, &network.states));
    TRY(export_network_rules(job, &network, &rules));
    TRY(export_tidy(job, &rules));
    TRY(try_rules(job, words, TAKE(rules), best));
    if (best->is_lalr || words->type == LEXER_EACH || network.states.edges.count > MOST_STATE_RULES)
        return EDUCE_OK;
    TRY(export_network_left_rules(job, &network, &rules));
    return try_rules(job, words, TAKE(rules), best);
}

educe_status export_lark(educe_job *job, const educe_grammar *grammar, const char *name,
                         text_buffer *text) {
    (void)name;
    AUTO(lexed_release) lexed_grammar words = {0};
    AUTO_FREE draft best = {0};
    TRY(lexed_make(job, grammar, LEXER_LONGEST, &python, (const char *[]){NULL}, &words));
    TRY(choose_rules(job, &words, &best));
    /* Earley's parser tries each terminal by itself, so that fewer have to be cut. */
    if (!best.is_lalr && !words.drops_skips) {
        lexed_release(&words);
        words = (lexed_grammar){0};
        best.text.size = 0;
        TRY(lexed_make(job, grammar, LEXER_EACH, &python, (const char *[]){NULL}, &words));
        TRY(choose_rules(job, &words, &best));
    }
    text_format(text, "// Exported by educe. Load it with lark.Lark(text%s).%s\n",
                best.is_lalr ? ", parser=\"lalr\"" : "",
                best.is_lalr ? "" : " It needs Earley's parser, the default.");
    if (grammar->letters.unit == EDUCE_GRAMMAR_BYTE)
        text_add_string(text, "// It is a grammar of bytes: decode the input as Latin-1.\n");
    lexed_explain(&words, text);
    text_add(text, best.text.bytes, best.text.size);
    return write_lexemes(&words, text);
}
