#include "grammar/form/graph.h"

#include "base/map.h"

#define UNASSIGNED UINT32_MAX

educe_status digraph_add(educe_job *job, digraph *graph, uint32_t from, uint32_t to) {
    return VEC_PUSH(job, graph->edges, map_pair(from, to));
}

educe_status digraph_finish(educe_job *job, digraph *graph, size_t count) {
    graph->count = count;
    TRY(ALLOCATE(job, graph->first, count + 2));
    TRY(ALLOCATE(job, graph->target, graph->edges.count + 1));
    const uint64_t *edges = graph->edges.items;
    for (size_t i = 0; i < graph->edges.count; i++)
        graph->first[(edges[i] >> 32) + 2]++;
    for (size_t i = 0; i < count; i++)
        graph->first[i + 2] += graph->first[i + 1];
    for (size_t i = 0; i < graph->edges.count; i++)
        graph->target[graph->first[(edges[i] >> 32) + 1]++] = (uint32_t)edges[i];
    return EDUCE_OK;
}

void digraph_release(digraph *graph) {
    free(graph->edges.items);
    free(graph->first);
    free(graph->target);
    *graph = (digraph){0};
}

typedef struct {
    uint32_t entered, lowest; /* times, from 1 */
    uint32_t next_edge, parent, below;
} tarjan_node;

/* Tarjan's algorithm, with both stacks threaded through the nodes. Returns the new count. */
static uint32_t search_from(const digraph *graph, uint32_t root, tarjan_node *nodes, uint32_t *of,
                            uint32_t count) {
    uint32_t time = 1, top = root;
    nodes[root] = (tarjan_node){time, time, graph->first[root], UNASSIGNED, UNASSIGNED};
    for (uint32_t at = root; at != UNASSIGNED;) {
        tarjan_node *node = &nodes[at];
        if (node->next_edge < graph->first[at + 1]) {
            uint32_t next = graph->target[node->next_edge++];
            if (!nodes[next].entered) {
                time++;
                nodes[next] = (tarjan_node){time, time, graph->first[next], at, top};
                at = top = next;
            } else if (of[next] == UNASSIGNED) {
                node->lowest = MIN(node->lowest, nodes[next].entered);
            }
            continue;
        }
        if (node->lowest == node->entered) {
            for (; of[at] == UNASSIGNED; top = nodes[top].below)
                of[top] = count;
            count++;
        } else {
            nodes[node->parent].lowest = MIN(nodes[node->parent].lowest, node->lowest);
        }
        at = node->parent;
    }
    return count;
}

educe_status digraph_find_components(educe_job *job, const digraph *graph,
                                     digraph_components *found) {
    AUTO_FREE tarjan_node *nodes = NULL;
    TRY(ALLOCATE(job, nodes, graph->count + 1));
    TRY(ALLOCATE(job, found->of, graph->count + 1));
    TRY(ALLOCATE(job, found->cyclic, graph->count + 1));
    memset(found->of, 0xff, graph->count * sizeof *found->of);
    uint32_t count = 0;
    for (uint32_t node = 0; node < graph->count; node++)
        if (!nodes[node].entered)
            count = search_from(graph, node, nodes, found->of, count);
    for (uint32_t node = 0; node < graph->count; node++) {
        TRY(digraph_add(job, &found->members, found->of[node], node));
        DIGRAPH_EACH (graph, node, next)
            found->cyclic[found->of[node]] |= found->of[next] == found->of[node];
    }
    return digraph_finish(job, &found->members, count);
}

void digraph_components_release(digraph_components *found) {
    free(found->of);
    free(found->cyclic);
    digraph_release(&found->members);
    *found = (digraph_components){0};
}

educe_status worklist_fill(educe_job *job, worklist *work, size_t count) {
    TRY(ALLOCATE(job, work->ring, count + 1));
    TRY(ALLOCATE(job, work->queued, count + 1));
    work->capacity = count + 1;
    for (uint32_t i = 0; i < count; i++)
        worklist_push(work, i);
    return EDUCE_OK;
}

void worklist_push(worklist *work, uint32_t number) {
    if (work->queued[number])
        return;
    work->queued[number] = true;
    work->ring[(work->head + work->count++) % work->capacity] = number;
}

bool worklist_pop(worklist *work, uint32_t *number) {
    if (!work->count)
        return false;
    *number = work->ring[work->head];
    work->queued[*number] = false;
    work->head = (work->head + 1) % work->capacity;
    work->count--;
    return true;
}

void worklist_release(worklist *work) {
    free(work->ring);
    free(work->queued);
}
