/* Every way of placing the parameters, as a path through layers of configurations.
 *
 * A configuration at a cut holds the parameters placed so far, the automaton's state with no
 * instance marked, the future that the later parameters will bring about, and the state of each
 * example that is still open. That fixes the verdict on an example as soon as it closes, so the
 * errors of a hypothesis are the costs along its path, and the best fit is a shortest path.
 * With one instance variable no example stays open, and the work is linear in the labels
 * (Theorem 9). Otherwise a layer grows with the examples that are open at once, so long ones go to
 * boxes/ instead. */
#ifndef RULE_FIT_TRELLIS_H
#define RULE_FIT_TRELLIS_H

#include "rule/fit/problem/futures.h"
#include "rule/fit/problem/outcome.h"

typedef struct {
    uint32_t from, to; /* configurations, numbered within their layers */
    placement choice;  /* over a run of several positions, without its map */
    int64_t cost;
} trellis_edge;

/* The edges over one step. Equal steps between equal layers share them. */
typedef struct {
    size_t first_edge;
    uint32_t edge_count;
    uint32_t layer_after; /* in `layers`, if no example stays open */
} trellis_crossing;

typedef struct {
    uint32_t crossing;
    variable_set feasible; /* the parameters that some best path places here */
    int64_t cost_factor;
    size_t first_node; /* of the layer before the step */
} trellis_step;

/* {0} is empty, and one trellis may be built again and again. */
typedef struct {
    futures future;
    VEC(trellis_edge) edges;
    VEC(trellis_crossing) crossings;
    VEC(trellis_step) steps; /* and one more for the last layer */
    size_t node_count;
    wrong_labels overruled; /* once every parameter is fixed */

    interner layers, crossing_keys;
    vec_u32 known_crossings; /* by key */
    bool has_unkeyed;        /* crossings with open examples, which no later build can use */

    VEC(int64_t) costs; /* of the cheapest way to each node */
    vec_u8 on_best_path;
    int64_t least_cost;
} trellis;

void trellis_release(trellis *t);

/* A trellis serves one problem, and keeps the crossings that it can use again. */
MUST_USE educe_status trellis_build(educe_job *job, trellis *t, fit_problem *problem,
                                    const fit_layout *layout);

/* Finds the least cost, and what the paths of that cost do in each step. */
MUST_USE educe_status trellis_solve(educe_job *job, trellis *t);

/* Appends the placements that best paths choose in a step. */
MUST_USE educe_status trellis_best_choices(educe_job *job, const trellis *t, size_t step,
                                           placement_list *choices);

#endif
