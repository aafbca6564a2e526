#include "grammar/form/analysis.h"

static uint32_t combine(uint32_t sum, uint32_t added, grammar_cost measure) {
    if (sum == COST_NEVER || added == COST_NEVER || measure == COST_HEIGHT)
        return MAX(sum, added);
    return MIN((uint64_t)sum + added, COST_NEVER - 1);
}

static uint32_t item_cost(const educe_grammar *grammar, grammar_item item, const uint32_t *costs) {
    if (item.repeat & REPEAT_OPTIONAL)
        return 0;
    if (item.kind == ITEM_CLASS)
        return grammar_class_of(grammar, item.value).count ? 1 : COST_NEVER;
    if (item.kind == ITEM_TOKEN)
        return token_length(item.value);
    return item.kind == ITEM_CALL ? costs[item.value] : 0;
}

uint32_t grammar_rule_cost(const educe_grammar *grammar, const grammar_rule *rule,
                           grammar_cost measure, const uint32_t *costs) {
    uint32_t cost = 0, earlier_conjuncts = 0;
    for (size_t i = 0; i < rule->child_count; i++)
        cost = combine(cost, costs[rule->children[i]], measure);
    for (size_t i = 0; i < rule->item_count; i++) {
        cost = combine(cost, item_cost(grammar, rule->items[i], costs), measure);
        if (rule->items[i].kind == ITEM_AND) {
            earlier_conjuncts = MAX(earlier_conjuncts, cost);
            cost = 0;
        }
    }
    return combine(MAX(cost, earlier_conjuncts), measure == COST_HEIGHT, COST_LENGTH);
}

educe_status grammar_least_costs(educe_job *job, const educe_grammar *grammar, grammar_cost measure,
                                 uint32_t **costs) {
    AUTO(digraph_release) digraph users = {0};
    for (uint32_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        for (size_t k = 0; k < rule->item_count; k++)
            if (item_callee(rule, rule->items[k]) != GRAMMAR_NONE)
                TRY(digraph_add(job, &users, item_callee(rule, rule->items[k]), i));
    }
    TRY(digraph_finish(job, &users, grammar->nonterminals.count));
    AUTO(worklist_release) worklist work = {0};
    TRY(worklist_fill(job, &work, grammar->rules.count));
    TRY(ALLOCATE(job, *costs, grammar->nonterminals.count + 1));
    memset(*costs, 0xff, grammar->nonterminals.count * sizeof **costs);
    for (uint32_t next; worklist_pop(&work, &next);) {
        const grammar_rule *rule = &grammar->rules.items[next];
        uint32_t cost = grammar_rule_cost(grammar, rule, measure, *costs);
        if (cost >= (*costs)[rule->head])
            continue;
        (*costs)[rule->head] = cost;
        DIGRAPH_EACH (&users, rule->head, user)
            worklist_push(&work, user);
    }
    return EDUCE_OK;
}

educe_status grammar_call_graph(educe_job *job, const educe_grammar *grammar, digraph *calls) {
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        for (size_t k = 0; k < rule->item_count; k++)
            if (item_callee(rule, rule->items[k]) != GRAMMAR_NONE)
                TRY(digraph_add(job, calls, rule->head, item_callee(rule, rule->items[k])));
    }
    for (uint32_t i = 0; i < grammar->nonterminals.count; i++)
        if (grammar->nonterminals.items[i].except != GRAMMAR_NONE)
            TRY(digraph_add(job, calls, i, grammar->nonterminals.items[i].except));
    return digraph_finish(job, calls, grammar->nonterminals.count);
}

educe_status grammar_find_cycles(educe_job *job, const educe_grammar *grammar,
                                 digraph_components *cycles) {
    AUTO(digraph_release) digraph calls = {0};
    TRY(grammar_call_graph(job, grammar, &calls));
    return digraph_find_components(job, &calls, cycles);
}

educe_status grammar_drop_barren_rules(educe_job *job, educe_grammar *grammar) {
    AUTO_FREE uint32_t *heights = NULL;
    TRY(grammar_least_costs(job, grammar, COST_HEIGHT, &heights));
    size_t kept = 0;
    for (size_t i = 0; i < grammar->rules.count; i++)
        if (grammar_rule_cost(grammar, &grammar->rules.items[i], COST_HEIGHT, heights) !=
            COST_NEVER)
            grammar->rules.items[kept++] = grammar->rules.items[i];
    grammar->rules.count = kept;
    return EDUCE_OK;
}
