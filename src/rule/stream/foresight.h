/* Runs automata on the inside of a span before the spans ahead of it are done, so that they too
 * run in parallel. Most automata soon forget their past, and the flow checks that this one has. */
#ifndef STREAM_FORESIGHT_H
#define STREAM_FORESIGHT_H

#include "rule/stream/machine.h"
#include "rule/stream/program/graph.h"

/* One for each worker. {0} is ready. */
typedef struct {
    machine_guess *guesses; /* for each of the graph's automata */
    VEC(struct foreseen_machine) machines;
    VEC(plane_view) views;
} stream_foresight;

/* Guesses for the automata that read only `sources`, of which `planes` has `count` positions. */
MUST_USE educe_status foresight_run(educe_job *job, stream_foresight *foresight,
                                    const stream_graph *graph, const signal_list *sources,
                                    const uint64_t *const *planes, size_t count);
void foresight_release(stream_foresight *foresight);

#endif
