/* Removes what top-down parsers cannot take: loops over the empty string, and left recursion.
 *
 * The second is Paull's elimination. Rules with one left corner are first joined by a group, which
 * keeps the result polynomial. */
#include "base/map.h"
#include "grammar/lower/lower.h"

enum {
    MAX_RULES = 1000000
};

typedef VEC(grammar_rule) rule_list;

static bool all_optional(const grammar_item *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(items[i].repeat & REPEAT_OPTIONAL))
            return false;
    return true;
}

/* Adds rules for the sequence without the empty string. No nonterminal may derive that. */
static educe_status add_nonempty(educe_job *job, educe_grammar *grammar, uint32_t head,
                                 const grammar_item *items, size_t count) {
    if (grammar->rules.count > MAX_RULES)
        return job_fail(job, EDUCE_LIMIT, "removing left recursion takes over %d rules", MAX_RULES);
    if (!all_optional(items, count))
        return grammar_add_sequence(job, grammar, head, items, count);
    for (size_t first = 0; first < count; first++) {
        grammar_item *copy = NULL;
        TRY(grammar_add_sequence(job, grammar, head, items + first, count - first));
        TRY(grammar_edit_items(job, grammar, &grammar->rules.items[grammar->rules.count - 1],
                               &copy));
        copy->repeat &= ~REPEAT_OPTIONAL;
    }
    return EDUCE_OK;
}

static rule_list take_rules(educe_grammar *grammar) {
    rule_list rules = {TAKE(grammar->rules.items), grammar->rules.count, grammar->rules.capacity};
    grammar->rules.count = grammar->rules.capacity = 0;
    return rules;
}

educe_status grammar_remove_empty_strings(educe_job *job, educe_grammar *grammar) {
    AUTO_FREE uint32_t *lengths = NULL;
    TRY(grammar_least_costs(job, grammar, COST_LENGTH, &lengths));
    AUTO_FREE rule_list rules = take_rules(grammar);
    for (size_t i = 0; i < rules.count; i++) {
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, grammar, &rules.items[i], &items));
        for (size_t k = 0; k < rules.items[i].item_count; k++)
            if (items[k].kind == ITEM_CALL && !lengths[items[k].value])
                items[k].repeat |= REPEAT_OPTIONAL;
        TRY(add_nonempty(job, grammar, rules.items[i].head, items, rules.items[i].item_count));
    }
    if (lengths[grammar->start])
        return EDUCE_OK;
    grammar_item whole = item_call(grammar->start, REPEAT_OPTIONAL);
    TRY(grammar_add_group(job, grammar, false, &grammar->start));
    return grammar_add_sequence(job, grammar, grammar->start, &whole, 1);
}

/* Adds an edge for each call that can come first. */
static educe_status find_corners(educe_job *job, const educe_grammar *grammar,
                                 digraph_components *cycles, bool *has_empty_loop) {
    AUTO_FREE uint32_t *lengths = NULL;
    AUTO(digraph_release) digraph corners = {0};
    TRY(grammar_least_costs(job, grammar, COST_LENGTH, &lengths));
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        bool is_first = true;
        for (size_t k = 0; k < rule->item_count; k++) {
            grammar_item item = rule->items[k];
            bool is_empty = item.kind == ITEM_CALL && !lengths[item.value];
            if (is_first && item.kind == ITEM_CALL)
                TRY(digraph_add(job, &corners, rule->head, item.value));
            *has_empty_loop |= is_empty && item.repeat & REPEAT_PLUS;
            is_first &= is_empty || item.repeat & REPEAT_OPTIONAL;
        }
    }
    TRY(digraph_finish(job, &corners, grammar->nonterminals.count));
    return digraph_find_components(job, &corners, cycles);
}

typedef struct {
    educe_job *job;
    educe_grammar *grammar;
    digraph_components cycles;
    size_t count;    /* of nonterminals, at first */
    rule_list *rows; /* by nonterminal on a cycle: its rules, until they are final */
    uint64_t *turns; /* by nonterminal: a weight and its number; the lowest is eliminated first */
    grammar_items items;
} eliminator;

static void eliminator_release(eliminator *work) {
    digraph_components_release(&work->cycles);
    for (size_t i = 0; work->rows && i < work->count; i++)
        free(work->rows[i].items);
    free(work->rows);
    free(work->turns);
    free(work->items.items);
}

static bool is_on_cycle(const eliminator *work, uint32_t head, grammar_item item) {
    return item.kind == ITEM_CALL && item.value < work->count &&
           work->cycles.of[item.value] == work->cycles.of[head];
}

/* Adds the two stretches, joined, to the row. */
static educe_status add_to_row(eliminator *work, uint32_t head, const grammar_item *front,
                               size_t front_count, const grammar_item *back, size_t back_count) {
    grammar_item *items = NULL;
    work->items.count = 0;
    TRY(VEC_APPEND(work->job, work->items, front, front_count));
    TRY(VEC_APPEND(work->job, work->items, back, back_count));
    TRY(ARENA_DUPLICATE(work->job, &work->grammar->pool, items, work->items.items,
                        work->items.count));
    return VEC_PUSH(work->job, work->rows[head],
                    (grammar_rule){head, work->items.count, .items = items});
}

