/* A literal, ready to be searched for: a sieve finds likely starts, which are then compared. */
#ifndef SEQUENCE_SEARCH_NEEDLE_H
#define SEQUENCE_SEARCH_NEEDLE_H

#include "rule/sequence/input/source.h"
#include "rule/sequence/kernels/kernels.h"
#include "rule/sequence/letters/characters.h"

enum {
    SEQ_CASE_BIT = 0x20
};

typedef struct {
    sequence_text text; /* borrowed; in lower case if `caseless` */
    bool caseless;
    uint32_t test;
    uint64_t head, fold, mask; /* compare its first eight bytes at once */
    seq_sieve sieve;           /* once it is tuned */
} seq_needle;

seq_needle seq_needle_of(sequence_text text, bool caseless, uint32_t test);

static inline bool seq_needle_head_at(const seq_needle *needle, const uint8_t *bytes) {
    return ((seq_load_eight(bytes) | needle->fold) & needle->mask) == needle->head;
}

static inline bool seq_needle_at(const seq_needle *needle, const uint8_t *bytes) {
    if (!seq_needle_head_at(needle, bytes))
        return false;
    if (needle->text.size > 8 && !needle->caseless)
        return memcmp(bytes + 8, needle->text.bytes + 8, needle->text.size - 8) == 0;
    for (size_t i = 8; i < needle->text.size; i++)
        if (seq_lower(bytes[i]) != (uint8_t)needle->text.bytes[i])
            return false;
    return true;
}

/* The start of the data, read when it is first needed. */
typedef struct {
    seq_source *source;
    uint8_t *bytes;
    size_t size;
} seq_sample;

/* Chooses the bytes for the sieve that let least of the sample through. */
MUST_USE educe_status seq_needle_tune(educe_job *job, seq_needle *needle, seq_sample *sample);
MUST_USE educe_status seq_sample_text(educe_job *job, seq_sample *sample, sequence_text *text);
void seq_sample_release(seq_sample *sample);

#endif
