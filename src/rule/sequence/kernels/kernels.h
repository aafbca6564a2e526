/* The inner loops, in a portable, an AVX2 and an AVX-512 version. A mask has a bit for each byte.
 * Kernels work on whole words of 64 bytes, so text is followed by SEQ_SLACK readable bytes. */
#ifndef SEQUENCE_KERNELS_KERNELS_H
#define SEQUENCE_KERNELS_KERNELS_H

#include "base/bits.h"
#include "base/cpu.h"

enum {
    SEQ_SLACK = 128,
    SEQ_LIST_SLACK = 64,
    SEQ_PROBES = 3
};

/* The bytes b with (b | ignored) == value. Ignoring 0x20 folds the case of a letter. */
typedef struct {
    uint8_t value, ignored;
} seq_probe;

/* Any set of bytes, laid out for shuffles: bit (b / 16) % 8 of rows[b / 128][b % 16]. {0} is
 * empty. */
typedef struct {
    uint8_t rows[2][16];
} seq_byte_set;

static inline void seq_byte_set_add(seq_byte_set *set, uint8_t byte) {
    set->rows[byte / 128][byte % 16] |= (uint8_t)(1 << (byte / 16 % 8));
}

static inline bool seq_byte_set_has(const seq_byte_set *set, uint8_t byte) {
    return set->rows[byte / 128][byte % 16] >> (byte / 16 % 8) & 1;
}

/* Two or three bytes of a literal, at offsets below 64 from the first of them, whose offset is 0.
 * They ignore the same bits, which then cost nothing to ignore. */
typedef struct {
    uint8_t values[SEQ_PROBES], ignored;
    uint8_t offsets[SEQ_PROBES];
    uint8_t count;
    uint8_t lead; /* how far into the literal the first one is */
} seq_sieve;

static inline seq_probe seq_sieve_probe(const seq_sieve *sieve, int i) {
    return (seq_probe){sieve->values[i] | sieve->ignored, sieve->ignored};
}

/* One pass that marks a byte and ranks the mask, or sifts, or both. */
typedef struct {
    const uint8_t *bytes;
    size_t words;

    uint8_t marked;
    uint64_t *mask; /* NULL if there is nothing to mark */
    uint32_t *ranks;
    bool wide; /* set when marking: some byte is outside ASCII, or is ESC */

    const seq_sieve *sieve; /* may be NULL */
    uint64_t *starts;       /* the mask of those that pass, with room for a multiple of 64 words */
    uint64_t *occupied;     /* a bit for each word of that which is not zero */
} seq_sweep;

typedef struct {
    void (*mark_probe)(const uint8_t *bytes, size_t words, seq_probe probe, uint64_t *mask);
    void (*mark_set)(const uint8_t *bytes, size_t words, const seq_byte_set *set, uint64_t *mask);
    void (*sweep)(seq_sweep *sweep);

    /* ranks[w] becomes the number of bits before word w, for w up to `words`. */
    void (*rank)(const uint64_t *mask, size_t words, uint32_t *ranks);

    /* The offsets of the bits, and up to SEQ_LIST_SLACK more entries that mean nothing. */
    void (*list)(const uint64_t *mask, const uint32_t *ranks, size_t words, uint32_t *offsets);

    /* Copies the bytes that `keep` selects, and up to 64 more that mean nothing. */
    void (*squeeze)(const uint8_t *bytes, const uint64_t *keep, const uint32_t *ranks, size_t words,
                    uint8_t *kept);
    /* Copies words that start `shift` bits, from 1 to 63, into those of `from`. */
    void (*shift)(uint64_t *restrict to, const uint64_t *restrict from, size_t shift, size_t words);
} seq_kernels;

const seq_kernels *seq_kernels_for(cpu_kernels level);

#endif
