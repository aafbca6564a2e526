/* An automaton under construction. States are added as they are discovered, and get their roots in
 * the same order. {0} is empty. */
#ifndef AUTOMATA_DRAFT_H
#define AUTOMATA_DRAFT_H

#include "rule/automata/tables.h"

typedef struct {
    vec_u32 roots;
    vec_u8 accepting;
    VEC(automaton_node) nodes;
} automaton_draft;

static inline void draft_release(automaton_draft *draft) {
    free(draft->roots.items);
    free(draft->accepting.items);
    free(draft->nodes.items);
}

static inline bool draft_is_finished(const automaton_draft *draft) {
    return draft->roots.count == draft->accepting.count;
}

static inline MUST_USE educe_status draft_add_state(automaton_budget *budget,
                                                    automaton_draft *draft, bool accepting,
                                                    uint32_t *leaf) {
    if (draft->accepting.count >= budget->max_states)
        return budget_fail(budget, "states");
    *leaf = AUTOMATON_LEAF + (uint32_t)draft->accepting.count;
    return BUDGET_PUSH(budget, draft->accepting, accepting);
}

/* Equal nodes are not merged here: minimising does that anyway. */
static inline MUST_USE educe_status draft_add_node(automaton_budget *budget, automaton_draft *draft,
                                                   automaton_node node, uint32_t *link) {
    *link = node.low == node.high ? node.low : (uint32_t)draft->nodes.count;
    return node.low == node.high ? EDUCE_OK : BUDGET_PUSH(budget, draft->nodes, node);
}

static inline automaton draft_finish(automaton_draft *draft) {
    return (automaton){(uint32_t)draft->roots.count, (uint32_t)draft->nodes.count,
                       TAKE(draft->roots.items), TAKE(draft->accepting.items),
                       TAKE(draft->nodes.items)};
}

#endif
