/* Evaluates a keyed count, anchored at each position where someone cares. */
#ifndef STREAM_VALUES_KEYED_H
#define STREAM_VALUES_KEYED_H

#include "rule/stream/values/table.h"

enum {
    KEYED_MOST_WITNESSES = 16
};

typedef struct keyed_runner keyed_runner;

/* For a NODE_KEYED of the table's graph. It names in the table what it will read. Free `out` even
 * after a failure. */
MUST_USE educe_status keyed_runner_new(educe_job *job, const graph_node *node, value_table *values,
                                       bool live, bool explains, keyed_runner **out);
void keyed_runner_free(keyed_runner *runner);

/* The positions that are not yet done with. `first` is a multiple of 64. */
typedef struct {
    const plane_view *inputs; /* those of the node, from `first` on */
    uint64_t first;
    size_t count;
    bool ended; /* the data ends with them */
} keyed_stretch;

/* Sets in `sure` where the count holds whatever follows, and in `possible` where it may. Unless it
 * looks ahead, they are the same and `possible` is left alone. At the end they may be one array. A
 * stretch may be given again, longer and with fewer positions to care for. */
MUST_USE educe_status keyed_run(educe_job *job, keyed_runner *runner, const keyed_stretch *stretch,
                                uint64_t *sure, uint64_t *possible);

/* Whether a line came too late for a verdict that it may have changed. `runner` may be NULL. */
bool keyed_saw_late_line(const keyed_runner *runner);

/* Later stretches start here or later. */
void keyed_drop(keyed_runner *runner, uint64_t first);

/* If it explains: the ordinals of the stop and of the nearest events, on one side of an anchor. */
typedef struct {
    bool stopped;
    uint64_t stop;
    const uint64_t *events;
    size_t event_count;
} keyed_witnesses;

keyed_witnesses keyed_find_witnesses(const keyed_runner *runner, uint64_t anchor, bool ahead);

#endif
