#include "index/interleaved.h"

enum {
    BLOCK_SIZE = 256,
    BLOCKS_AT_ONCE = 256
};

typedef struct {
    const letter_program *program;
    const educe_data *data;
    interleaved_letters *made;
    window_scratch scratch;
} scatter;

static void scatter_release(scatter *s) {
    window_scratch_release(&s->scratch);
}

static educe_status scatter_span(educe_job *job, void *context, unsigned worker,
                                 const sequence_span *span) {
    (void)worker;
    scatter *s = context;
    interleaved_letters *made = s->made;
    if (span->first + span->count > made->count)
        return job_fail(job, EDUCE_IO_ERROR, "the data grew while being read");
    TRY(window_run(job, &s->program->windows, span, &s->scratch));
    memcpy(made->starts + span->first / 64, span->starts, bits_words(span->count) * 8);
    for (size_t letter = 1; letter < s->scratch.planes.count; letter++) {
        const uint64_t *plane = s->scratch.planes.items[letter];
        for (size_t i = 0; (i = bits_next(plane, i, span->count)) < span->count; i++)
            bits_set(made->planes + letter * made->stride,
                     sequence_rank_of(s->data, span->first + i));
    }
    return EDUCE_OK;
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

educe_status interleaved_build(educe_job *job, const index_machine *machine,
                               const letter_program *letters, educe_data *data,
                               interleaved_letters *made, segment *planted) {
    TRY(sequence_prepare(job, data));
    made->count = sequence_count(data);
    made->stride = bits_words(made->count) + 1;
    size_t plane_count = machine->compiled.letters.count, plane_bytes = made->stride * 8;
    void *planes;
    TRY(spool_zeroed(job, &made->store, (plane_count + 1) * plane_bytes, &planes));
    made->planes = memset(planes, 0xff, plane_bytes);
    made->starts = made->planes + plane_count * made->stride;

    AUTO(scatter_release) scatter s = {.program = letters, .data = data, .made = made};
    sequence_scan_request request = letters_scan(letters, 64);
    request.commit = scatter_span;
    request.context = &s;
    TRY(sequence_scan(job, data, &request, NULL));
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