/* Spells out the repeats at the front of the rule, as far as a call on the cycle can come first. */
static educe_status expose_corners(eliminator *work, grammar_rule rule) {
    size_t exposed = 0;
    for (size_t i = 0; i < rule.item_count && (!i || rule.items[i - 1].repeat & REPEAT_OPTIONAL);
         i++)
        exposed = is_on_cycle(work, rule.head, rule.items[i]) ? i + 1 : exposed;
    for (size_t i = 0; i < exposed; i++) {
        grammar_item first[] = {rule.items[i], rule.items[i]};
        first[0].repeat = REPEAT_ONCE;
        first[1].repeat = REPEAT_STAR;
        TRY(add_to_row(work, rule.head, first, rule.items[i].repeat & REPEAT_PLUS ? 2 : 1,
                       rule.items + i + 1, rule.item_count - i - 1));
    }
    if (exposed && !(rule.items[exposed - 1].repeat & REPEAT_OPTIONAL))
        return EDUCE_OK;
    return add_to_row(work, rule.head, rule.items + exposed, rule.item_count - exposed, NULL, 0);
}

static uint32_t corner_of(const eliminator *work, const grammar_rule *rule) {
    return is_on_cycle(work, rule->head, rule->items[0]) ? rule->items[0].value : GRAMMAR_NONE;
}

/* Takes the rules with this corner out of the row, into a group of what follows the corner. */
static educe_status take_tails(eliminator *work, uint32_t head, uint32_t corner,
                               grammar_item *tails) {
    rule_list *row = &work->rows[head];
    size_t kept = 0, skipped = corner != GRAMMAR_NONE;
    *tails = item_call(0, REPEAT_ONCE);
    TRY(grammar_add_group(work->job, work->grammar, false, &tails->value));
    for (size_t i = 0; i < row->count; i++) {
        grammar_rule rule = row->items[i];
        if (corner_of(work, &rule) != corner) {
            row->items[kept++] = rule;
            continue;
        }
        tails->repeat |= all_optional(rule.items + skipped, rule.item_count - skipped);
        TRY(add_nonempty(work->job, work->grammar, tails->value, rule.items + skipped,
                         rule.item_count - skipped));
    }
    row->count = kept;
    return job_check(work->job);
}

static uint64_t turn_of(const eliminator *work, uint32_t corner) {
    return corner == GRAMMAR_NONE ? UINT64_MAX : work->turns[corner];
}

static uint32_t lowest_corner(const eliminator *work, uint32_t head) {
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < work->rows[head].count; i++)
        lowest = MIN(lowest, turn_of(work, corner_of(work, &work->rows[head].items[i])));
    return (uint32_t)lowest;
}

/* As in Gaussian elimination, the rows fill up less if the least connected go first. */
static educe_status choose_turns(eliminator *work, vec_u64 *order) {
    TRY(ALLOCATE(work->job, work->turns, work->count));
    for (uint32_t head = 0; head < work->count; head++) {
        for (size_t i = 0; i < work->rows[head].count; i++) {
            uint32_t corner = corner_of(work, &work->rows[head].items[i]);
            if (corner != GRAMMAR_NONE)
                work->turns[corner]++;
        }
    }
    for (uint32_t head = 0; head < work->count; head++)
        work->turns[head] =
            map_pair(MIN(work->turns[head] * work->rows[head].count, INT32_MAX), head);
    TRY(VEC_APPEND(work->job, *order, work->turns, work->count));
    VEC_SORT(*order, compare_u64);
    return EDUCE_OK;
}

/* Leaves the row with one rule for each corner, all of them later members, and one for none. */
static educe_status eliminate(eliminator *work, uint32_t head) {
    grammar_item tails, loop[1];
    size_t loops = 0;
    for (uint32_t corner; turn_of(work, corner = lowest_corner(work, head)) <= work->turns[head];) {
        TRY(take_tails(work, head, corner, corner == head ? loop : &tails));
        loops += corner == head;
        for (size_t i = 0; corner != head && i < work->rows[corner].count; i++) {
            grammar_rule rule = work->rows[corner].items[i];
            TRY(add_to_row(work, head, rule.items, rule.item_count, &tails, 1));
        }
    }
    loop->repeat = REPEAT_STAR;
    AUTO_FREE grammar_items joined = {0};
    while (work->rows[head].count) {
        uint32_t corner = lowest_corner(work, head);
        TRY(take_tails(work, head, corner, &tails));
        TRY(VEC_APPEND(work->job, joined, ((grammar_item[]){item_call(corner, REPEAT_ONCE), tails}),
                       2));
    }
    for (size_t i = 0; i < joined.count; i += 2) {
        size_t skipped = joined.items[i].value == GRAMMAR_NONE;
        TRY(add_to_row(work, head, joined.items + i + skipped, 2 - skipped, loop, loops));
        TRY(grammar_add_rule(work->job, work->grammar, work->rows[head].items[i / 2]));
    }
    return EDUCE_OK;
}

educe_status grammar_remove_left_recursion(educe_job *job, educe_grammar *grammar) {
    AUTO(eliminator_release) eliminator work = {.job = job, .grammar = grammar};
    bool has_problem = false;
    TRY(find_corners(job, grammar, &work.cycles, &has_problem));
    for (size_t i = 0; i < work.cycles.members.count; i++)
        has_problem |= work.cycles.cyclic[i];
    if (!has_problem)
        return EDUCE_OK;
    digraph_components_release(&work.cycles);
    TRY(grammar_remove_empty_strings(job, grammar));
    TRY(find_corners(job, grammar, &work.cycles, &has_problem));
    TRY(ALLOCATE(job, work.rows, grammar->nonterminals.count));
    work.count = grammar->nonterminals.count;
    AUTO_FREE rule_list rules = take_rules(grammar);
    for (size_t i = 0; i < rules.count; i++)
        TRY(work.cycles.cyclic[work.cycles.of[rules.items[i].head]]
                ? expose_corners(&work, rules.items[i])
                : grammar_add_rule(job, grammar, rules.items[i]));
    AUTO_FREE vec_u64 order = {0};
    TRY(choose_turns(&work, &order));
    for (size_t i = 0; i < order.count; i++)
        TRY(eliminate(&work, (uint32_t)order.items[i]));
    return EDUCE_OK;
}
