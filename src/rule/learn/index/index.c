#include "rule/learn/index/index.h"

#include "base/hash.h"
#include "rule/learn/index/words.h"
#include "rule/sequence/map.h"
#include "rule/sequence/values.h"

enum {
    FIRST_WITH_PRESENT_TIMES = 3 /* format of the file */
};

uint64_t term_column_key(const char *path) {
    return path ? hash_bytes(path, strlen(path)) : 0;
}

uint64_t term_key(uint64_t column, bool is_word, sequence_text text) {
    return hash_bytes(text.bytes, text.size) + hash_u64(column + is_word);
}

void educe_learn_index_free(educe_learn_index *index) {
    if (!index)
        return;
    if (index->file.mapping)
        sequence_map_detach(index->data);
    index_file_close(&index->file);
    learn_index_builder_free(index->builder);
    free(index);
}

static void index_release(educe_learn_index **index) {
    educe_learn_index_free(*index);
}

typedef VEC(spool) spool_list;

static void spool_list_release(spool_list *maps) {
    for (size_t i = 0; i < maps->count; i++)
        spool_release(&maps->items[i]);
    free(maps->items);
}

/* What the data finds out by passes of its own is kept in its maps. */
static educe_status survey(educe_job *job, educe_data *data) {
    TRY(educe_data_find_fields(job, data));
    for (size_t column = 0; column < educe_data_column_count(data); column++) {
        educe_status status = sequence_column_has_decimal_comma(job, data, column, &(bool){false});
        TRY(status == EDUCE_BAD_INPUT ? EDUCE_OK : status);
    }
    return EDUCE_OK;
}

educe_status educe_learn_index_write(educe_job *job, educe_data *data, const char *path,
                                     educe_learn_index_summary *summary) {
    TRY(index_file_check_replaceable(job, path));
    AUTO(spool_list_release) spool_list maps = {0};
    TRY(VEC_RESIZE(job, maps, sequence_part_count(data)));
    TRY(survey(job, data));
    for (size_t part = 0; part < maps.count; part++)
        TRY(sequence_map_write(job, data, part, &maps.items[part]));
    AUTO(index_release) educe_learn_index *index = NULL;
    TRY(ALLOCATE(job, index, 1));
    index->data = data;
    TRY(learn_index_build(job, index));
    AUTO_FREE VEC(region) sections = {0};
    TRY(VEC_APPEND(job, sections, index->sections, LEARN_INDEX_SECTIONS));
    for (size_t part = 0; part < maps.count; part++) {
        void *bytes;
        TRY(spool_view(job, &maps.items[part], &bytes));
        TRY(VEC_PUSH(job, sections, region_of(bytes, maps.items[part].size)));
    }
    educe_learn_index_summary made = {.positions = sequence_count(data),
                                      .terms = learn_index_term_count(index)};
    TRY(index_file_write(job, path, index_file_mode(data), sections.items, sections.count,
                         &made.bytes));
    if (summary)
        *summary = made;
    return EDUCE_OK;
}

static educe_status attach_maps(educe_job *job, educe_learn_index *index, bool *grown) {
    const index_file *file = &index->file;
    size_t parts = sequence_part_count(index->data);
    if (file->sections.count != LEARN_INDEX_SECTIONS + parts)
        return job_fail_at(job, EDUCE_STALE, file->path, 0, 0,
                           "the index was built for other files or options; build it again");
    for (size_t part = 0; part < parts; part++) {
        sequence_map_verdict verdict;
        TRY(sequence_map_attach(job, index->data, part,
                                &file->sections.items[LEARN_INDEX_SECTIONS + part], &verdict));
        if (verdict.state == SEQUENCE_MAP_STALE)
            return job_fail_at(job, EDUCE_STALE, file->path, 0, 0,
                               "the index is stale for %s: %s; build it again",
                               educe_data_file_name(index->data, part), verdict.reason);
        *grown |= verdict.state == SEQUENCE_MAP_GROWN;
    }
    return EDUCE_OK;
}

