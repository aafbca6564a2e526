/* The part of a program that depends on distant positions, run in the order of the data. */
#ifndef STREAM_FLOW_H
#define STREAM_FLOW_H

#include "rule/stream/machine.h"
#include "rule/stream/values/values.h"

/* Receives every position once, in order: bit 0 of each plane is the ordinal `first`, a multiple of
 * 64. Bits past `count` hold anything. Calls never overlap, but may come from any worker. */
typedef struct {
    educe_status (*take)(educe_job *job, void *context, uint64_t first, size_t count,
                         const uint64_t *const *planes);
    void *context;
    /* If set, whenever live input pauses: where the outputs surely hold among the positions after
     * those taken, and for how many of them the first output is decided. They are all given again,
     * and there may be none. */
    educe_status (*preview)(educe_job *job, void *context, uint64_t first, size_t count,
                            size_t decided, const uint64_t *const *planes);
} stream_sink;

typedef struct stream_flow stream_flow;

/* `given` has a flag for each node. Those of them that are needed are appended to `sources`, and
 * the flow computes the other nodes. Free `out` even after a failure. */
MUST_USE educe_status flow_new(educe_job *job, const stream_graph *graph,
                               const signal_list *outputs, const bool *given, stream_values *values,
                               stream_sink sink, signal_list *sources, stream_flow **out);
void flow_free(stream_flow *flow);

size_t flow_stage_count(const stream_flow *flow);

/* Says how live input comes, as in a sequence_span. The end of a rush may decide positions. */
MUST_USE educe_status flow_note_pace(educe_job *job, stream_flow *flow, bool rushed);

/* Takes the next positions of the sources, and gives the sink all that they decide. Only the last
 * `count` may be no multiple of 64. Each `worker` gets memory of its own, which stays in its cache.
 * `guesses` is NULL, or has one for each automaton on these positions.
 */
MUST_USE educe_status flow_feed(educe_job *job, stream_flow *flow, unsigned worker,
                                const uint64_t *const *planes, size_t count,
                                machine_guess *guesses);
/* Shows the sink what would be decided after `count` more positions, without taking them. */
MUST_USE educe_status flow_preview(educe_job *job, stream_flow *flow, const uint64_t *const *planes,
                                   size_t count);
MUST_USE educe_status flow_finish(educe_job *job, stream_flow *flow);

#endif
