/* A byte shuffle looks up 16 entries, so a table is walked in slices of 16. Slices that hold no
 * known entry are left out, which for few letters or few members is most of them. */
#include "rule/index/pairwise.h"

#if CPU_X86
#include <immintrin.h>

#define EACH_VECTOR(v) _Pragma("GCC unroll 4") for (size_t v = 0; v < VECTORS; v++)

enum {
    VECTORS = 4, /* at a time, to share the loads of the slices */
    BATCH = 32 * VECTORS,
    SLICE = 16
};

typedef struct {
    __m256i entries[SLICE], high_bits[SLICE];
    unsigned count;
} sliced_table;

/* Entries are kept with PAIRWISE_UNKNOWN flipped, so that zero is unknown. */
TARGET_AVX2 static void slice_table(const uint8_t *table, sliced_table *sliced) {
    sliced->count = 0;
    for (unsigned first = 0; first < SYMBOL_COUNT; first += SLICE) {
        __m256i entries =
            _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(table + first)));
        sliced->entries[sliced->count] = entries ^ _mm256_set1_epi8((char)PAIRWISE_UNKNOWN);
        sliced->high_bits[sliced->count] = _mm256_set1_epi8((char)first);
        sliced->count += _mm256_movemask_epi8(entries) != -1;
    }
}

/* Adding 0x70 with saturation sets the top bit of an index outside the slice, which shuffles to 0.
 */
TARGET_AVX2 static inline void look_up(const sliced_table *table, __m256i *values) {
    __m256i found[VECTORS];
    EACH_VECTOR (v) {
        found[v] = _mm256_set1_epi8((char)PAIRWISE_UNKNOWN);
    }
    for (unsigned slice = 0; slice < table->count; slice++)
        EACH_VECTOR (v) {
            __m256i index =
                _mm256_adds_epu8(values[v] ^ table->high_bits[slice], _mm256_set1_epi8(0x70));
            found[v] ^= _mm256_shuffle_epi8(table->entries[slice], index);
        }
    EACH_VECTOR (v) {
        values[v] = found[v];
    }
}

TARGET_AVX2 static void halve(const sliced_table *times, unsigned size, uint8_t *members,
                              size_t count) {
    const __m256i weights = _mm256_set1_epi16((short)(0x0100 | size));
    for (size_t i = 0; i < count; i += 2 * BATCH) {
        const __m256i *from = (const void *)(members + i);
        __m256i pairs[VECTORS];
        EACH_VECTOR (v) {
            __m256i first = _mm256_maddubs_epi16(_mm256_loadu_si256(from + 2 * v), weights);
            __m256i second = _mm256_maddubs_epi16(_mm256_loadu_si256(from + 2 * v + 1), weights);
            pairs[v] = _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), 0xd8);
        }
        look_up(times, pairs);
        EACH_VECTOR (v) {
            _mm256_storeu_si256((__m256i *)(members + i / 2) + v, pairs[v]);
        }
    }
}

TARGET_AVX2 bool pairwise_avx2(const pairwise_tables *tables, const symbol_rows *symbols,
                               size_t bytes, size_t block_bytes, uint8_t *products) {
    sliced_table members, times;
    slice_table(tables->members, &members);
    slice_table(tables->times, &times);
    const __m256i size = _mm256_set1_epi16((short)tables->size), low = _mm256_set1_epi8(0x0f);
    for (size_t i = 0; i < bytes; i += BATCH) {
        __m256i product[VECTORS] = {0}, seen[VECTORS] = {0};
        for (unsigned row = 0; row < symbols->rows; row++) {
            const __m256i *from = (const void *)(symbols->bytes + row * symbols->row_bytes + i);
            __m256i next[VECTORS];
            EACH_VECTOR (v) {
                next[v] = _mm256_loadu_si256(from + v);
            }
            look_up(&members, next);
            /* Without the mark of unknown, a product of 16-bit lanes carries nothing across. */
            EACH_VECTOR (v) {
                seen[v] |= next[v];
                product[v] = _mm256_add_epi8(_mm256_mullo_epi16(product[v] & low, size), next[v]);
            }
            if (row)
                look_up(&times, product);
        }
        EACH_VECTOR (v) {
            uint32_t unknown = (uint32_t)_mm256_movemask_epi8(seen[v]);
            if (unknown && i + 32 * v + (size_t)__builtin_ctz(unknown) < bytes)
                return false;
            _mm256_storeu_si256((__m256i *)(products + i) + v, product[v]);
        }
    }
    for (; block_bytes > 1; block_bytes /= 2, bytes /= 2)
        halve(&times, tables->size, products, bytes);
    return true;
}
#endif
