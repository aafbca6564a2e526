#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH3, whose values never change: stored formats may rely on them. */
uint64_t hash_bytes(const void *bytes, size_t size);

/* A bijection that spreads every bit (the finaliser of SplitMix64). */
static inline uint64_t hash_u64(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

#endif
