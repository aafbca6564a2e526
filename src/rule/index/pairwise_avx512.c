/* Both tables fit into registers. */
#include "rule/index/pairwise.h"

#if CPU_X86
#include "base/bits.h"

#include <immintrin.h>

typedef struct {
    __m512i quarter[4];
} table256;

TARGET_AVX512 static inline table256 load_table(const uint8_t *bytes) {
    return (table256){{_mm512_loadu_si512(bytes), _mm512_loadu_si512(bytes + 64),
                       _mm512_loadu_si512(bytes + 128), _mm512_loadu_si512(bytes + 192)}};
}

/* A two-register permutation covers 128 entries; the index's top bit chooses the half. */
TARGET_AVX512 static inline __m512i look_up(const table256 *table, __m512i index) {
    __m512i low = _mm512_permutex2var_epi8(table->quarter[0], index, table->quarter[1]);
    __m512i high = _mm512_permutex2var_epi8(table->quarter[2], index, table->quarter[3]);
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(index), low, high);
}

TARGET_AVX512 static inline void halve(const table256 *times, unsigned size, uint8_t *members,
                                       size_t count) {
    const __m512i weights = _mm512_set1_epi16((short)(0x0100 | size));
    const __m512i lane_order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
    for (size_t i = 0; i < count; i += 128) {
        __m512i first = _mm512_maddubs_epi16(_mm512_loadu_si512(members + i), weights);
        __m512i second = _mm512_maddubs_epi16(_mm512_loadu_si512(members + i + 64), weights);
        __m512i pairs = _mm512_permutexvar_epi64(lane_order, _mm512_packus_epi16(first, second));
        _mm512_storeu_si512(members + i / 2, look_up(times, pairs));
    }
}

TARGET_AVX512 bool pairwise_avx512(const pairwise_tables *tables, const symbol_rows *symbols,
                                   size_t bytes, size_t block_bytes, uint8_t *products) {
    table256 members = load_table(tables->members), times = load_table(tables->times);
    const __m512i size = _mm512_set1_epi16((short)tables->size);
    const symbol_rows from = *symbols;
    __m512i seen = _mm512_setzero_si512();
    for (size_t i = 0; i < bytes; i += 64) {
        __mmask64 inside = bits_low(bytes - i);
        __m512i product = seen;
        for (unsigned row = 0; row < from.rows; row++) {
            __m512i symbol = _mm512_loadu_si512(from.bytes + row * from.row_bytes + i);
            __m512i member = _mm512_maskz_mov_epi8(inside, look_up(&members, symbol));
            seen |= member;
            /* Indices fit a byte, so a product of 16-bit lanes carries nothing across. */
            product =
                row ? look_up(&times, _mm512_add_epi8(_mm512_mullo_epi16(product, size), member))
                    : member;
        }
        _mm512_storeu_si512(products + i, product);
    }
    if (_mm512_movepi8_mask(seen))
        return false;
    for (; block_bytes > 1; block_bytes /= 2, bytes /= 2)
        halve(&times, tables->size, products, bytes);
    return true;
}
#endif
