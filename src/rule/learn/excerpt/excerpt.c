/* Reads the chosen positions, in file order, and numbers the distinct values of each column. */
#include "rule/learn/excerpt/excerpt.h"

#include "base/bits.h"
#include "rule/learn/excerpt/columns.h"
#include "rule/learn/index/index.h"
#include "rule/sequence/letters/characters.h"

enum {
    PLANE_CHUNK = 1 << 16,
    SHORT_TEXT = 3 /* bytes */
};

typedef struct {
    educe_job *job;
    learn_excerpt *excerpt;
    learn_column_list columns;
    sequence_reader *reader;
    vec_u8 mended;
    text_buffer key;
    bool has_key_in_text; /* and not in columns of its own */
} value_loader;

static void release_loader(value_loader *loader) {
    learn_column_list_release(&loader->columns);
    sequence_reader_release(&loader->reader);
    free(loader->mended.items);
    free(loader->key.bytes);
}

static educe_status add_columns(value_loader *loader) {
    learn_excerpt *excerpt = loader->excerpt;
    size_t key_columns = 0;
    for (size_t i = 0; i < loader->columns.barred.count; i++)
        key_columns += sequence_is_key_column(excerpt->data, loader->columns.barred.items[i]);
    loader->has_key_in_text =
        sequence_is_grouped(excerpt->data) && sequence_key_name(excerpt->data, key_columns);
    TRY(VEC_RESIZE(loader->job, excerpt->columns, loader->columns.usable.count));
    for (size_t i = 0; i < excerpt->columns.count; i++) {
        learn_column *column = &excerpt->columns.items[i];
        column->number = loader->columns.usable.items[i];
        column->name = learn_column_name(excerpt->data, column->number);
        TRY(ALLOCATE(loader->job, column->value_at, (size_t)excerpt->size));
    }
    return EDUCE_OK;
}

static bool is_word_byte(sequence_text text, size_t at) {
    return at < text.size &&
           (learn_is_ascii_letter((uint8_t)text.bytes[at]) || seq_is_digit(text.bytes[at]));
}

/* A short text counts only as a whole word, since it is inside many by chance. */
static educe_status hide_text(educe_job *job, learn_column *column, sequence_text value,
                              sequence_text text) {
    const char *found = value.bytes, *end = value.bytes + value.size;
    for (; text.size && (found = memmem(found, (size_t)(end - found), text.bytes, text.size));
         found += text.size) {
        size_t at = (size_t)(found - value.bytes);
        if (text.size > SHORT_TEXT ||
            (!is_word_byte(value, at - 1) && !is_word_byte(value, at + text.size)))
            TRY(VEC_PUSH(job, column->hidden,
                         (learn_span){(uint32_t)at, (uint32_t)(at + text.size), false}));
    }
    return EDUCE_OK;
}

/* A pattern may take the key from any part of a position, so every value is searched for it. */
static educe_status hide_parts(value_loader *loader, learn_column *column, sequence_text value) {
    educe_job *job = loader->job;
    loader->key.size = 0;
    if (loader->has_key_in_text)
        TRY(sequence_read_group_key(job, loader->reader, &loader->key));
    TRY(text_finish(job, &loader->key));
    for (size_t at = 0, size; at < loader->key.size; at += size + 1) {
        size = strcspn(loader->key.bytes + at, "\t");
        TRY(hide_text(job, column, value, (sequence_text){loader->key.bytes + at, size}));
    }
    for (size_t i = 0; i < loader->columns.barred.count && column->number == LEARN_WHOLE; i++) {
        sequence_text cell;
        TRY(sequence_read_cell(job, loader->reader, loader->columns.barred.items[i], &cell));
        TRY(hide_text(job, column, value, cell));
    }
    for (size_t at = 0, begin, end;
         sequence_find_timestamp((sequence_text){value.bytes + at, value.size - at}, &begin, &end);
         at += end)
        TRY(VEC_PUSH(job, column->hidden,
                     (learn_span){(uint32_t)(at + begin), (uint32_t)(at + end), true}));
    return VEC_PUSH(job, column->hidden_ends, (uint32_t)column->hidden.count);
}

