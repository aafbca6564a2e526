/* Bit sets as arrays of words: bit i is bit i % 64 of word i / 64. */
#ifndef BASE_BITS_H
#define BASE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t bits_words(size_t bits) {
    return (bits + 63) / 64;
}

static inline bool bits_get(const uint64_t *set, size_t i) {
    return (set[i / 64] >> (i % 64)) & 1;
}

static inline void bits_set(uint64_t *set, size_t i) {
    set[i / 64] |= UINT64_C(1) << (i % 64);
}

static inline void bits_clear(uint64_t *set, size_t i) {
    set[i / 64] &= ~(UINT64_C(1) << (i % 64));
}

/* A word with its lowest `count` bits set, for 0 to 64. */
static inline uint64_t bits_low(size_t count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* The first set bit in [from, end), or `end`. */
static inline size_t bits_next(const uint64_t *set, size_t from, size_t end) {
    while (from < end) {
        uint64_t word = set[from / 64] >> (from % 64);
        if (word) {
            from += (size_t)__builtin_ctzll(word);
            break;
        }
        from = (from / 64 + 1) * 64;
    }
    return from < end ? from : end;
}

static inline size_t bits_count(const uint64_t *set, size_t words) {
    size_t count = 0;
    for (size_t i = 0; i < words; i++)
        count += (size_t)__builtin_popcountll(set[i]);
    return count;
}

static inline bool bits_subset(const uint64_t *part, const uint64_t *whole, size_t words) {
    for (size_t i = 0; i < words; i++)
        if (part[i] & ~whole[i])
            return false;
    return true;
}

#endif
