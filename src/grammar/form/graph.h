/* Directed graphs over numbers, for the analyses of grammars. {0} is empty. */
#ifndef GRAMMAR_FORM_GRAPH_H
#define GRAMMAR_FORM_GRAPH_H

#include "base/memory.h"

typedef struct {
    vec_u64 edges;
    size_t count;             /* of nodes */
    uint32_t *first, *target; /* node n leads to target[first[n]] up to target[first[n + 1] - 1] */
} digraph;

/* Runs the statement after it with each `next` that `node` leads to, in the order of adding. */
#define DIGRAPH_EACH(graph, node, next)                                                            \
    for (uint32_t next##_at = (graph)->first[node], next##_end = (graph)->first[(node) + 1], next; \
         next##_at < next##_end && (next = (graph)->target[next##_at], true); next##_at++)

MUST_USE educe_status digraph_add(educe_job *job, digraph *graph, uint32_t from, uint32_t to);
/* Adding ends here. Only the sources of edges must be below `count`. */
MUST_USE educe_status digraph_finish(educe_job *job, digraph *graph, size_t count);
void digraph_release(digraph *graph);

/* Strongly connected components. No edge leads to one with a higher number. */
typedef struct {
    uint32_t *of;    /* by node */
    bool *cyclic;    /* by component: whether an edge stays inside it */
    digraph members; /* from a component to its nodes */
} digraph_components;

MUST_USE educe_status digraph_find_components(educe_job *job, const digraph *graph,
                                              digraph_components *found);
void digraph_components_release(digraph_components *found);

/* A queue of numbers that holds each at most once, for fixed points. */
typedef struct {
    uint32_t *ring;
    bool *queued;
    size_t capacity, head, count;
} worklist;

/* It begins with all the numbers below `count`. */
MUST_USE educe_status worklist_fill(educe_job *job, worklist *work, size_t count);
void worklist_push(worklist *work, uint32_t number);
bool worklist_pop(worklist *work, uint32_t *number);
void worklist_release(worklist *work);

#endif