static educe_status load_position(value_loader *loader, int32_t at, uint64_t place) {
    learn_excerpt *excerpt = loader->excerpt;
    bool is_json = educe_data_get_format(excerpt->data) == EDUCE_DATA_JSONL;
    sequence_item item;
    TRY(sequence_read(loader->job, loader->reader, place, &item));
    for (size_t i = 0; i < excerpt->columns.count; i++) {
        learn_column *column = &excerpt->columns.items[i];
        sequence_text text = item.text;
        if (!learn_unit_is_letter(excerpt->unit))
            TRY(learn_read_column(loader->job, loader->reader, column->number, &text));
        if (excerpt->unit != EDUCE_UNIT_BYTE && excerpt->unit != EDUCE_UNIT_BASE)
            TRY(seq_mend(loader->job, &text, &loader->mended));
        TRY(intern(loader->job, &column->values, text.bytes, text.size, &column->value_at[at]));
        if (column->value_at[at] < column->hidden_ends.count)
            continue;
        column->has_arrays |=
            is_json && text.size > 1 && text.bytes[0] == '[' && text.bytes[text.size - 1] == ']';
        text.bytes = column->values.keys.items[column->value_at[at]].bytes;
        TRY(hide_parts(loader, column, text));
    }
    return EDUCE_OK;
}

/* A column in which 1,250 may mean either is left to be tested as text. */
static educe_status find_number_style(educe_job *job, educe_data *data, learn_column *column) {
    bool may_be_unclear = false;
    for (size_t i = 0; i < column->values.keys.count && column->name && !may_be_unclear; i++) {
        const interned *value = &column->values.keys.items[i];
        double numbers[2] = {0, 0};
        bool reads[2];
        for (int comma = 0; comma < 2; comma++)
            reads[comma] = letter_parse_number(value->bytes, value->size, comma, &numbers[comma]);
        may_be_unclear =
            (reads[0] || reads[1]) && (reads[0] != reads[1] || numbers[0] != numbers[1]);
    }
    educe_status status =
        may_be_unclear
            ? sequence_column_has_decimal_comma(job, data, column->number, &column->decimal_comma)
            : EDUCE_OK;
    column->has_unclear_numbers = status == EDUCE_BAD_INPUT;
    return column->has_unclear_numbers ? EDUCE_OK : status;
}

/* Times that cannot be read leave the data without a clock: no rule has asked for one yet. */
static educe_status load_times(educe_job *job, educe_data *data, learn_excerpt *excerpt,
                               size_t *column) {
    const int64_t *times = NULL;
    *column = SEQUENCE_NO_COLUMN;
    bool may_have_times = excerpt->unit == EDUCE_UNIT_LINE || excerpt->unit == EDUCE_UNIT_ROW;
    educe_status status = may_have_times ? sequence_times(job, data, &times, column) : EDUCE_OK;
    if (status != EDUCE_OK || !times)
        return status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
    TRY(ALLOCATE(job, excerpt->times, (size_t)excerpt->size));
    for (int32_t at = 0; at < excerpt->size; at++)
        excerpt->times[at] = times[sequence_place_of(data, excerpt->ordinals.items[at])];
    return EDUCE_OK;
}

