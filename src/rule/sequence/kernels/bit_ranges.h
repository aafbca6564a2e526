/* Stretches of bit sets. */
#ifndef SEQUENCE_KERNELS_BIT_RANGES_H
#define SEQUENCE_KERNELS_BIT_RANGES_H

#include "rule/sequence/kernels/kernels.h"

/* Copies `count` bits, and clears the rest of the last word written. Reads one word past them. */
void seq_bits_append(const seq_kernels *kernels, uint64_t *to, size_t at, const uint64_t *from,
                     size_t start, size_t count);

void seq_bits_fill(uint64_t *set, size_t begin, size_t end, bool value);

/* The first clear bit in [from, end), or `end`. */
size_t seq_bits_next_clear(const uint64_t *set, size_t from, size_t end);

/* `for (EACH_BIT(i, set, end))` visits the set bits below `end`. */
#define EACH_BIT(i, set, end)                                                                      \
    size_t i = bits_next(set, 0, end);                                                             \
    i < (end);                                                                                     \
    i = bits_next(set, i + 1, end)

#endif
