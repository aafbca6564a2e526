/* What can be told about a grammar's nonterminals by fixed points. Layout is ignored. */
#ifndef GRAMMAR_FORM_ANALYSIS_H
#define GRAMMAR_FORM_ANALYSIS_H

#include "grammar/form/grammar.h"
#include "grammar/form/graph.h"

/* The cost of what has no derivation. Finite costs stop growing just below it. */
#define COST_NEVER UINT32_MAX

typedef enum {
    COST_LENGTH, /* of the shortest string; a lower bound under conjunction and copying */
    COST_HEIGHT  /* of the lowest derivation tree */
} grammar_cost;

/* The nonterminal that the item calls or takes a component of, or GRAMMAR_NONE. */
static inline uint32_t item_callee(const grammar_rule *rule, grammar_item item) {
    if (item.kind == ITEM_VARIABLE)
        return rule->children[item.value];
    return item.kind == ITEM_CALL ? item.value : GRAMMAR_NONE;
}

/* What a token adds to a length: in a lambda term only constants count. */
static inline uint32_t token_length(uint32_t token) {
    return token <= TOKEN_UNKNOWN;
}

/* The least cost of each nonterminal, in an array for the caller to free. */
MUST_USE educe_status grammar_least_costs(educe_job *job, const educe_grammar *grammar,
                                          grammar_cost measure, uint32_t **costs);
uint32_t grammar_rule_cost(const educe_grammar *grammar, const grammar_rule *rule,
                           grammar_cost measure, const uint32_t *costs);

/* From each nonterminal to those that it uses, also as an exception. */
MUST_USE educe_status grammar_call_graph(educe_job *job, const educe_grammar *grammar,
                                         digraph *calls);
MUST_USE educe_status grammar_find_cycles(educe_job *job, const educe_grammar *grammar,
                                          digraph_components *cycles);

/* Removes the rules that derive nothing. Calls with ? or * may still lead to nothing. */
MUST_USE educe_status grammar_drop_barren_rules(educe_job *job, educe_grammar *grammar);

#endif
