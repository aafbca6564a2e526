/* Reads the chosen positions, in file order, and numbers the distinct values of each column. */
#include "rule/learn/excerpt/excerpt.h"

#include "base/bits.h"
#include "sequence/letters/characters.h"

enum {
    PLANE_CHUNK = 1 << 16
};

static bool is_hidden(const educe_data *data, const label_set *labels, size_t column) {
    for (size_t i = 0; i < labels->hidden_columns.count; i++)
        if (labels->hidden_columns.items[i] == column)
            return true;
    return column == sequence_group_column(data) || column == sequence_label_column(data);
}

static educe_status add_column(educe_job *job, learn_excerpt *excerpt, const char *name,
                               size_t number) {
    TRY(VEC_PUSH(job, excerpt->columns, (learn_column){.name = name, .number = number}));
    return ALLOCATE(job, excerpt->columns.items[excerpt->columns.count - 1].value_at,
                    (size_t)excerpt->size);
}

/* A rule cannot name a column that has no name, or the same as another. */
static bool can_be_named(const educe_data *data, size_t column) {
    const char *name = educe_data_column_name(data, column);
    for (size_t other = 0; other < educe_data_column_count(data); other++)
        if (other != column && strcmp(name, educe_data_column_name(data, other)) == 0)
            return false;
    return *name;
}

static educe_status list_columns(educe_job *job, const label_set *labels, learn_excerpt *excerpt) {
    const educe_data *data = excerpt->data;
    if (excerpt->unit != EDUCE_UNIT_ROW)
        return add_column(job, excerpt, NULL, 0);
    for (size_t column = 0; column < educe_data_column_count(data); column++)
        if (!is_hidden(data, labels, column) && can_be_named(data, column))
            TRY(add_column(job, excerpt, educe_data_column_name(data, column), column));
    return EDUCE_OK;
}

typedef struct {
    educe_job *job;
    learn_excerpt *excerpt;
    sequence_reader *reader;
    vec_u8 mended;
    text_buffer key;
} value_loader;

static void release_loader(value_loader *loader) {
    sequence_reader_release(&loader->reader);
    free(loader->mended.items);
    free(loader->key.bytes);
}

static educe_status add_value(value_loader *loader, learn_column *column, int32_t at,
                              sequence_text text) {
    educe_unit unit = loader->excerpt->unit;
    if (unit != EDUCE_UNIT_BYTE && unit != EDUCE_UNIT_BASE)
        TRY(seq_mend(loader->job, &text, &loader->mended));
    return intern(loader->job, &column->values, text.bytes, text.size, &column->value_at[at]);
}

/* `key` lies in the line as it was read. Mending may have moved it by the bytes that it added. */
static educe_status note_key_in_line(value_loader *loader, learn_column *column, int32_t at,
                                     size_t line_size, learn_span key) {
    uint32_t value = column->value_at[at];
    key.end +=
        key.end > key.begin ? column->values.keys.items[value].size - (uint32_t)line_size : 0;
    return value == column->keys.count ? VEC_PUSH(loader->job, column->keys, key) : EDUCE_OK;
}

/* A pattern may take the key from any part of a row, so a cell is searched for it. */
static educe_status note_key_in_cell(value_loader *loader, learn_column *column, int32_t at) {
    const interned *value = &column->values.keys.items[column->value_at[at]];
    TRY(VEC_RESIZE(loader->job, column->keys, column->values.keys.count));
    const char *found = memmem(value->bytes, value->size, loader->key.bytes, loader->key.size);
    if (found && loader->key.size) {
        uint32_t begin = (uint32_t)(found - (const char *)value->bytes);
        column->keys.items[column->value_at[at]] =
            (learn_span){begin, begin + (uint32_t)loader->key.size};
    }
    return EDUCE_OK;
}

static educe_status load_position(value_loader *loader, int32_t at, uint64_t place) {
    learn_excerpt *excerpt = loader->excerpt;
    bool keyed = sequence_group_pattern(excerpt->data) != NULL;
    sequence_item item;
    size_t begin = 0, end = 0;
    TRY(sequence_read(loader->job, loader->reader, place, &item));
    if (keyed)
        TRY(sequence_read_key(loader->job, loader->reader, &begin, &end));
    if (excerpt->unit != EDUCE_UNIT_ROW) {
        learn_span key = {(uint32_t)begin, (uint32_t)end};
        TRY(add_value(loader, excerpt->columns.items, at, item.text));
        return keyed ? note_key_in_line(loader, excerpt->columns.items, at, item.text.size, key)
                     : EDUCE_OK;
    }
    if (keyed) {
        loader->key.size = 0;
        text_add(&loader->key, item.text.bytes + begin, end - begin);
        TRY(text_finish(loader->job, &loader->key));
    }
    for (size_t i = 0; i < excerpt->columns.count; i++) {
        learn_column *column = &excerpt->columns.items[i];
        sequence_text cell;
        TRY(sequence_read_cell(loader->job, loader->reader, column->number, &cell));
        TRY(add_value(loader, column, at, cell));
        if (keyed)
            TRY(note_key_in_cell(loader, column, at));
    }
    return EDUCE_OK;
}

