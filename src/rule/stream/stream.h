/* Evaluates any formulas of one variable at every position, in one pass over the data. */
#ifndef STREAM_STREAM_H
#define STREAM_STREAM_H

#include "rule/stream/flow.h"
#include "rule/stream/lower.h"
#include "rule/stream/window.h"

/* Its parts point at each other, so it must not move. {0} may be released. */
typedef struct {
    window_program windows;
    lowering lower;      /* builds signals */
    signal_list outputs; /* those that the sink gets */
    educe_data *data;
    stream_values values; /* once it has run */
} stream_program;

/* `max_states` is the budget of each automaton, or 0 for the default. */
void stream_program_init(stream_program *program, formula_store *store, educe_data *data,
                         uint64_t max_states);
void stream_program_release(stream_program *program);

/* Adds an output: a prepared formula of the store, with at most one free variable. */
MUST_USE educe_status stream_add(stream_program *program, const formula *added);

typedef struct {
    stream_sink sink;
    sequence_reader *reader; /* for the sink, as in a scan request; may be NULL */
    bool map;                /* as in a scan request */
    bool clocked;            /* on live input, the data's clock may close windows of time */
    size_t span_size;        /* a multiple of 64, or 0 for what suits the cache */
} stream_request;

/* Whether its input may pause, and a sink that wants previews then gets them. */
bool stream_is_live(const educe_data *data);

/* A program runs once. */
MUST_USE educe_status stream_run(educe_job *job, stream_program *program,
                                 const stream_request *request);

#endif
