/* They are an entry for each column of which something is known, and then a summary. */
#include "rule/sequence/access/findings.h"

#include "rule/sequence/values/lookup.h"

/* A member's is followed by its path, padded to 8 bytes. Other columns go by their numbers. */
typedef struct {
    uint32_t column, path_size, style, expected;
} entry;

typedef struct {
    uint64_t size; /* of the entries */
    uint32_t all_fields_found, item_style;
} summary;

educe_status seq_findings_write(educe_job *job, const educe_data *data, spool *out) {
    uint64_t start = out->size;
    for (uint32_t i = 0; i < data->columns.all.count; i++) {
        const seq_column *column = &data->columns.all.items[i];
        size_t size = column->kind == SEQ_COLUMN_MEMBER ? strlen(column->path) : 0;
        entry made = {i, (uint32_t)size, atomic_load(&column->style), column->expected};
        if (column->kind == SEQ_COLUMN_MEMBER
                ? !size || (column->either &&
                            !seq_path_makes_name(seq_text_of(column->path), column->name))
                : !made.style && !made.expected)
            continue;
        TRY(spool_append(job, out, &made, sizeof made));
        TRY(spool_append(job, out, column->path, size));
        TRY(spool_append(job, out, &(uint64_t){0}, -size % 8));
    }
    summary last = {out->size - start, data->all_fields_found, atomic_load(&data->item_style)};
    return spool_append(job, out, &last, sizeof last);
}

educe_status seq_findings_split_off(educe_job *job, region *map, region *findings) {
    const summary *last;
    TRY(region_get(job, map, map->size - sizeof *last, sizeof *last, &last));
    if (last->size % 8 || last->size > map->size)
        return region_fail(job, map);
    TRY(region_slice(job, map, map->size - sizeof *last - last->size, last->size + sizeof *last,
                     findings));
    map->size -= findings->size;
    return EDUCE_OK;
}

static educe_status restore_entry(educe_job *job, educe_data *data, const region *findings,
                                  uint64_t *at) {
    const entry *stored;
    sequence_text path;
    TRY(region_get(job, findings, *at, sizeof *stored, &stored));
    TRY(region_get(job, findings, *at + sizeof *stored, path.size = stored->path_size,
                   &path.bytes));
    *at += sizeof *stored + path.size + -path.size % 8;
    size_t column = path.size ? seq_columns_find(&data->columns, path) : stored->column;
    if (column == SEQUENCE_NO_COLUMN && data->files->layout.members) {
        column = data->columns.all.count;
        TRY(seq_add_member(job, data, path));
    }
    if (column >= data->columns.all.count)
        return region_fail(job, findings);
    atomic_fetch_or(&data->columns.all.items[column].style, stored->style);
    data->columns.all.items[column].expected |= stored->expected != 0;
    return EDUCE_OK;
}

educe_status seq_findings_restore(educe_job *job, educe_data *data, const region *findings) {
    const summary *last;
    TRY(region_get(job, findings, findings->size - sizeof *last, sizeof *last, &last));
    for (uint64_t at = 0; at < last->size;)
        TRY(restore_entry(job, data, findings, &at));
    data->all_fields_found |= last->all_fields_found != 0;
    atomic_fetch_or(&data->item_style, last->item_style);
    return EDUCE_OK;
}
