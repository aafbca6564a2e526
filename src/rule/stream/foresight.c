#include "rule/stream/foresight.h"

enum {
    FREE_MISSES = 8,
    HITS_PER_MISS = 2 /* with fewer, guessing gains nothing */
};

typedef struct foreseen_machine {
    const graph_node *node;
    machine_runner *runner;
    vec_u32 sources; /* of its inputs */
    size_t margin;   /* in words, that its inputs reach to either side */
    uint64_t tries;
} foreseen_machine;

void foresight_release(stream_foresight *foresight) {
    for (size_t i = 0; i < foresight->machines.count; i++) {
        foreseen_machine *each = &foresight->machines.items[i];
        machine_runner_free(each->runner);
        free(each->sources.items);
        free(foresight->guesses[each->node->number].verdicts.items);
        free(foresight->guesses[each->node->number].set_before.items);
    }
    free(foresight->guesses);
    free(foresight->machines.items);
    free(foresight->views.items);
}

static educe_status add_machine(educe_job *job, stream_foresight *foresight, const graph_node *node,
                                const signal_list *sources) {
    TRY(VEC_PUSH(job, foresight->machines, (foreseen_machine){.node = node}));
    foreseen_machine *added = &foresight->machines.items[foresight->machines.count - 1];
    for (size_t i = 0; i < node->input_count; i++) {
        added->margin = MAX(added->margin, (size_t)abs(node->inputs[i].offset) / 64 + 1);
        for (uint32_t source = 0; source < sources->count; source++)
            if (sources->items[source].node == node->inputs[i].node)
                TRY(VEC_PUSH(job, added->sources, source));
    }
    return EDUCE_OK;
}

static educe_status find_machines(educe_job *job, stream_foresight *foresight,
                                  const stream_graph *graph, const signal_list *sources) {
    TRY(ALLOCATE(job, foresight->guesses, graph->machines.count));
    for (uint32_t number = 0; number < graph_size(graph); number++)
        if (graph_at(graph, number)->operation == NODE_MACHINE)
            TRY(add_machine(job, foresight, graph_at(graph, number), sources));
    return EDUCE_OK;
}

static educe_status foresee(educe_job *job, stream_foresight *foresight, foreseen_machine *machine,
                            const stream_graph *graph, const uint64_t *const *planes,
                            size_t words) {
    const graph_node *node = machine->node;
    machine_guess *guess = &foresight->guesses[node->number];
    guess->verdicts.count = 0;
    if (machine->sources.count < node->input_count || words <= 2 * machine->margin ||
        machine->tries - guess->hits > FREE_MISSES + guess->hits / HITS_PER_MISS)
        return EDUCE_OK;
    if (!machine->runner)
        TRY(machine_runner_new(job, &graph->machines.items[node->number], node->input_count,
                               &machine->runner));
    TRY(VEC_RESIZE(job, foresight->views, node->input_count));
    for (size_t i = 0; i < node->input_count; i++)
        foresight->views.items[i] =
            signal_view(node->inputs[i],
                        (plane_view){.words = planes[machine->sources.items[i]] + machine->margin});
    machine->tries++;
    TRY(machine_make_guess(job, machine->runner, foresight->views.items,
                           words - 2 * machine->margin, guess));
    guess->first += machine->margin;
    return EDUCE_OK;
}

educe_status foresight_run(educe_job *job, stream_foresight *foresight, const stream_graph *graph,
                           const signal_list *sources, const uint64_t *const *planes,
                           size_t count) {
    if (!foresight->guesses)
        TRY(find_machines(job, foresight, graph, sources));
    for (size_t i = 0; i < foresight->machines.count; i++)
        TRY(foresee(job, foresight, &foresight->machines.items[i], graph, planes, count / 64));
    return EDUCE_OK;
}
