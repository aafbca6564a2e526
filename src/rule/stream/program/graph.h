/* Programs on bit planes, as a graph in which equal nodes are shared.
 *
 * Shifts and negations are on the edges, because kernels apply them as they load. A shift here
 * knows nothing of records, and what a node holds outside the data is unspecified: walk.h has the
 * operations that respect both.
 *
 * The builders cannot fail visibly: after a failure they return SIGNAL_FALSE, and `status` tells.
 */
#ifndef STREAM_PROGRAM_GRAPH_H
#define STREAM_PROGRAM_GRAPH_H

#include "base/intern.h"
#include "base/map.h"
#include "rule/automata/automaton.h"
#include "rule/logic/formula.h"
#include "rule/stream/program/strided.h"

enum {
    GRAPH_MAX_NODES = 200000
};

/* At position i, the node's bit i + offset. */
typedef struct {
    uint32_t node;
    int32_t offset;
    uint32_t negated;
} stream_signal;

typedef VEC(stream_signal) signal_list;

#define SIGNAL_FALSE ((stream_signal){0, 0, false})
#define SIGNAL_TRUE ((stream_signal){0, 0, true})

typedef enum {
    NODE_FALSE,
    NODE_TEST, /* the test `number` */
    NODE_EXISTS,
    NODE_STARTS,
    NODE_PHASE, /* the ordinal is `number` modulo `modulus` */
    NODE_AND,
    NODE_XOR,
    NODE_TALLY,   /* of the event inputs[0] while inputs[1] holds, as the kernel counts it */
    NODE_SLIDE,   /* at least `number` bits are set after inputs[1] up to inputs[0], which differ
                     only in their offsets */
    NODE_MACHINE, /* the automaton `number` accepts, reading the inputs as marked.h says */
    NODE_COMPARE, /* the comparison of cells valued[number], whose right side is at offset 0 */
    NODE_KEYED    /* the keyed count valued[number], anchored here */
} graph_operation;

/* The inputs of NODE_KEYED. Its plane means nothing where it is not cared for. */
enum {
    KEYED_EVENT,
    KEYED_STOP,
    KEYED_CARED,
    KEYED_CONTINUES,
    KEYED_INPUTS
};

typedef struct {
    graph_operation operation;
    uint32_t number, modulus;
    uint32_t ahead;   /* a tally or a keyed count works from the end backwards */
    uint32_t horizon; /* if not 0, a tally may start afresh this far away: its users cannot tell */
    uint32_t stride;  /* if not 0, a tally without a horizon counts in steps of this size */
    uint32_t input_count;
    stream_signal inputs[];
} graph_node;

/* Start with {.job = job}. Inputs have lower numbers than their node. */
typedef struct {
    educe_job *job;
    educe_status status; /* the first failure */
    interner nodes;
    VEC(letter_test) tests; /* these borrow from the formulas or from `pool` */
    arena pool;
    map64 test_numbers;
    VEC(automaton) machines;
    formula_list valued; /* borrowed */
} stream_graph;

void graph_release(stream_graph *graph);

static inline size_t graph_size(const stream_graph *graph) {
    return graph->nodes.keys.count + 1;
}

const graph_node *graph_at(const stream_graph *graph, uint32_t node);

/* Records a failure unless there was one before. Returns whether all is well. */
bool graph_note(stream_graph *graph, educe_status status);

static inline bool signal_equal(stream_signal a, stream_signal b) {
    return a.node == b.node && a.offset == b.offset && a.negated == b.negated;
}

static inline stream_signal signal_constant(bool value) {
    return value ? SIGNAL_TRUE : SIGNAL_FALSE;
}

static inline stream_signal signal_not(stream_signal signal) {
    signal.negated = !signal.negated;
    return signal;
}

static inline stream_signal signal_moved(stream_signal signal, int32_t offset) {
    signal.offset += signal.node ? offset : 0;
    return signal;
}

/* Equal tests must be equal pointers. */
stream_signal graph_test(stream_graph *graph, const letter_test *test);
/* The position exists and does not start a record. */
stream_signal graph_continues(stream_graph *graph);
stream_signal graph_phase(stream_graph *graph, uint32_t modulus, uint32_t residue);
stream_signal graph_and(stream_graph *graph, stream_signal a, stream_signal b);
stream_signal graph_or(stream_graph *graph, stream_signal a, stream_signal b);
stream_signal graph_xor(stream_graph *graph, stream_signal a, stream_signal b);
stream_signal graph_choose(stream_graph *graph, stream_signal condition, stream_signal then,
                           stream_signal otherwise);
stream_signal graph_tally(stream_graph *graph, stream_signal event, stream_signal keep,
                          tally_goal goal, bool ahead, uint32_t horizon);
stream_signal graph_strided_tally(stream_graph *graph, stream_signal event, stream_signal keep,
                                  tally_goal goal, bool ahead, uint32_t stride);
/* The event holds at `number` or more of the offsets from `low` to `high`. */
stream_signal graph_slide(stream_graph *graph, stream_signal event, int32_t low, int32_t high,
                          uint32_t number);
/* Takes over the automaton, even on failure. One with a single state accepts nothing. */
stream_signal graph_machine(stream_graph *graph, automaton *machine, const stream_signal *inputs,
                            size_t count);

/* A new NODE_COMPARE, which has no inputs, or NODE_KEYED. */
stream_signal graph_valued(stream_graph *graph, const formula *valued, const stream_signal *inputs);

/* The view of a signal, given one of its node. */
static inline plane_view signal_view(stream_signal signal, plane_view of_node) {
    of_node.flip ^= signal.negated ? UINT64_MAX : 0;
    return plane_view_moved(of_node, signal.offset);
}

/* What a tally carries from one stretch to the next. {0} starts one that has no stride. */
typedef struct {
    uint64_t count;
    strided_tally strided;
} tally_state;

MUST_USE educe_status graph_restart_tally(educe_job *job, const graph_node *node,
                                          tally_state *state);

/* Computes a Boolean node, a slide or a tally from views of its two inputs. */
void graph_apply(const stream_kernels *kernels, const graph_node *node, uint64_t *out,
                 const plane_view inputs[2], size_t words, tally_state *state);

#endif
