/* Finite automata over numbered symbols, with sparse edges. State 0 starts, and {0} accepts
 * nothing. An edge may also call a state: it then reads what leads from there to any accepting
 * state. */
#ifndef GRAMMAR_EXPORT_LEXER_FSM_H
#define GRAMMAR_EXPORT_LEXER_FSM_H

#include "base/intern.h"

#define FSM_CALL (UINT32_C(1) << 31)
#define FSM_NONE UINT32_MAX

typedef struct {
    uint32_t symbol; /* or FSM_CALL plus a state */
    uint32_t target;
} fsm_edge;

typedef struct {
    uint32_t label; /* 0 unless it accepts */
    uint32_t first, count;
} fsm_state;

typedef struct {
    VEC(fsm_state) states;
    VEC(fsm_edge) edges;
} fsm;

/* Runs the statement after it with a pointer to each edge of the state. */
#define FSM_EACH(automaton, state, edge)                                                           \
    for (const fsm_edge *edge = fsm_edges(automaton, state),                                       \
                        *edge##_end = edge + (automaton)->states.items[state].count;               \
         edge < edge##_end; edge++)

static inline const fsm_edge *fsm_edges(const fsm *automaton, size_t state) {
    return automaton->edges.items + automaton->states.items[state].first;
}

static inline uint32_t fsm_label(const fsm *automaton, size_t state) {
    return automaton->states.items[state].label;
}

/* The state that an edge calls, or FSM_NONE. */
static inline uint32_t edge_callee(const fsm_edge *edge) {
    return edge->symbol & FSM_CALL ? edge->symbol - FSM_CALL : FSM_NONE;
}

/* States are added in order, each with its edges after it. */
MUST_USE educe_status fsm_add_state(educe_job *job, fsm *automaton, uint32_t label);
MUST_USE educe_status fsm_add_edge(educe_job *job, fsm *automaton, uint32_t symbol,
                                   uint32_t target);
void fsm_release(fsm *automaton);

/* Makes the empty `out` the machine without useless states and without two that behave alike. A
 * deterministic one comes out minimal, and numbered in a way that depends only on its language.
 * `labels` stand for the states' own, and `numbers` gets each state's new one or FSM_NONE.
 * Either may be NULL. */
MUST_USE educe_status fsm_reduce(educe_job *job, const fsm *automaton, const uint32_t *labels,
                                 fsm *out, uint32_t *numbers);

/* Replaces `edges` by those of the state, each as its target and its symbol, in order. */
MUST_USE educe_status fsm_list_by_target(educe_job *job, const fsm *automaton, size_t state,
                                         vec_u64 *edges);
/* Where, in that list, the edges end that have the same target as this one. */
size_t fsm_end_of_target(const vec_u64 *edges, size_t first);

/* The rest take a reduced machine, whose edges are sorted. */

/* Where the symbol leads, or FSM_NONE. */
uint32_t fsm_step(const fsm *automaton, uint32_t state, uint32_t symbol);

/* Makes the empty `out` read the parts side by side, which must be deterministic. The numbers of
 * the parts that accept at a state are a key of `owners`, and its label is that key's number plus
 * one. If `owners` is NULL, it is 1. `out` is not reduced, and stays empty beyond 100,000 states.
 */
MUST_USE educe_status fsm_unite(educe_job *job, const fsm *parts, size_t count, interner *owners,
                                fsm *out);

bool fsm_equal(const fsm *first, const fsm *second);

/* Whether it reads one sequence of sets of symbols, such as a keyword in any letter case. */
bool fsm_is_chain(const fsm *automaton);

#endif
