/* The pass that finds the terms. A term is followed from its first occurrence or not at all, so
 * whatever the index holds of it is complete. */
#include "rule/learn/index/index.h"

#include "base/bits.h"
#include "base/map.h"
#include "rule/learn/index/words.h"
#include "rule/sequence/reader.h"
#include "rule/sequence/values.h"

enum {
    MOST_TERMS = 1 << 20,
    MOST_VALUES = 1024, /* of one column; more are identifiers or measurements */
    MOST_DIGITS = 2,    /* of a word, which leaves out most identifiers */
    LONGEST_WORD = 64,
    STRETCH = 1 << 16 /* positions between reports of progress */
};

typedef struct {
    size_t number; /* in the data; SEQUENCE_NO_COLUMN for the whole position */
    uint64_t key;
    vec_u64 values; /* their keys */
    bool overflowed;
} term_column;

struct learn_index_builder {
    educe_data *data;
    sequence_reader *reader;
    VEC(term_column) columns;
    map64 numbers; /* by key */
    vec_u64 keys;
    vec_u32 found; /* at the position in hand */
    vec_u8 mended;
    postings_writer writer;

    learn_index_shape shape;
    VEC(index_term) terms;
    vec_u32 by_key;
    VEC(alphabet_entry) alphabets;
    spool records;
};

void learn_index_builder_free(learn_index_builder *b) {
    if (!b)
        return;
    sequence_reader_release(&b->reader);
    for (size_t i = 0; i < b->columns.count; i++)
        free(b->columns.items[i].values.items);
    free(b->columns.items);
    map_release(&b->numbers);
    free(b->keys.items);
    free(b->found.items);
    free(b->mended.items);
    postings_writer_release(&b->writer);
    free(b->terms.items);
    free(b->by_key.items);
    free(b->alphabets.items);
    spool_release(&b->records);
    free(b);
}

static educe_status list_columns(educe_job *job, learn_index_builder *b) {
    TRY(educe_data_find_fields(job, b->data));
    if (educe_data_get_unit(b->data) != EDUCE_UNIT_ROW &&
        educe_data_get_format(b->data) != EDUCE_DATA_JSONL)
        TRY(VEC_PUSH(job, b->columns, (term_column){.number = SEQUENCE_NO_COLUMN}));
    AUTO(map_release) map64 named = {0};
    for (size_t i = 0; i < educe_data_column_count(b->data); i++) {
        term_column column = {i, .key = term_column_key(sequence_column_path(b->data, i))};
        if (map_get(&named, column.key) == MAP_NONE)
            TRY(VEC_PUSH(job, b->columns, column));
        TRY(map_put(job, &named, column.key, 0));
    }
    return EDUCE_OK;
}

/* `*number` is MAP_NONE if the term is not followed. */
static educe_status see_term(educe_job *job, learn_index_builder *b, uint64_t key, bool may_be_new,
                             uint32_t *number) {
    *number = map_get(&b->numbers, key);
    if (*number == MAP_NONE && may_be_new && b->keys.count < MOST_TERMS) {
        *number = (uint32_t)b->keys.count;
        TRY(map_put(job, &b->numbers, key, *number));
        TRY(VEC_PUSH(job, b->keys, key));
    }
    return *number == MAP_NONE ? EDUCE_OK : VEC_PUSH(job, b->found, *number);
}

static educe_status see_value(educe_job *job, learn_index_builder *b, term_column *column,
                              sequence_text value) {
    size_t known = b->keys.count;
    uint32_t number;
    uint64_t key = term_key(column->key, false, value);
    TRY(see_term(job, b, key, !column->overflowed && column->values.count < MOST_VALUES, &number));
    column->overflowed |= number == MAP_NONE;
    return b->keys.count > known ? VEC_PUSH(job, column->values, key) : EDUCE_OK;
}

/* Words are runs of word characters, as the learner's tests see them. */
static educe_status see_words(educe_job *job, learn_index_builder *b, const term_column *column,
                              sequence_text text) {
    size_t start = 0, digits = 0;
    for (size_t at = 0, size; at <= text.size; at += size) {
        uint32_t code = at < text.size ? (uint8_t)text.bytes[at] : ' ', number;
        size = code < 0x80 ? 1 : seq_decode(text.bytes + at, text.size - at, &code);
        bool is_digit = code - '0' < 10;
        digits += is_digit;
        if (is_digit || learn_is_ascii_letter(code) || code == '_' ||
            (code >= 0x80 && learn_is_word_character(code)))
            continue;
        sequence_text word = {text.bytes + start, at - start};
        if (word.size > digits && digits <= MOST_DIGITS && word.size <= LONGEST_WORD)
            TRY(see_term(job, b, term_key(column->key, true, word), true, &number));
        start = at + size;
        digits = 0;
    }
    return EDUCE_OK;
}

