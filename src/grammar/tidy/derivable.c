/* Removes each rule whose right-hand side the other rules derive anyway.
 *
 * The parser finds out. It reads the right-hand side as input, with a token for each nonterminal,
 * under a grammar in which every nonterminal also derives its own token. Children get tokens by
 * their number in the rule, so that two of one nonterminal do not swap components. */
#include "base/map.h"
#include "grammar/lower/lower.h"
#include "grammar/parse/chart.h"
#include "grammar/tidy/tidy.h"

enum {
    FIRST_MARK = 0x20000000, /* above all real tokens */
    MOST_CHILDREN = 3,
    MAX_NONTERMINALS = 100000,
    MAX_EFFORT = 4000000 /* in parser items; the rules that are left then stay */
};

typedef struct {
    tidier *work;
    educe_grammar *forms;
    interner marks;
    chart parser;
    vec_u32 input;
    uint8_t idle[BUCKET_COUNT];
} pruner;

static void pruner_release(pruner *pruning) {
    educe_grammar_free(pruning->forms);
    interner_release(&pruning->marks);
    chart_release(&pruning->parser);
    free(pruning->input.items);
}

/* A token for a component of a nonterminal as some child; for the start of a test; or for a comma.
 */
static educe_status push_mark(pruner *pruning, grammar_item_kind kind, uint32_t nonterminal,
                              uint32_t child, uint32_t component) {
    uint32_t key[] = {kind, nonterminal, child, component}, number = 0;
    TRY(intern(pruning->work->job, &pruning->marks, key, sizeof key, &number));
    return VEC_PUSH(pruning->work->job, pruning->input, FIRST_MARK + number);
}

static educe_status add_mark(pruner *pruning, grammar_items *items, grammar_item_kind kind,
                             uint32_t nonterminal, uint32_t child, uint32_t component) {
    TRY(push_mark(pruning, kind, nonterminal, child, component));
    return VEC_PUSH(pruning->work->job, *items,
                    item_token(pruning->input.items[--pruning->input.count]));
}

static educe_status add_mark_rules(pruner *pruning, uint32_t nonterminal) {
    educe_job *job = pruning->work->job;
    uint32_t dimension = pruning->forms->nonterminals.items[nonterminal].dimension;
    AUTO_FREE grammar_items items = {0};
    bool is_child = nonterminal < pruning->work->count && !pruning->work->only_called[nonterminal];
    for (uint32_t child = 0; child < (is_child ? MOST_CHILDREN : 0); child++) {
        items.count = 0;
        for (uint32_t i = 0; i < dimension; i++) {
            TRY(add_mark(pruning, &items, ITEM_VARIABLE, nonterminal, child, i));
            TRY(VEC_PUSH(job, items, item_mark(ITEM_COMMA)));
        }
        TRY(grammar_add_sequence(job, pruning->forms, nonterminal, items.items, items.count - 1));
    }
    items.count = 0;
    TRY(add_mark(pruning, &items, ITEM_CALL, nonterminal, 0, 0));
    if (dimension == 1)
        TRY(grammar_add_sequence(job, pruning->forms, nonterminal, items.items, 1));
    for (uint32_t i = 0; i < dimension; i++) {
        TRY(add_mark(pruning, &items, ITEM_COMMA, 0, 0, 0));
        TRY(VEC_PUSH(job, items, item_variable(0, i)));
    }
    return grammar_add_rule(
        job, pruning->forms,
        (grammar_rule){pruning->forms->start, items.count, 1, items.items, &nonterminal});
}

/* The input for a rule, or none if it cannot be tested. In a copy, a call would pass for itself. */
static educe_status spell_test(pruner *pruning, const grammar_rule *rule, bool grammar_copies) {
    pruning->input.count = 0;
    if (rule->child_count > MOST_CHILDREN || grammar_rule_has(rule, ITEM_AND) ||
        grammar_rule_has(rule, ITEM_CLASS) || (grammar_copies && grammar_rule_has(rule, ITEM_CALL)))
        return EDUCE_OK;
    TRY(push_mark(pruning, ITEM_CALL, rule->head, 0, 0));
    TRY(push_mark(pruning, ITEM_COMMA, 0, 0, 0));
    for (size_t i = 0; i < rule->item_count; i++) {
        grammar_item item = rule->items[i];
        uint32_t callee = item.kind == ITEM_COMMA ? 0 : item_callee(rule, item);
        if (item.kind == ITEM_TOKEN)
            TRY(VEC_PUSH(pruning->work->job, pruning->input, item.value));
        else
            TRY(push_mark(pruning, item.kind, callee, item.kind == ITEM_VARIABLE ? item.value : 0,
                          item.component));
    }
    return EDUCE_OK;
}

/* Tests the rule with its first line switched off, and leaves that off if it is not needed. */
static educe_status test_rule(pruner *pruning, uint32_t number, uint32_t line) {

    parse_tables *tables = &pruning->parser.tables;
    parse_step *first = &tables->steps.items[tables->lines.items[line].first_step];
    const uint8_t *actions = first->actions;
    bool is_derivable = false;
    first->actions = pruning->idle;
    TRY(chart_run(pruning->work->job, &pruning->parser, pruning->input.items, pruning->input.count,
                  &is_derivable));
    if (is_derivable)
        tidy_remove(pruning->work, &pruning->work->grammar->rules.items[number]);
    else
        first->actions = actions;

    return EDUCE_OK;
}

/* Long rules are tried first, so that the short ones stay. */
educe_status tidy_remove_derivable(tidier *work) {
    const educe_grammar *grammar = work->grammar;
    if (grammar_has_layout(grammar) || grammar_has_exceptions(grammar) ||
        work->count > MAX_NONTERMINALS)
        return EDUCE_OK;
    AUTO(pruner_release) pruner pruning = {.work = work};
    memset(pruning.idle, ACTION_IDLE, sizeof pruning.idle);
    TRY(grammar_copy(work->job, grammar, &pruning.forms));
    pruning.forms->letters.unit = EDUCE_GRAMMAR_WORD;
    TRY(grammar_remove_repeats(work->job, pruning.forms));
    TRY(grammar_add_group(work->job, pruning.forms, false, &pruning.forms->start));
    for (uint32_t i = 0; i < pruning.forms->start; i++)
        TRY(add_mark_rules(&pruning, i));
    TRY(chart_init(work->job, &pruning.parser, pruning.forms, true));
    AUTO_FREE vec_u64 order = {0};
    AUTO_FREE vec_u32 lines = {0};
    for (uint32_t i = 0, line = 1; i < grammar->rules.count; i++) {
        TRY(VEC_PUSH(work->job, order, map_pair(grammar->rules.items[i].item_count, i)));
        TRY(VEC_PUSH(work->job, lines, line));
        line += pruning.parser.tables.lines.items[line].rule_lines;
    }
    VEC_SORT(order, compare_u64);
    bool copies = grammar_features_of(grammar).copying;
    while (order.count && pruning.parser.effort < MAX_EFFORT) {
        uint32_t number = (uint32_t)order.items[--order.count];
        TRY(spell_test(&pruning, &pruning.forms->rules.items[number], copies));
        if (pruning.input.count && tidy_rule_count(work, grammar->rules.items[number].head) > 1)
            TRY(test_rule(&pruning, number, lines.items[number]));
    }
    return EDUCE_OK;
}
