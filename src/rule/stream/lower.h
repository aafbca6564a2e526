/* From formulas of one variable to programs on bit planes. */
#ifndef STREAM_LOWER_H
#define STREAM_LOWER_H

#include "rule/logic/compile.h"
#include "rule/stream/program/graph.h"

/* Fill in the first fields and leave the rest zero. */
typedef struct {
    stream_graph *graph;
    /* The formulas' store and the data. Both can be NULL if all formulas are `bounded`, and none is
     * `valued`. */
    formula_store *store;
    const educe_data *data;
    uint64_t max_states;
    bool explains; /* each keyed count is one node, which keeps its witnesses */

    size_t shortcuts; /* how many parts were lowered for only some positions */
    map64 known;      /* from a formula to its place in `signals` */
    signal_list signals;
} lowering;

void lowering_release(lowering *lower);

/* The truth of a prepared formula at each position. It has no free set, and at most one free
 * position variable, of any number. A failure is left in the graph. */
stream_signal lower_formula(lowering *lower, const formula *lowered);

/* The NODE_KEYED of a keyed count, whatever its anchor, in a lowering that explains. */
stream_signal lower_keyed_node(lowering *lower, const formula *keyed);

/* Compiles a formula of the variables below `variable_count`, and appends what its automaton reads:
 * each letter, and then whether a position continues its record. */
MUST_USE educe_status lower_to_automaton(lowering *lower, const formula *compiled,
                                         uint32_t variable_count, automaton *machine,
                                         signal_list *inputs);

#endif
