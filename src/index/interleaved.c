#include "index/interleaved.h"

#include "stream/stored.h"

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
    for (size_t i = 0; i < machine->compiled.letters.count; i++) {
        const formula *letter;
        TRY(formula_prepare(&store, machine->compiled.letters.items[i], machine->shape.unit,
                            &letter));
        TRY(stream_add(&program, letter));
    }
    TRY(stream_add(&program, formula_not(&store, formula_defined(&store, term_at(0, -1)))));
    TRY(formula_check(&store));
    return stored_evaluate(job, &program, (stream_request){.map = true}, planes);
}

static educe_status plant_forest(educe_job *job, const index_machine *machine,
                                 const interleaved_letters *letters, segment *planted) {
    AUTO(monoid_release) monoid m = {0};
    TRY(machine_new_monoid(job, machine, &m));
    AUTO(multiplier_release)
    multiplier x = {.m = &m, .plane_count = (unsigned)machine->compiled.letters.count};
    size_t count = letters->count / BLOCK_SIZE;
    AUTO_FREE uint32_t *leaves = NULL;
    TRY(ALLOCATE(job, leaves, count));
    for (size_t done = 0; done < count; done += BLOCKS_AT_ONCE) {
        size_t blocks = MIN(count - done, BLOCKS_AT_ONCE);
        TRY(interleaved_load(job, letters, done * BLOCK_SIZE, blocks * BLOCK_SIZE, &x));
        TRY(multiplier_blocks(job, &x, BLOCK_SIZE, blocks, leaves + done));
    }
    planted->shape = (segment_shape){.positions = letters->count, .block_size = BLOCK_SIZE};
    return segment_finish(job, &m, leaves, count, planted);
}

educe_status interleaved_build(educe_job *job, const index_machine *machine, educe_data *data,
                               interleaved_letters *made, segment *planted) {
    AUTO(stored_release) stored_planes by_ordinal = {0};
    TRY(evaluate(job, machine, data, &by_ordinal));
    made->count = by_ordinal.count;
    made->stride = bits_words(made->count) + 1;
    size_t plane_count = machine->compiled.letters.count, plane_bytes = made->stride * 8;
    void *planes;
    TRY(spool_zeroed(job, &made->store, (plane_count + 1) * plane_bytes, &planes));
    made->planes = planes;
    made->starts = made->planes + plane_count * made->stride;
    if (made->count)
        memcpy(made->starts, stored_plane(&by_ordinal, plane_count), plane_bytes - 8);
    for (size_t letter = 0; letter < plane_count; letter++) {
        const uint64_t *plane = stored_plane(&by_ordinal, letter);
        for (size_t i = 0; (i = bits_next(plane, i, made->count)) < made->count; i++)
            bits_set(made->planes + letter * made->stride, sequence_rank_of(data, i));
    }
    if (machine->shape.records == RECORDS_INTERLEAVED)
        memset(planes, 0xff, plane_bytes);
    return plant_forest(job, machine, made, planted);
}

void interleaved_release(interleaved_letters *letters) {
    spool_release(&letters->store);
}

educe_status interleaved_load(educe_job *job, const interleaved_letters *letters, uint64_t from,
                              size_t count, multiplier *x) {
    const uint64_t *planes[MONOID_MAX_LETTERS];
    for (unsigned letter = 0; letter < x->plane_count; letter++)
        planes[letter] = letters->planes + letter * letters->stride + from / 64;
    return multiplier_load(job, x, planes, count);
}

void interleaved_record(const interleaved_letters *letters, uint64_t ordinal, uint64_t *first,
                        uint64_t *end) {
    *end = bits_next(letters->starts, ordinal + 1, letters->count);
    *first = ordinal;
    while (*first && !bits_get(letters->starts, *first))
        --*first;
}