static educe_status find_terms(educe_job *job, learn_index_builder *b, uint64_t place) {
    educe_unit unit = educe_data_get_unit(b->data);
    sequence_item item;
    b->found.count = 0;
    TRY(sequence_read(job, b->reader, place, &item));
    for (term_column *column = b->columns.items; column < b->columns.items + b->columns.count;
         column++) {
        sequence_text text = item.text;
        if (column->number != SEQUENCE_NO_COLUMN)
            TRY(sequence_read_cell(job, b->reader, column->number, &text));
        else if (!learn_unit_is_letter(unit))
            TRY(sequence_read_plain(job, b->reader, &text));
        if (unit != EDUCE_UNIT_BYTE && unit != EDUCE_UNIT_BASE)
            TRY(seq_mend(job, &text, &b->mended));
        TRY(see_value(job, b, column, text));
        if (!learn_unit_is_letter(unit))
            TRY(see_words(job, b, column, text));
    }
    return place % STRETCH ? EDUCE_OK : job_progress(job, "indexing", place, b->shape.positions);
}

static educe_status post(educe_job *job, learn_index_builder *b, const uint32_t *terms,
                         size_t count, uint64_t ordinal) {
    for (size_t i = 0; i < count; i++)
        TRY(postings_add(job, &b->writer, terms[i], ordinal));
    return EDUCE_OK;
}

static educe_status read_in_order(educe_job *job, learn_index_builder *b) {
    for (uint64_t place = 0; place < b->shape.positions; place++) {
        TRY(find_terms(job, b, place));
        TRY(post(job, b, b->found.items, b->found.count, place));
    }
    return EDUCE_OK;
}

/* Each byte or base is one byte, so they can be read in bulk. */
static educe_status read_bytes(educe_job *job, learn_index_builder *b) {
    AUTO_FREE text_buffer letters = {0};
    uint32_t numbers[256] = {0}; /* plus 1 */
    for (uint64_t first = 0; first < b->shape.positions; first += STRETCH) {
        letters.size = 0;
        TRY(job_progress(job, "indexing", first, b->shape.positions));
        TRY(sequence_read_letters(job, b->reader, first, MIN(STRETCH, b->shape.positions - first),
                                  &letters));
        for (size_t i = 0; i < letters.size; i++) {
            uint32_t *number = &numbers[(uint8_t)letters.bytes[i]];
            if (!*number) {
                b->found.count = 0;
                TRY(see_value(job, b, b->columns.items, (sequence_text){letters.bytes + i, 1}));
                *number = b->found.items[0] + 1;
            }
            TRY(postings_add(job, &b->writer, *number - 1, first + i));
        }
    }
    return EDUCE_OK;
}

