#include "grammar/generate/stages.h"

#include "base/map.h"
#include "grammar/lens/render.h"
#include "grammar/lower/lower.h"

/* The parts of a rule bound the enumerator's recursion. */
enum {
    MAX_PARTS = 2000,
    MOST_KEPT_CALLS = 2,
    MOST_KEPT_PARTS = 64
};

void enumeration_stages_release(enumeration_stages *stages) {
    educe_grammar_free(stages->grammar);
    grammar_index_release(&stages->index);
    free(stages->lengths);
    free(stages->surroundings);
    digraph_components_release(&stages->groups);
    free(stages->order.items);
}

static educe_status add_as_call(educe_job *job, educe_grammar *grammar, const grammar_item *items,
                                size_t count, grammar_items *calls) {
    if (count == 1 && items->kind == ITEM_CALL)
        return VEC_PUSH(job, *calls, *items);
    uint32_t group = 0;
    TRY(grammar_add_group(job, grammar, false, &group));
    TRY(grammar_add_sequence(job, grammar, group, items, count));
    return VEC_PUSH(job, *calls, item_call(group, REPEAT_ONCE));
}

/* Makes each conjunct a call, and cuts a long sequence in two, so that the many ways in which an
 * ambiguous one derives a string are not multiplied. Leaves `items` empty if the rule may stay. */
static educe_status shorten(educe_job *job, educe_grammar *grammar, grammar_rule rule,
                            grammar_items *items) {
    size_t calls = 0, parts = 0, from = 0;
    for (size_t i = 0; i < rule.item_count; i++) {
        calls += rule.items[i].kind == ITEM_CALL;
        parts += rule.items[i].kind != ITEM_TOKEN;
        if (rule.items[i].kind != ITEM_AND)
            continue;
        TRY(add_as_call(job, grammar, rule.items + from, i - from, items));
        TRY(VEC_PUSH(job, *items, rule.items[i]));
        from = i + 1;
    }
    bool is_sequence = !rule.child_count && !grammar_rule_has(&rule, ITEM_COMMA) &&
                       grammar->letters.unit != EDUCE_GRAMMAR_LAMBDA;
    if (!from && is_sequence && (calls > MOST_KEPT_CALLS || parts > MOST_KEPT_PARTS)) {
        from = rule.item_count / 2;
        TRY(add_as_call(job, grammar, rule.items, from, items));
    }
    return from ? add_as_call(job, grammar, rule.items + from, rule.item_count - from, items)
                : EDUCE_OK;
}

static educe_status shorten_rules(educe_job *job, educe_grammar *grammar) {
    AUTO_FREE grammar_items items = {0};
    for (size_t i = 0; i < grammar->rules.count; i++) {
        items.count = 0;
        TRY(shorten(job, grammar, grammar->rules.items[i], &items));
        if (!items.count)
            continue;
        TRY(grammar_add_sequence(job, grammar, grammar->rules.items[i].head, items.items,
                                 items.count));
        grammar->rules.items[i] = grammar->rules.items[--grammar->rules.count];
    }
    return grammar_drop_barren_rules(job, grammar);
}

static educe_status stage_one_rule(educe_job *job, enumeration_stages *stages,
                                   const grammar_rule *rule, stage_rule *staged) {
    grammar_item *parts = NULL;
    TRY(ARENA_ALLOCATE(job, &stages->grammar->pool, parts, rule->child_count + rule->item_count));
    grammar_rule first_conjunct = *rule;
    first_conjunct.item_count = grammar_rule_has(rule, ITEM_AND) ? 1 : rule->item_count;
    *staged = (stage_rule){.parts = parts,
                           .least_length = grammar_rule_cost(stages->grammar, &first_conjunct,
                                                             COST_LENGTH, stages->lengths),
                           .copies = grammar_rule_copies(stages->grammar, rule)};
    for (size_t i = 0; i < rule->child_count + first_conjunct.item_count; i++) {
        grammar_item part = i < rule->child_count ? item_call(rule->children[i], REPEAT_ONCE)
                                                  : rule->items[i - rule->child_count];
        if (part.kind == ITEM_CALL)
            staged->last_call = staged->part_count;
        if (part.kind == ITEM_CALL || part.kind == ITEM_CLASS)
            parts[staged->part_count++] = part;
    }
    stages->longest_rule = MAX(stages->longest_rule, rule->item_count);
    if (staged->part_count > MAX_PARTS)
        return job_fail(job, EDUCE_LIMIT, "a rule with over %d parts cannot be listed", MAX_PARTS);
    return EDUCE_OK;
}

