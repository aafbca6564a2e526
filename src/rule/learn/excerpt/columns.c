#include "rule/learn/excerpt/columns.h"

#include "base/intern.h"
#include "rule/sequence/letters/characters.h"

enum {
    SAMPLED_CELLS = 32
};

const char *learn_column_name(const educe_data *data, uint64_t column) {
    return column == LEARN_WHOLE ? NULL : sequence_column_path(data, column);
}

educe_status learn_read_column(educe_job *job, sequence_reader *reader, uint64_t column,
                               sequence_text *text) {
    return column == LEARN_WHOLE ? sequence_read_plain(job, reader, text)
                                 : sequence_read_cell(job, reader, column, text);
}

static educe_status find_ignored(educe_job *job, educe_data *data, const char *ignore,
                                 vec_u64 *ignored) {
    for (const char *rest = ignore; rest && *rest;) {
        size_t size = strcspn(rest, ","), column;
        sequence_text written = seq_trim((sequence_text){rest, size});
        AUTO_FREE char *name = NULL;
        rest += size + (rest[size] == ',');
        if (!written.size)
            continue;
        TRY(DUPLICATE(job, name, written.bytes, written.size));
        TRY(sequence_find_option_column(job, data, name, &column));
        TRY(VEC_PUSH(job, *ignored, column));
    }
    return EDUCE_OK;
}

/* A rule cannot name a column that has no name, or the same as another. */
static educe_status bar_nameless(educe_job *job, const educe_data *data, bool *barred) {
    AUTO(interner_release) interner names = {0};
    AUTO_FREE vec_u64 first_with = {0};
    for (size_t column = 0; column < educe_data_column_count(data); column++) {
        const char *name = learn_column_name(data, column);
        uint32_t number;
        TRY(intern(job, &names, name, strlen(name), &number));
        if (number == first_with.count)
            TRY(VEC_PUSH(job, first_with, column));
        if (!*name || first_with.items[number] != column)
            barred[column] = barred[first_with.items[number]] = true;
    }
    return EDUCE_OK;
}

/* A time says when the labels were given, and nothing about tomorrow. */
static educe_status bar_times(educe_job *job, educe_data *data, bool *barred) {
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    AUTO_FREE int *votes = NULL;
    size_t count = educe_data_column_count(data),
           samples = MIN(SAMPLED_CELLS, sequence_count(data));
    TRY(ALLOCATE(job, votes, count));
    TRY(sequence_reader_new(job, data, NULL, &reader));
    for (size_t i = 0; i < samples; i++) {
        sequence_item item;
        TRY(sequence_read(job, reader, i * sequence_count(data) / samples, &item));
        for (size_t column = 0, begin, end; column < count; column++) {
            sequence_text cell;
            TRY(sequence_read_cell(job, reader, column, &cell));
            bool is_time =
                sequence_find_timestamp(cell, &begin, &end) && 3 * (end - begin) > 2 * cell.size;
            votes[column] += is_time ? 1 : -(cell.size > 0);
        }
        TRY(job_check(job));
    }
    for (size_t column = 0; column < count; column++)
        barred[column] |= votes[column] > 0;
    return EDUCE_OK;
}

educe_status learn_list_columns(educe_job *job, educe_data *data, const vec_u64 *hidden,
                                const char *ignore, learn_column_list *list) {
    AUTO_FREE vec_u64 unwanted = {0};
    AUTO_FREE bool *barred = NULL;
    TRY(educe_data_find_fields(job, data));
    TRY(find_ignored(job, data, ignore, &unwanted));
    /* A row, or a JSON object, is no more than its fields. */
    if (educe_data_get_unit(data) != EDUCE_UNIT_ROW &&
        educe_data_get_format(data) != EDUCE_DATA_JSONL)
        TRY(VEC_PUSH(job, list->usable, LEARN_WHOLE));
    if (!sequence_has_columns(data))
        return EDUCE_OK;
    if (hidden)
        TRY(VEC_APPEND(job, unwanted, hidden->items, hidden->count));
    size_t count = educe_data_column_count(data);
    TRY(ALLOCATE(job, barred, count));
    TRY(bar_nameless(job, data, barred));
    TRY(bar_times(job, data, barred));
    for (size_t i = 0; i < unwanted.count; i++)
        if (unwanted.items[i] < count)
            barred[unwanted.items[i]] = true;
    for (size_t column = 0; column < count; column++) {
        bool is_barred = barred[column] || sequence_is_key_column(data, column) ||
                         column == sequence_label_column(data);
        TRY(is_barred ? VEC_PUSH(job, list->barred, column) : VEC_PUSH(job, list->usable, column));
    }
    return EDUCE_OK;
}

void learn_column_list_release(learn_column_list *list) {
    free(list->usable.items);
    free(list->barred.items);
}