educe_status educe_learn_index_open(educe_job *job, educe_data *data, const char *path,
                                    educe_learn_index **out) {
    AUTO(index_release) educe_learn_index *index = NULL;
    TRY(ALLOCATE(job, index, 1));
    index->data = data;
    TRY(index_file_open(job, path, &index->file));
    bool for_learning, grown = false;
    TRY(index_file_is_for_learning(job, &index->file, &for_learning));
    if (!for_learning)
        return job_fail_at(job, EDUCE_STALE, path, 0, 0,
                           "this index belongs to a rule; `educe rule index --for-learn` makes one "
                           "for learning");
    TRY(attach_maps(job, index, &grown));
    bool is_dated = index->file.version < FIRST_WITH_PRESENT_TIMES &&
                    !learn_unit_is_letter(educe_data_get_unit(data));
    if (grown || is_dated) {
        job_notice(job,
                   grown ? "the data has grown since %s was built, so it is indexed in memory"
                         : "%s is from an earlier educe, which read times differently, so the data "
                           "is indexed in memory",
                   path);
        sequence_map_detach(data);
        TRY(learn_index_build(job, index));
    } else {
        memcpy(index->sections, index->file.sections.items, sizeof index->sections);
    }
    const learn_index_shape *shape;
    TRY(region_get(job, &index->sections[LEARN_INDEX_SHAPE], 0, sizeof *shape, &shape));
    TRY(sequence_prepare(job, data));
    if (shape->positions != sequence_count(data))
        return region_fail(job, index->sections);
    *out = TAKE(index);
    return EDUCE_OK;
}

educe_status learn_index_check(educe_job *job, const educe_learn_index *index,
                               const educe_data *data) {
    if (index->data == data)
        return EDUCE_OK;
    return job_fail(job, EDUCE_BAD_INPUT, "the index was opened for other data");
}

educe_status learn_index_term(educe_job *job, const educe_learn_index *index, uint64_t number,
                              const index_term **term) {
    return region_get(job, &index->sections[LEARN_INDEX_TERMS], number * sizeof **term,
                      sizeof **term, term);
}

educe_status learn_index_find(educe_job *job, const educe_learn_index *index, uint64_t key,
                              const index_term **term) {
    for (uint64_t low = 0, high = learn_index_term_count(index); low < high;) {
        uint64_t middle = low + (high - low) / 2;
        const uint32_t *number;
        TRY(region_get(job, &index->sections[LEARN_INDEX_BY_KEY], middle * sizeof *number,
                       sizeof *number, &number));
        TRY(learn_index_term(job, index, *number, term));
        if ((*term)->key == key)
            return EDUCE_OK;
        if ((*term)->key < key)
            low = middle + 1;
        else
            high = middle;
    }
    *term = NULL;
    return EDUCE_OK;
}

educe_status learn_index_alphabet(educe_job *job, const educe_learn_index *index, const char *path,
                                  term_list *values) {
    const region *section = &index->sections[LEARN_INDEX_ALPHABETS];
    const alphabet_entry *entries;
    TRY(region_get(job, section, 0, section->size, &entries));
    uint64_t column = term_column_key(path);
    for (size_t i = 0; i < section->size / sizeof *entries; i++) {
        const index_term *term;
        if (entries[i].column != column)
            continue;
        TRY(learn_index_find(job, index, entries[i].term, &term));
        TRY(term ? VEC_PUSH(job, *values, term) : region_fail(job, section));
    }
    return EDUCE_OK;
}

educe_status learn_index_record(educe_job *job, const educe_learn_index *index, uint64_t ordinal,
                                uint64_t *first, uint64_t *end) {
    const region *records = &index->sections[LEARN_INDEX_RECORDS];
    *first = 0;
    *end = sequence_count(index->data);
    for (uint64_t low = 0, high = records->size / sizeof(uint64_t); low < high;) {
        uint64_t middle = low + (high - low) / 2;
        const uint64_t *start;
        TRY(region_get(job, records, middle * sizeof *start, sizeof *start, &start));
        if (*start <= ordinal) {
            *first = *start;
            low = middle + 1;
        } else {
            *end = MIN(*start, *end);
            high = middle;
        }
    }
    return EDUCE_OK;
}

educe_status learn_index_clock(educe_job *job, const educe_learn_index *index, bool *exists,
                               size_t *column) {
    const region *section = &index->sections[LEARN_INDEX_CLOCK];
    *exists = index->sections[LEARN_INDEX_TIMES].size > 0;
    *column = SEQUENCE_NO_COLUMN;
    if (!section->size)
        return EDUCE_OK;
    const char *stored;
    AUTO_FREE char *path = NULL;
    TRY(region_get(job, section, 0, section->size, &stored));
    TRY(DUPLICATE(job, path, stored, section->size));
    return sequence_find_column(job, index->data, path, column);
}

educe_status learn_index_time(educe_job *job, const educe_learn_index *index, uint64_t place,
                              int64_t *time) {
    const int64_t *stored;
    TRY(region_get(job, &index->sections[LEARN_INDEX_TIMES], place * sizeof *stored, sizeof *stored,
                   &stored));
    *time = *stored;
    return EDUCE_OK;
}
