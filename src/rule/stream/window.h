/* Formulas that look a bounded distance from their variable, evaluated on one span at a time from
 * its own planes and margins. Spans are independent, so any thread may take any span. */
#ifndef STREAM_WINDOW_H
#define STREAM_WINDOW_H

#include "rule/logic/formula.h"
#include "rule/sequence/scan.h"
#include "rule/stream/program/graph.h"

/* The offsets, from a span's first and last position, between which a node is read. */
typedef struct {
    int64_t low, high;
} window_range;

typedef struct {
    const graph_node *node;
    uint32_t number; /* of the node */
    window_range range;
} window_step;

/* {0} may be released. Threads may share one. */
typedef struct {
    /* What the spans must hold. The tests borrow from the formulas' store, but are not used by
     * window_run. */
    const letter_test *tests;
    size_t test_count;
    size_t before, after;

    stream_graph graph;
    signal_list outputs;
    VEC(window_step) steps;
    uint32_t *last_reader; /* of each node: a node's number, or UINT32_MAX for an output */
    window_range extent;   /* of all steps */
} window_program;

/* The formulas are prepared, `bounded` and not `valued`, belong to one store, and have at most one
 * free variable each. Margins above SEQUENCE_MAX_MARGIN are EDUCE_LIMIT. `program` starts as {0},
 * and is released even on failure. */
MUST_USE educe_status window_compile(educe_job *job, const formula *const *formulas, size_t count,
                                     window_program *program);
void window_program_release(window_program *program);

/* Completes a program whose graph and outputs are set. The outputs must not depend on an automaton,
 * or on a tally without a horizon. */
MUST_USE educe_status window_schedule(educe_job *job, window_program *program);

/* The range of a node's input that is read for this range of the node. */
window_range window_input_range(const graph_node *node, size_t input, window_range range);

/* One thread's room for one program. {0} is ready for use. */
typedef struct {
    VEC(const uint64_t *) planes; /* the results */

    struct window_value *values;
    VEC(struct window_buffer) buffers;
    vec_u32 unused;
    uint64_t *zeros;
    size_t words; /* of the longest span so far */
} window_scratch;

/* Points scratch->planes.items[i] at the truth of formula i: bit 0 is the span's first position.
 * The planes last as long as the span, and until the next run. Their bits where no position exists
 * are unspecified, and SEQUENCE_PADDING_WORDS more may be read. A bare test costs nothing. */
MUST_USE educe_status window_run(educe_job *job, const window_program *program,
                                 const sequence_span *span, window_scratch *scratch);
void window_scratch_release(window_scratch *scratch);

#endif
