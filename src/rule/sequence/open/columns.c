/* The columns that data has from the start: a table's, the captures of --fields, and the members of
 * the first lines. */
#include "rule/sequence/open/open.h"
#include "rule/sequence/values/lookup.h"

/* Finds where a table has each of the data's columns. */
static educe_status join_columns(educe_job *job, educe_data *data, seq_file *file) {
    size_t *cells;
    TRY(ARENA_ALLOCATE(job, &data->pool, cells, data->columns.all.count));
    file->layout.cell_of_column = cells;
    AUTO(seq_columns_release) seq_columns own = {0};
    for (size_t i = 0; i < data->columns.all.count && file->columns.count; i++) {
        const char *name = data->columns.all.items[i].name;
        cells[i] = i;
        if (i < file->columns.count && strcmp(file->columns.items[i], name) == 0)
            continue;
        for (size_t c = own.all.count; c < file->columns.count; c++)
            TRY(seq_columns_add(job, &own, file->columns.items[c], file->columns.items[c],
                                SEQ_COLUMN_CELL));
        cells[i] = seq_columns_find(&own, seq_text_of(name));
        for (size_t c = 0; c < own.all.count && cells[i] == SEQUENCE_NO_COLUMN; c++)
            cells[i] = strcasecmp(own.all.items[c].name, name) == 0 ? c : cells[i];
        if (cells[i] == SEQUENCE_NO_COLUMN || own.all.items[cells[i]].repeated)
            return job_fail(job, EDUCE_BAD_INPUT,
                            "%s has %s named '%s', where the first table has one",
                            file->source.name,
                            cells[i] == SEQUENCE_NO_COLUMN ? "no column" : "several columns", name);
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

static educe_status add_capture(educe_job *job, educe_data *data, const char *name,
                                uint32_t group) {
    seq_columns *columns = &data->columns;
    size_t column = seq_columns_find(columns, seq_text_of(name));
    if (column == SEQUENCE_NO_COLUMN) {
        column = columns->all.count;
        TRY(seq_columns_add(job, columns, name, name, SEQ_COLUMN_CAPTURE));
    }
    if (columns->all.items[column].kind != SEQ_COLUMN_CAPTURE)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "--fields captures '%s', but the table has a column of that name", name);
    return VEC_PUSH(job, columns->captures,
                    (seq_capture){(uint32_t)columns->patterns.count - 1, group, (uint32_t)column});
}

static educe_status add_captures(educe_job *job, educe_data *data, const char *pattern) {
    TRY(VEC_PUSH(job, data->columns.patterns, (seq_regex){0}));
    seq_regex *regex = &data->columns.patterns.items[data->columns.patterns.count - 1];
    TRY(seq_regex_compile(job, seq_pattern_of(pattern), data->unit, regex, NULL));
    TRY(seq_regex_check_captures(job, regex));
    size_t known = data->columns.captures.count;
    for (uint32_t group = 1; group <= regex->captures; group++)
        if (seq_regex_name(regex, group))
            TRY(add_capture(job, data, seq_regex_name(regex, group), group));
    if (data->columns.captures.count > known)
        return EDUCE_OK;
    return job_fail(job, EDUCE_BAD_INPUT,
                    "--fields %.200s names no field; write a capture as (?<name>...)", pattern);
}

educe_status seq_find_columns(educe_job *job, educe_data *data, const char *const *fields) {
    for (const seq_file *file = data->files;
         file < data->files + data->file_count && !data->columns.all.count; file++)
        for (size_t i = 0; i < file->columns.count; i++)
            TRY(seq_columns_add(job, &data->columns, file->columns.items[i], file->columns.items[i],
                                SEQ_COLUMN_CELL));
    for (size_t i = 0; i < data->file_count; i++)
        TRY(join_columns(job, data, &data->files[i]));
    for (; *fields; fields++)
        TRY(add_captures(job, data, *fields));
    return seq_discover_columns(job, data, true);
}
