/* The inner loops, in a portable, an AVX2 and an AVX-512 version. A mask has a bit for each byte.
 * Kernels work on whole words of 64 bytes, so text is followed by SEQ_SLACK readable bytes. */
#ifndef SEQUENCE_KERNELS_H
#define SEQUENCE_KERNELS_H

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

/* A few bytes of a literal, at offsets below 64 from its start. */
typedef struct {
    seq_probe probes[SEQ_PROBES];
    uint8_t offsets[SEQ_PROBES];
} seq_sieve;

typedef struct {
    /* Returns whether it saw any byte outside ASCII. */
    bool (*mark_probe)(const uint8_t *bytes, size_t words, seq_probe probe, uint64_t *mask);
    void (*mark_set)(const uint8_t *bytes, size_t words, const seq_byte_set *set, uint64_t *mask);

    /* Steps by 64 from `at` to the first word below `end` in which some start passes the sieve.
     * Returns its offset and gives its starts, or returns at least `end`. */
    size_t (*sift)(const uint8_t *bytes, size_t at, size_t end, const seq_sieve *sieve,
                   uint64_t *starts);

    /* ranks[w] becomes the number of bits before word w, for w up to `words`. */
    void (*rank)(const uint64_t *mask, size_t words, uint32_t *ranks);

    /* The offsets of the bits, and up to SEQ_LIST_SLACK more entries that mean nothing. */
    void (*list)(const uint64_t *mask, const uint32_t *ranks, size_t words, uint32_t *offsets);

    /* Packs together the bits of `mask` that `keep` selects, and clears the rest of the next
     * bit's word. `ranks` are those of `keep`. */
    void (*pack)(const uint64_t *mask, const uint64_t *keep, const uint32_t *ranks, size_t words,
                 uint64_t *packed);
} seq_kernels;

const seq_kernels *seq_kernels_for(cpu_kernels level);

#endif
