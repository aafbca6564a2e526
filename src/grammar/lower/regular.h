/* Two plainly regular nonterminals, read side by side by one deterministic automaton.
 *
 * A nonterminal is plainly regular if every cycle of calls below it is all at the right ends of
 * rules, or all at the left ends (Mohri and Nederhof's strongly regular grammars). The grammars
 * must be without gaps, boundaries and exceptions below those nonterminals. */
#ifndef GRAMMAR_LOWER_REGULAR_H
#define GRAMMAR_LOWER_REGULAR_H

#include "grammar/form/analysis.h"

typedef struct {
    grammar_range letters;
    uint32_t target;
} regular_edge;

enum {
    ACCEPTED_BY_FIRST = 1,
    ACCEPTED_BY_SECOND = 2
};

typedef struct {
    uint8_t accepted;
    uint32_t parent, letter; /* the last step of a shortest way to it */
    uint32_t first_edge, edge_count;
} regular_state;

/* {0} is empty. */
typedef struct {
    /* The nondeterministic automaton. States 0 and 1 accept, and 2 and 3 start. */
    uint32_t nfa_count;
    VEC(regular_edge) nfa_edges;
    digraph reading, silent; /* from a state to its edges, and to the states that cost no letter */
    uint32_t *visited, visit;
    /* The deterministic one, in breadth-first order. */
    interner subsets;
    VEC(regular_state) states;
    VEC(regular_edge) edges;
} regular_pair;

/* Makes state 0. `is_regular` is false if a side is not plainly regular. This and the next function
 * fail with EDUCE_LIMIT beyond a million states. */
MUST_USE educe_status regular_pair_begin(educe_job *job, regular_pair *pair,
                                         const educe_grammar *const grammars[2],
                                         const uint32_t nonterminals[2], bool *is_regular);
/* Finds the edges of a state, and so perhaps new states. */
MUST_USE educe_status regular_pair_expand(educe_job *job, regular_pair *pair, uint32_t state);
void regular_pair_release(regular_pair *pair);

#endif
