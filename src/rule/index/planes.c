#include "rule/index/planes.h"

#include "rule/stream/stored.h"

enum {
    BLOCK_SIZE = 256,
    BLOCKS_AT_ONCE = 256
};

/* The planes of the letters by ordinal, and then that of the record starts. */
static educe_status evaluate(educe_job *job, const index_machine *machine, educe_data *data,
                             stored_planes *planes) {
    AUTO(formula_store_release) formula_store store = {.job = job};
    AUTO(stream_program_release) stream_program program = {0};
    stream_program_init(&program, &store, data, 0);
    for (size_t i = 0; i < machine_letters(machine)->count; i++) {
        const formula *letter;
        TRY(formula_prepare(&store, machine_letters(machine)->items[i], machine->shape.unit,
                            &letter));
        TRY(stream_add(&program, letter));
    }
    TRY(stream_add(&program, formula_not(&store, formula_defined(&store, term_at(0, -1)))));
    TRY(formula_check(&store));
    return stored_evaluate(job, &program, (stream_request){.map = true}, planes);
}

static size_t plane_bytes(uint64_t positions) {
    return (bits_words(positions) + 1) * sizeof(uint64_t);
}

static educe_status plant_forest(educe_job *job, const index_machine *machine,
                                 letter_planes *planes) {
    AUTO(monoid_release) monoid m = {0};
    TRY(machine_new_monoid(job, machine, &m));
    AUTO(multiplier_release) multiplier x = {.m = &m, .plane_count = (unsigned)planes->plane_count};
    segment_shape *shape = &planes->forest.shape;
    shape->block_size = BLOCK_SIZE;
    size_t count = machine_traits(machine)->has_monoid ? shape->positions / BLOCK_SIZE : 0;
    AUTO_FREE uint32_t *leaves = NULL;
    TRY(ALLOCATE(job, leaves, count));
    for (size_t done = 0; done < count; done += BLOCKS_AT_ONCE) {
        size_t blocks = MIN(count - done, BLOCKS_AT_ONCE);
        TRY(job_progress(job, "indexing", done, count));
        TRY(planes_read(job, planes, done * BLOCK_SIZE, blocks * BLOCK_SIZE, &x));
        TRY(multiplier_blocks(job, &x, BLOCK_SIZE, blocks, leaves + done));
    }
    return segment_finish(job, &m, leaves, count, &planes->forest);
}

static educe_status copy_by_rank(educe_job *job, const educe_data *data, const uint64_t *plane,
                                 uint64_t count, uint64_t *copy) {
    for (uint64_t i = 0, done = 0; (i = bits_next(plane, i, count)) < count; i++) {
        bits_set(copy, sequence_rank_of(data, i));
        if (++done % (1 << 20) == 0)
            TRY(job_check(job));
    }
    return EDUCE_OK;
}

educe_status planes_build(educe_job *job, const index_machine *machine, educe_data *data,
                          letter_planes *made) {
    AUTO(stored_release) stored_planes by_ordinal = {0};
    TRY(evaluate(job, machine, data, &by_ordinal));
    uint64_t count = made->forest.shape.positions = by_ordinal.count;
    made->plane_count = machine_letters(machine)->count;
    size_t size = plane_bytes(count);
    void *words;
    TRY(spool_zeroed(job, &made->store, (made->plane_count + 1) * size, &words));
    made->words = region_of(words, made->store.size);
    for (size_t i = 0; i <= made->plane_count && count; i++) {
        uint64_t *copy = (uint64_t *)words + i * size / sizeof(uint64_t);
        if (i < made->plane_count && machine_traits(machine)->by_rank)
            TRY(copy_by_rank(job, data, stored_plane(&by_ordinal, i), count, copy));
        else
            memcpy(copy, stored_plane(&by_ordinal, i), size - sizeof(uint64_t));
    }
    if (machine_traits(machine)->foreign_letter)
        memset(words, 0xff, size);
    return plant_forest(job, machine, made);
}

educe_status planes_load(educe_job *job, const index_machine *machine, const region *words,
                         const region *forest_sections, letter_planes *loaded) {
    TRY(segment_load(job, forest_sections, &loaded->forest));
    loaded->words = *words;
    loaded->plane_count = machine_letters(machine)->count;
    const segment_shape *shape = &loaded->forest.shape;
    bool sound = shape->positions / 8 <= words->size &&
                 words->size == (loaded->plane_count + 1) * plane_bytes(shape->positions);
    return sound ? EDUCE_OK : region_fail(job, words);
}

void planes_release(letter_planes *planes) {
    segment_release(&planes->forest);
    spool_release(&planes->store);
}

educe_status planes_read(educe_job *job, const letter_planes *planes, uint64_t from, size_t count,
                         multiplier *x) {
    const uint64_t *words[MONOID_MAX_LETTERS];
    size_t size = plane_bytes(planes->forest.shape.positions);
    for (unsigned letter = 0; letter < x->plane_count; letter++)
        TRY(region_get(job, &planes->words, letter * size + from / 8,
                       bits_words(count) * sizeof(uint64_t), &words[letter]));
    return multiplier_load(job, x, words, count);
}

educe_status planes_test(educe_job *job, const letter_planes *planes, size_t letter,
                         uint64_t position, bool *holds) {
    const uint8_t *byte;
    size_t size = plane_bytes(planes->forest.shape.positions);
    TRY(region_get(job, &planes->words, letter * size + position / 8, 1, &byte));
    *holds = *byte >> position % 8 & 1;
    return EDUCE_OK;
}

educe_status planes_record_starts(educe_job *job, const letter_planes *planes,
                                  const uint64_t **starts) {
    size_t size = plane_bytes(planes->forest.shape.positions);
    return region_get(job, &planes->words, planes->plane_count * size, size, starts);
}