/* The fewest letters that the rule puts around this callee. */
static uint32_t letters_around(const enumeration_stages *stages, uint32_t number, uint32_t callee) {
    const grammar_rule *rule = &stages->grammar->rules.items[number];
    if (rule->item_count > 1 && rule->items[1].kind == ITEM_AND)
        return 0;
    return stages->rules[number].least_length - stages->lengths[callee];
}

/* Also collects the calls that may have nothing around them. */
static educe_status find_surroundings(educe_job *job, enumeration_stages *stages, digraph *bare) {
    const educe_grammar *grammar = stages->grammar;
    uint32_t *around = stages->surroundings;
    memset(around, 0xff, grammar->nonterminals.count * sizeof *around);
    around[grammar->start] = 0;
    AUTO(worklist_release) worklist work = {0};
    TRY(worklist_fill(job, &work, grammar->rules.count));
    for (uint32_t number; worklist_pop(&work, &number);) {
        const grammar_rule *rule = &grammar->rules.items[number];
        for (size_t i = 0; i < rule->item_count && around[rule->head] != COST_NEVER; i++) {
            uint32_t callee = item_callee(rule, rule->items[i]);
            if (callee == GRAMMAR_NONE)
                continue;
            uint64_t letters = letters_around(stages, number, callee);
            if (!letters)
                TRY(digraph_add(job, bare, rule->head, callee));
            if (around[rule->head] + letters >= around[callee])
                continue;
            around[callee] = around[rule->head] + letters;
            for (size_t k = stages->index.first[callee]; k < stages->index.first[callee + 1]; k++)
                worklist_push(&work, stages->index.rules[k]);
        }
    }
    return digraph_finish(job, bare, grammar->nonterminals.count);
}

/* Members of a group have equal surroundings. The most surrounded go first, and then callees. */
static educe_status order_groups(educe_job *job, enumeration_stages *stages) {
    const digraph *members = &stages->groups.members;
    for (uint32_t group = 0; group < members->count; group++) {
        uint32_t around = stages->surroundings[members->target[members->first[group]]];
        if (around == COST_NEVER)
            continue;
        stages->most_surroundings = MAX(stages->most_surroundings, around);
        TRY(VEC_PUSH(job, stages->order, map_pair(~around, group)));
    }
    VEC_SORT(stages->order, compare_u64);
    return EDUCE_OK;
}

educe_status enumeration_stages_make(educe_job *job, const educe_grammar *source,
                                     enumeration_stages *stages) {
    TRY(lens_refuse(job, source, "a list of all strings"));
    TRY(grammar_lower(job, source, &stages->grammar, &(uint32_t){0}));
    educe_grammar *grammar = stages->grammar;
    TRY(grammar_remove_repeats(job, grammar));
    TRY(shorten_rules(job, grammar));
    TRY(grammar_index_rules(job, grammar, &stages->index));
    TRY(grammar_least_costs(job, grammar, COST_LENGTH, &stages->lengths));
    TRY(ARENA_ALLOCATE(job, &grammar->pool, stages->rules, grammar->rules.count));
    for (size_t i = 0; i < grammar->rules.count; i++)
        TRY(stage_one_rule(job, stages, &grammar->rules.items[i], &stages->rules[i]));
    AUTO(digraph_release) digraph bare = {0};
    TRY(ALLOCATE(job, stages->surroundings, grammar->nonterminals.count));
    TRY(find_surroundings(job, stages, &bare));
    TRY(digraph_find_components(job, &bare, &stages->groups));
    return order_groups(job, stages);
}
