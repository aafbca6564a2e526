/* The inside of a flow: a stage for each node that it needs. */
#ifndef STREAM_STAGES_H
#define STREAM_STAGES_H

#include "rule/stream/flow.h"
#include "rule/stream/program/tape.h"

typedef struct {
    const graph_node *node; /* NULL for a source */
    tape output;
    int64_t reach;  /* the most words that a reader looks past a position */
    int64_t needed; /* the first word that a reader still wants */
    bool complete;

    tally_state tally;
    size_t undecided; /* how many words were pending when looking ahead last failed */
    machine_runner *runner;
    const valued_node *valued;
} stage;

struct stream_flow {
    const signal_list *outputs;
    stream_sink sink;
    stream_values *values;
    VEC(stage) stages;
    uint32_t *stage_of; /* of each node */
    VEC(plane_view) views;
    VEC(const uint64_t *) planes;
    vec_u64 copies, possible;
    VEC(tape) spares; /* for each worker, one for each stage */
    unsigned worker;  /* that fed last, and whose spares the stages hold */

    uint64_t positions; /* fed so far */
    int64_t delivered;  /* in words */
    bool ended;
    size_t touched; /* words, since the tapes last rested */

    /* The pace of live input; see flow_note_pace. */
    bool rushed, like_a_file;
    double rush_time; /* when the rush began, and after how many positions */
    uint64_t rush_position;
};

static inline stage *stage_of(const stream_flow *flow, stream_signal signal) {
    return &flow->stages.items[flow->stage_of[signal.node]];
}

#endif
