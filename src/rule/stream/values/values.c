#include "rule/stream/values/values.h"

void stream_values_release(stream_values *values) {
    for (size_t i = 0; i < values->nodes.count; i++)
        keyed_runner_free(values->nodes.items[i].keyed);
    free(values->nodes.items);
    value_table_release(&values->table);
}

educe_status stream_values_add(educe_job *job, stream_values *values, const graph_node *node,
                               const valued_node **added) {
    value_table *table = &values->table;
    TRY(VEC_RESIZE(job, values->nodes, table->graph->valued.count));
    valued_node *own = &values->nodes.items[node->number];
    *added = own;
    if (node->operation == NODE_KEYED)
        return keyed_runner_new(job, node, table, values->live, values->explains, &own->keyed);
    const formula *atom = table->graph->valued.items[node->number];
    own->cells =
        (cell_comparison){.distance = (uint32_t)-atom->left.offset, .relation = atom->relation};
    TRY(value_table_add(job, table, atom->fields[0], true, &own->cells.left));
    TRY(value_table_add(job, table, atom->fields[1], true, &own->cells.right));
    return VEC_PUSH(job, table->demands, SIGNAL_TRUE);
}

educe_status stream_values_run(educe_job *job, const stream_values *values, const valued_node *node,
                               const keyed_stretch *stretch, uint64_t *sure, uint64_t *possible) {
    if (node->keyed)
        return keyed_run(job, node->keyed, stretch, sure, possible);
    value_table_compare(&values->table, &node->cells, stretch->first, stretch->count, sure);
    return EDUCE_OK;
}

educe_status stream_values_check(educe_job *job, const stream_values *values) {
    for (size_t i = 0; i < values->nodes.count; i++)
        if (keyed_saw_late_line(values->nodes.items[i].keyed))
            return job_fail(job, EDUCE_LIMIT,
                            "lines came after their window had been answered, so the matches may "
                            "be wrong; give the data as a file");
    return EDUCE_OK;
}

uint64_t stream_values_leave(const valued_node *node, uint64_t ordinal) {
    if (node->keyed)
        keyed_drop(node->keyed, ordinal);
    return ordinal - MIN(ordinal, node->cells.distance);
}
