/* Shortest paths through the trellis: a Viterbi pass forward, then back along the tight edges. */
#include "rule/fit/trellis.h"

typedef struct {
    const trellis_edge *first, *end;
    int64_t factor;
    size_t from_layer, to_layer;
} step_edges;

static step_edges edges_of(const trellis *t, size_t step) {
    const trellis_step *at = &t->steps.items[step];
    const trellis_crossing *crossing = &t->crossings.items[at->crossing];
    const trellis_edge *first = t->edges.items + crossing->first_edge;
    return (step_edges){first, first + crossing->edge_count, at->cost_factor, at->first_node,
                        at[1].first_node};
}

static int64_t cost_through(const trellis *t, const step_edges *edges, const trellis_edge *edge) {
    return t->costs.items[edges->from_layer + edge->from] + edge->cost * edges->factor;
}

static bool is_best(const trellis *t, const step_edges *edges, const trellis_edge *edge) {
    size_t to = edges->to_layer + edge->to;
    return t->on_best_path.items[to] && cost_through(t, edges, edge) == t->costs.items[to];
}

static educe_status find_costs(educe_job *job, trellis *t, size_t step_count) {
    int64_t *costs = t->costs.items;
    for (size_t node = 0; node < t->node_count; node++)
        costs[node] = node < t->steps.items[1].first_node ? 0 : INT64_MAX;
    for (size_t step = 0; step < step_count; step++) {
        step_edges edges = edges_of(t, step);
        for (const trellis_edge *edge = edges.first; edge < edges.end; edge++) {
            int64_t cost = cost_through(t, &edges, edge);
            costs[edges.to_layer + edge->to] = MIN(costs[edges.to_layer + edge->to], cost);
        }
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

educe_status trellis_solve(educe_job *job, trellis *t) {
    size_t step_count = t->steps.count - 1, last_layer = t->steps.items[step_count].first_node;
    if (last_layer == t->node_count)
        return index_fail_disagreement(job);
    TRY(VEC_RESERVE(job, t->costs, t->node_count));
    t->on_best_path.count = 0;
    TRY(VEC_RESIZE(job, t->on_best_path, t->node_count));
    TRY(find_costs(job, t, step_count));

    t->least_cost = INT64_MAX;
    for (size_t node = last_layer; node < t->node_count; node++)
        t->least_cost = MIN(t->least_cost, t->costs.items[node]);
    for (size_t node = last_layer; node < t->node_count; node++)
        t->on_best_path.items[node] = t->costs.items[node] == t->least_cost;
    for (size_t step = step_count; step-- > 0;) {
        TRY(job_check(job));
        step_edges edges = edges_of(t, step);
        for (const trellis_edge *edge = edges.first; edge < edges.end; edge++)
            if (is_best(t, &edges, edge)) {
                t->on_best_path.items[edges.from_layer + edge->from] = true;
                t->steps.items[step].feasible |= edge->choice.placed;
            }
    }
    return EDUCE_OK;
}

educe_status trellis_best_choices(educe_job *job, const trellis *t, size_t step,
                                  placement_list *choices) {
    step_edges edges = edges_of(t, step);
    for (const trellis_edge *edge = edges.first; edge < edges.end; edge++)
        if (is_best(t, &edges, edge))
            TRY(VEC_PUSH(job, *choices, edge->choice));
    return EDUCE_OK;
}
