/* The memory behind spans: a plane for each test, then one of record starts and one of the
 * positions that exist. {0} is empty. */
#ifndef SEQUENCE_PLANES_BUFFER_H
#define SEQUENCE_PLANES_BUFFER_H

#include "rule/sequence/scan.h"

typedef struct {
    uint64_t *words;
    size_t stride;
    int64_t base; /* the ordinal of bit 0; margins reach below zero */
} seq_buffer;

static inline uint64_t *seq_buffer_plane(const seq_buffer *buffer, size_t plane) {
    return buffer->words + plane * buffer->stride + SEQUENCE_PADDING_WORDS;
}

/* A margin before a span, rounded so that the span's first word is aligned. */
static inline size_t seq_lead_bits(size_t before) {
    return (before + 511) / 512 * 512;
}

/* Makes room for `bits` in each plane, keeping what is there. */
MUST_USE educe_status seq_buffer_reserve(educe_job *job, seq_buffer *buffer, size_t tests,
                                         size_t bits);

/* Completes the first `bits`, of which the text's tests and the record starts are in place for the
 * ordinals below `end`. `by_rank`: ordinals are those of rearranged data. */
void seq_buffer_finish(const seq_buffer *buffer, const sequence_tests *tests, size_t bits,
                       uint64_t end, bool by_rank);

sequence_span seq_buffer_span(const seq_buffer *buffer, size_t tests, uint64_t first, size_t count);

/* For AUTO. */
void seq_buffer_release(seq_buffer *buffer);

#endif