static educe_status look_up_times(educe_job *job, learn_excerpt *excerpt, size_t *column) {
    bool has_clock;
    TRY(learn_index_clock(job, excerpt->index, &has_clock, column));
    if (!has_clock)
        return EDUCE_OK;
    TRY(ALLOCATE(job, excerpt->times, (size_t)excerpt->size));
    for (int32_t at = 0; at < excerpt->size; at++)
        TRY(learn_index_time(job, excerpt->index,
                             sequence_place_of(excerpt->data, excerpt->ordinals.items[at]),
                             &excerpt->times[at]));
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

static educe_status load_values(educe_job *job, educe_data *data, const label_set *labels,
                                learn_excerpt *excerpt) {
    AUTO(release_loader) value_loader loader = {.job = job, .excerpt = excerpt};
    AUTO_FREE vec_u64 places = {0};
    AUTO_FREE vec_u64 hidden = {0};
    size_t clock;
    TRY(excerpt->index ? look_up_times(job, excerpt, &clock)
                       : load_times(job, data, excerpt, &clock));
    TRY(VEC_APPEND(job, hidden, labels->hidden_columns.items, labels->hidden_columns.count));
    TRY(VEC_PUSH(job, hidden, clock));
    TRY(learn_list_columns(job, data, &hidden, excerpt->ignore, &loader.columns));
    TRY(add_columns(&loader));
    TRY(sequence_reader_new(job, data, NULL, &loader.reader));
    TRY(list_places(job, excerpt, &places));
    for (size_t i = 0; i < places.count; i++) {
        uint64_t ordinal = sequence_ordinal_at_place(data, places.items[i]);
        TRY(load_position(&loader, learn_excerpt_find(excerpt, ordinal), places.items[i]));
        if (i % (4096 / (excerpt->columns.count + 1) + 1) == 0)
            TRY(job_progress(job, "reading", i, places.count));
    }
    for (size_t i = 0; i < excerpt->columns.count; i++)
        TRY(find_number_style(job, data, &excerpt->columns.items[i]));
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

static educe_status look_up_record_starts(educe_job *job, learn_excerpt *excerpt) {
    uint64_t first, end = 0;
    for (int32_t at = 0; at < excerpt->size; at++) {
        bool starts = excerpt->ordinals.items[at] >= end;
        if (starts)
            TRY(learn_index_record(job, excerpt->index, excerpt->ordinals.items[at], &first, &end));
        excerpt->record_first[at] = starts ? at : excerpt->record_first[at - 1];
    }
    return EDUCE_OK;
}

static educe_status find_records(educe_job *job, educe_data *data, learn_excerpt *excerpt) {
    TRY(ALLOCATE(job, excerpt->record_first, (size_t)excerpt->size));
    TRY(ALLOCATE(job, excerpt->record_last, (size_t)excerpt->size));
    if (sequence_has_records(data))
        TRY(excerpt->index ? look_up_record_starts(job, excerpt)
                           : find_record_starts(job, data, excerpt));
    for (int32_t at = excerpt->size - 1, last = at; at >= 0; at--) {
        excerpt->record_last[at] = last;
        if (excerpt->record_first[at] == at)
            last = at - 1;
    }
    return EDUCE_OK;
}

educe_status learn_excerpt_load(educe_job *job, educe_data *data, const label_set *labels,
                                const vec_u32 *examples, learn_excerpt *excerpt) {
    if (excerpt->index)
        TRY(learn_index_check(job, excerpt->index, data));
    excerpt->data = data;
    excerpt->unit = educe_data_get_unit(data);
    TRY(learn_region_find(job, data, labels, examples, &excerpt->seen));
    TRY(learn_choose_positions(job, data, labels, examples, excerpt));
    excerpt->size = (int32_t)excerpt->ordinals.count;
    TRY(load_values(job, data, labels, excerpt));
    return find_records(job, data, excerpt);
}

int32_t learn_excerpt_find(const learn_excerpt *excerpt, uint64_t ordinal) {
    if (!excerpt->reach)
        return (int32_t)ordinal;
    const uint64_t *found = bsearch(&ordinal, excerpt->ordinals.items, excerpt->ordinals.count,
                                    sizeof ordinal, compare_u64);
    return found ? (int32_t)(found - excerpt->ordinals.items) : -1;
}

void learn_excerpt_release(learn_excerpt *excerpt) {
    for (size_t i = 0; i < excerpt->columns.count; i++) {
        learn_column *column = &excerpt->columns.items[i];
        interner_release(&column->values);
        free(column->value_at);
        free(column->hidden.items);
        free(column->hidden_ends.items);
    }
    free(excerpt->columns.items);
    free(excerpt->ordinals.items);
    free(excerpt->record_first);
    free(excerpt->record_last);
    free(excerpt->times);
    free(excerpt->seen.stretches.items);
    free(excerpt->sampled.items);
}