/* The file is read in its own order, and the terms wait until their ordinals come up. */
static educe_status read_rearranged(educe_job *job, learn_index_builder *b) {
    AUTO(spool_release) spool terms = {0}, starts = {0};
    for (uint64_t place = 0;; place++) {
        TRY(spool_append(job, &starts, &(uint64_t){terms.size / sizeof(uint32_t)},
                         sizeof(uint64_t)));
        if (place == b->shape.positions)
            break;
        TRY(find_terms(job, b, place));
        TRY(spool_append(job, &terms, b->found.items, b->found.count * sizeof(uint32_t)));
    }
    void *all_terms, *all_starts;
    TRY(spool_view(job, &terms, &all_terms));
    TRY(spool_view(job, &starts, &all_starts));
    for (uint64_t ordinal = 0; ordinal < b->shape.positions && terms.size; ordinal++) {
        const uint64_t *start = (uint64_t *)all_starts + sequence_place_of(b->data, ordinal);
        TRY(post(job, b, (uint32_t *)all_terms + start[0], start[1] - start[0], ordinal));
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

static educe_status list_records(educe_job *job, learn_index_builder *b, region *section) {
    AUTO(sequence_tests_release) sequence_tests *none = NULL;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    if (!sequence_has_records(b->data))
        return EDUCE_OK;
    TRY(sequence_tests_new(job, b->data, NULL, 0, &none));
    TRY(sequence_reader_new(job, b->data, none, &reader));
    for (uint64_t first = 0; first < b->shape.positions; first += STRETCH) {
        size_t count = (size_t)MIN(STRETCH, b->shape.positions - first);
        sequence_span span;
        TRY(job_progress(job, "finding the records", first, b->shape.positions));
        TRY(sequence_read_planes(job, reader, first, count, 0, 0, &span));
        for (size_t at = 0; (at = bits_next(span.starts, at, count)) < count; at++)
            TRY(spool_append(job, &b->records, &(uint64_t){first + at}, sizeof(uint64_t)));
    }
    void *starts;
    TRY(spool_view(job, &b->records, &starts));
    *section = region_of(starts, b->records.size);
    return EDUCE_OK;
}

/* Times that cannot be read leave the data without a clock. */
static educe_status list_times(educe_job *job, educe_data *data, region *sections) {
    educe_unit unit = educe_data_get_unit(data);
    const int64_t *times = NULL;
    size_t column;
    if (unit != EDUCE_UNIT_LINE && unit != EDUCE_UNIT_ROW)
        return EDUCE_OK;
    educe_status status = sequence_times(job, data, &times, &column);
    if (status != EDUCE_OK || !times)
        return status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
    const char *path = column == SEQUENCE_NO_COLUMN ? "" : sequence_column_path(data, column);
    sections[LEARN_INDEX_TIMES] = region_of(times, sequence_count(data) * sizeof *times);
    sections[LEARN_INDEX_CLOCK] = region_of(path, strlen(path));
    return EDUCE_OK;
}

/* Terms that occur once are mostly noise. */
static int by_rarity(const void *a, const void *b) {
    const index_term *first = a, *second = b;
    int order = COMPARE(first->list.count - 2, second->list.count - 2);
    return order ? order : COMPARE(first->list.first_entry, second->list.first_entry);
}

static int by_key(const void *a, const void *b, void *terms) {
    const index_term *all = terms;
    return COMPARE(all[*(const uint32_t *)a].key, all[*(const uint32_t *)b].key);
}

static educe_status list_terms(educe_job *job, learn_index_builder *b, region *sections) {
    for (uint32_t i = 0; i < b->keys.count; i++) {
        TRY(VEC_PUSH(job, b->terms, (index_term){b->keys.items[i], b->writer.terms.items[i].list}));
        TRY(VEC_PUSH(job, b->by_key, i));
    }
    VEC_SORT(b->terms, by_rarity);
    if (b->terms.count)
        qsort_r(b->by_key.items, b->by_key.count, sizeof(uint32_t), by_key, b->terms.items);
    for (const term_column *column = b->columns.items; column < b->columns.items + b->columns.count;
         column++)
        for (size_t i = 0; i < column->values.count && !column->overflowed; i++)
            TRY(VEC_PUSH(job, b->alphabets,
                         (alphabet_entry){column->key, column->values.items[i]}));
    sections[LEARN_INDEX_TERMS] = region_of(b->terms.items, b->terms.count * sizeof(index_term));
    sections[LEARN_INDEX_BY_KEY] = region_of(b->by_key.items, b->by_key.count * sizeof(uint32_t));
    sections[LEARN_INDEX_ALPHABETS] =
        region_of(b->alphabets.items, b->alphabets.count * sizeof(alphabet_entry));
    return EDUCE_OK;
}

educe_status learn_index_build(educe_job *job, educe_learn_index *index) {
    TRY(ALLOCATE(job, index->builder, 1));
    learn_index_builder *b = index->builder;
    region *sections = index->sections;
    b->data = index->data;
    TRY(sequence_prepare(job, b->data));
    TRY(list_columns(job, b));
    TRY(list_times(job, b->data, sections));
    memcpy(b->shape.magic, INDEX_FOR_LEARNING, sizeof b->shape.magic);
    b->shape.positions = sequence_count(b->data);
    sections[LEARN_INDEX_SHAPE] = region_of(&b->shape, sizeof b->shape);
    TRY(list_records(job, b, &sections[LEARN_INDEX_RECORDS]));

    educe_unit unit = educe_data_get_unit(b->data);
    TRY(sequence_reader_new(job, b->data, NULL, &b->reader));
    TRY(sequence_is_rearranged(b->data)                      ? read_rearranged(job, b)
        : unit == EDUCE_UNIT_BYTE || unit == EDUCE_UNIT_BASE ? read_bytes(job, b)
                                                             : read_in_order(job, b));
    sequence_reader_release(&b->reader);
    postings all;
    TRY(postings_finish(job, &b->writer, &all));
    sections[LEARN_INDEX_ENTRIES] = all.entries;
    sections[LEARN_INDEX_OFFSETS] = all.offsets;
    return list_terms(job, b, sections);
}
