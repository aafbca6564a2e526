#include "rule/sequence/planes/buffer.h"

#include "rule/sequence/kernels/bit_ranges.h"
#include "rule/sequence/planes/tests.h"

educe_status seq_buffer_reserve(educe_job *job, seq_buffer *buffer, size_t tests, size_t bits) {
    size_t needed = bits_words(bits) + 1 + 2 * SEQUENCE_PADDING_WORDS, planes = tests + 2;
    if (needed <= buffer->stride)
        return EDUCE_OK;
    /* An odd number of cache lines, so that the planes do not compete for the same cache sets. */
    size_t stride = ((needed + needed / 4 + 7) / 8 | 1) * 8;
    uint64_t *words;
    TRY(memory_allocate_aligned(job, &words, planes * stride * sizeof *words));
    memset(words, 0, planes * stride * sizeof *words);
    for (size_t p = 0; p < planes && buffer->words; p++)
        memcpy(words + p * stride, buffer->words + p * buffer->stride,
               buffer->stride * sizeof *words);
    free(buffer->words);
    buffer->words = words;
    buffer->stride = stride;
    return EDUCE_OK;
}

/* The bit of an ordinal, held within [low, high]. */
static size_t bit_within(const seq_buffer *buffer, uint64_t ordinal, size_t low, size_t high) {
    int64_t bit = (int64_t)MIN(ordinal, INT64_MAX / 2) - buffer->base;
    return bit < (int64_t)low ? low : MIN((size_t)bit, high);
}

static void fill_rank_test(const seq_buffer *buffer, const letter_test *test, uint64_t *plane,
                           size_t low, size_t high, const educe_data *ranked) {
    seq_bits_fill(plane, low, high, false);
    if (!ranked) {
        bool below = test->kind == LETTER_RANK_BELOW;
        seq_bits_fill(plane, below ? low : bit_within(buffer, test->rank, low, high),
                      bit_within(buffer, test->rank + !below, low, high), true);
        return;
    }
    for (size_t bit = low; bit < high; bit++) {
        uint64_t rank = sequence_rank_of(ranked, (uint64_t)buffer->base + bit);
        bool holds = test->kind == LETTER_RANK_BELOW ? rank < test->rank : rank == test->rank;
        plane[bit / 64] |= (uint64_t)holds << (bit % 64);
    }
}

void seq_buffer_finish(const seq_buffer *buffer, const sequence_tests *tests, size_t bits,
                       uint64_t end, bool by_rank) {
    size_t low = bit_within(buffer, 0, 0, bits), high = bit_within(buffer, end, low, bits);
    uint64_t *starts = seq_buffer_plane(buffer, tests->count);
    seq_bits_fill(seq_buffer_plane(buffer, tests->count + 1), low, high, true);
    if (buffer->base <= 0 && low < high)
        bits_set(starts, low);
    const educe_data *ranked = by_rank && tests->data->group.text ? tests->data : NULL;
    for (size_t t = 0; t < tests->count; t++) {
        const letter_test *test = &tests->checkers[t].test;
        uint64_t *plane = seq_buffer_plane(buffer, t);
        if (test->kind == LETTER_RECORD_START)
            memcpy(plane, starts, bits_words(bits) * sizeof *plane);
        else if (!seq_test_reads_text(test))
            fill_rank_test(buffer, test, plane, low, high, ranked);
    }
    for (size_t p = 0; p < tests->count + 2; p++) {
        seq_bits_fill(seq_buffer_plane(buffer, p), 0, low, false);
        seq_bits_fill(seq_buffer_plane(buffer, p), high, bits_words(bits) * 64, false);
    }
}

sequence_span seq_buffer_span(const seq_buffer *buffer, size_t tests, uint64_t first,
                              size_t count) {
    size_t word = (size_t)((int64_t)first - buffer->base) / 64;
    return (sequence_span){.first = first,
                           .count = count,
                           .planes = seq_buffer_plane(buffer, 0) + word,
                           .stride = buffer->stride,
                           .starts = seq_buffer_plane(buffer, tests) + word,
                           .exists = seq_buffer_plane(buffer, tests + 1) + word};
}

void seq_buffer_release(seq_buffer *buffer) {
    free(buffer->words);
    *buffer = (seq_buffer){0};
}
