/* The nodes of a program that read times and cells, and the table that they share. */
#ifndef STREAM_VALUES_VALUES_H
#define STREAM_VALUES_VALUES_H

#include "rule/stream/values/keyed.h"

typedef struct {
    keyed_runner *keyed; /* NULL for a comparison */
    cell_comparison cells;
} valued_node;

/* Set the table's start and the flags. {0} may be released. */
typedef struct {
    value_table table;
    bool live; /* someone waits for the answers, so the data's clock may close windows */
    bool explains;
    VEC(valued_node) nodes; /* by their numbers */
} stream_values;

void stream_values_release(stream_values *values);

/* Makes a NODE_COMPARE or a NODE_KEYED ready to run. */
MUST_USE educe_status stream_values_add(educe_job *job, stream_values *values,
                                        const graph_node *node, const valued_node **added);

/* As keyed_run. */
MUST_USE educe_status stream_values_run(educe_job *job, const stream_values *values,
                                        const valued_node *node, const keyed_stretch *stretch,
                                        uint64_t *sure, uint64_t *possible);

/* Once live input has ended: fails unless all verdicts were those on a file of the same lines. */
MUST_USE educe_status stream_values_check(educe_job *job, const stream_values *values);

/* The node is done with the positions before this one. Returns the first row that it still needs.
 */
uint64_t stream_values_leave(const valued_node *node, uint64_t ordinal);

#endif
