/* Seeded random numbers that are the same on every machine (SplitMix64). Any state is a seed. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include "base/hash.h"

typedef struct {
    uint64_t state;
} rng;

static inline uint64_t rng_next(rng *random) {
    return hash_u64(random->state += 0x9e3779b97f4a7c15U);
}

/* In [0, bound). */
static inline uint64_t rng_below(rng *random, uint64_t bound) {
    return (uint64_t)(((unsigned __int128)rng_next(random) * bound) >> 64);
}

/* In [0, 1). */
static inline double rng_unit(rng *random) {
    return (double)(rng_next(random) >> 11) * 0x1p-53;
}

#endif