static educe_status list_places(educe_job *job, const learn_excerpt *excerpt, vec_u64 *places) {
    TRY(VEC_RESIZE(job, *places, (size_t)excerpt->size));
    for (size_t i = 0; i < places->count; i++)
        places->items[i] =
            excerpt->reach ? sequence_place_of(excerpt->data, excerpt->ordinals.items[i]) : i;
    if (excerpt->reach && sequence_is_rearranged(excerpt->data))
        VEC_SORT(*places, compare_u64);
    return EDUCE_OK;
}

static educe_status load_values(educe_job *job, educe_data *data, learn_excerpt *excerpt) {
    AUTO(release_loader) value_loader loader = {.job = job, .excerpt = excerpt};
    AUTO_FREE vec_u64 places = {0};
    TRY(sequence_reader_new(job, data, NULL, &loader.reader));
    TRY(list_places(job, excerpt, &places));
    for (size_t i = 0; i < places.count; i++) {
        uint64_t ordinal = sequence_ordinal_at_place(data, places.items[i]);
        TRY(load_position(&loader, learn_excerpt_find(excerpt, ordinal), places.items[i]));
        if (i % 4096 == 0)
            TRY(job_progress(job, "reading", i, places.count));
    }
    return EDUCE_OK;
}

/* Sets record_first. A record also starts where the start of one was left out. */
static educe_status find_record_starts(educe_job *job, educe_data *data, learn_excerpt *excerpt) {
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    TRY(sequence_tests_new(job, data, NULL, 0, &tests));
    TRY(sequence_reader_new(job, data, tests, &reader));
    int32_t at = 0, first = 0;
    for (uint64_t chunk = 0; at < excerpt->size; chunk += PLANE_CHUNK) {
        sequence_span span;
        TRY(sequence_read_planes(job, reader, chunk, PLANE_CHUNK, 0, 0, &span));
        size_t start = bits_next(span.starts, 0, PLANE_CHUNK);
        for (; at < excerpt->size && excerpt->ordinals.items[at] < chunk + PLANE_CHUNK; at++) {
            size_t here = (size_t)(excerpt->ordinals.items[at] - chunk);
            if (start <= here) {
                first = at;
                start = bits_next(span.starts, here + 1, PLANE_CHUNK);
            }
            excerpt->record_first[at] = first;
        }
        if (start < PLANE_CHUNK)
            first = at;
    }
    return EDUCE_OK;
}

static educe_status find_records(educe_job *job, educe_data *data, learn_excerpt *excerpt) {
    TRY(ALLOCATE(job, excerpt->record_first, (size_t)excerpt->size));
    TRY(ALLOCATE(job, excerpt->record_last, (size_t)excerpt->size));
    if (sequence_has_records(data))
        TRY(find_record_starts(job, data, excerpt));
    for (int32_t at = excerpt->size - 1, last = at; at >= 0; at--) {
        excerpt->record_last[at] = last;
        if (excerpt->record_first[at] == at)
            last = at - 1;
    }
    return EDUCE_OK;
}

educe_status learn_excerpt_load(educe_job *job, educe_data *data, const label_set *labels,
                                const vec_u32 *examples, learn_excerpt *excerpt) {
    excerpt->data = data;
    excerpt->unit = educe_data_get_unit(data);
    TRY(learn_region_find(job, data, labels, examples, &excerpt->seen));
    TRY(learn_choose_positions(job, data, labels, examples, excerpt));
    excerpt->size = (int32_t)excerpt->ordinals.count;
    TRY(list_columns(job, labels, excerpt));
    TRY(load_values(job, data, excerpt));
    return find_records(job, data, excerpt);
}

int32_t learn_excerpt_find(const learn_excerpt *excerpt, uint64_t ordinal) {
    if (!excerpt->reach)
        return (int32_t)ordinal;
    const uint64_t *found = bsearch(&ordinal, excerpt->ordinals.items, excerpt->ordinals.count,
                                    sizeof ordinal, compare_u64);
    return (int32_t)(found - excerpt->ordinals.items);
}

void learn_excerpt_release(learn_excerpt *excerpt) {
    for (size_t i = 0; i < excerpt->columns.count; i++) {
        learn_column *column = &excerpt->columns.items[i];
        interner_release(&column->values);
        free(column->value_at);
        free(column->keys.items);
    }
    free(excerpt->columns.items);
    free(excerpt->ordinals.items);
    free(excerpt->record_first);
    free(excerpt->record_last);
    free(excerpt->seen.stretches.items);
    free(excerpt->sampled.items);
}
