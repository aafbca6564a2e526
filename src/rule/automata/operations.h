/* Constructions on automata. Each builds only what is reachable, works fastest on minimal
 * operands, and leaves its scratch memory charged to the budget. Only automaton_minimise gives a
 * minimal result. */
#ifndef AUTOMATA_OPERATIONS_H
#define AUTOMATA_OPERATIONS_H

#include "rule/automata/tables.h"

/* Bit 2a + b tells whether the product accepts when the left says a and the right says b. */
typedef enum {
    PRODUCT_AND = 8,
    PRODUCT_IFF = 9
} product_kind;

MUST_USE educe_status automaton_product(automaton_budget *budget, const automaton *left,
                                        const automaton *right, product_kind kind, automaton *out);

/* Accepts if some bits on the hidden tracks, a set of `track_count` bits, make `source` accept. */
MUST_USE educe_status automaton_project(automaton_budget *budget, const automaton *source,
                                        const uint64_t *hidden, uint32_t track_count,
                                        automaton *out);

enum {
    MARK_ONCE_MAX_TRACKS = 58
};

/* Rejects unless each of the first `track_count` tracks has exactly one 1. */
MUST_USE educe_status automaton_mark_once(automaton_budget *budget, const automaton *source,
                                          uint32_t track_count, automaton *out);

/* Tracks on which an automaton reads a binary number, highest digit first, in place of the bits
 * that the caller will have there. */
typedef struct {
    uint32_t first_track, digits;
    automaton_node *nodes; /* a decision tree from those bits to the number, children first */
    uint32_t node_count, root;
} track_code;

/* Reads the bits themselves. The codes ascend, and no other track lies among a code's. */
MUST_USE educe_status automaton_decode(automaton_budget *budget, const automaton *source,
                                       const track_code *codes, size_t code_count, automaton *out);

/* Numbers the states' classes from 0, in a partition that parts accepting states from the others
 * and never parts equivalent ones. It is cheap, and often final. */
MUST_USE educe_status automaton_fingerprint(automaton_budget *budget, const automaton *source,
                                            uint32_t *class_of, uint32_t *class_count);

/* The result is canonical: automata for one language give the same arrays. */
MUST_USE educe_status automaton_minimise(automaton_budget *budget, const automaton *source,
                                         automaton *out);

/* An automaton given as a program. A state is a sequence of words, the start being the empty one,
 * and the program reads a small number that a decision diagram works out from the tracks. */
typedef struct {
    const automaton_node *nodes; /* its leaves are the inputs, all below EXPLORE_INPUTS */
    uint32_t root;
    const void *context;
    /* Rewrites `state` to its successor. There is room for EXPLORE_GROWTH more words. */
    void (*step)(const void *context, vec_u32 *state, uint32_t input);
    bool (*accepts)(const void *context, const vec_u32 *state);
} automaton_program;

enum {
    EXPLORE_INPUTS = 32,
    EXPLORE_GROWTH = 8
};

MUST_USE educe_status automaton_explore(automaton_budget *budget, const automaton_program *program,
                                        automaton *out);

#endif
