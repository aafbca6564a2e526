#include "sequence/kernels.h"

#include <string.h>

#if CPU_X86
#include <immintrin.h>
#endif

/* Compiled into each caller with that caller's instructions. */
#define SHARED static inline __attribute__((always_inline))

SHARED void rank_words(const uint64_t *mask, size_t words, uint32_t *ranks) {
    uint32_t count = 0;
#pragma GCC unroll 4
    for (size_t w = 0; w < words; w++) {
        ranks[w] = count;
        count += (uint32_t)__builtin_popcountll(mask[w]);
    }
    ranks[words] = count;
}

/* Writes `step` entries at a time, whether or not there are as many bits, so that the usual word
 * takes no branch that depends on it. */
SHARED void list_in_steps(const uint64_t *mask, const uint32_t *ranks, size_t words,
                          uint32_t *offsets, int step) {
    for (size_t w = 0; w < words; w++) {
        uint64_t bits = mask[w];
        uint32_t *next = offsets + ranks[w];
        do {
#pragma GCC unroll 8
            for (int i = 0; i < step; i++) {
                *next++ = (uint32_t)(w * 64) + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
                bits &= bits - 1;
            }
        } while (bits);
    }
}

SHARED void list_words(const uint64_t *mask, const uint32_t *ranks, size_t words,
                       uint32_t *offsets) {
    if (ranks[words] <= words * 3 / 4)
        list_in_steps(mask, ranks, words, offsets, 1);
    else if (ranks[words] <= words * 3 / 2)
        list_in_steps(mask, ranks, words, offsets, 2);
    else if (ranks[words] <= words * 3)
        list_in_steps(mask, ranks, words, offsets, 4);
    else
        list_in_steps(mask, ranks, words, offsets, 8);
}

/* Adds the bits for positions `from` to `to` to the word being filled, and returns the word that
 * is being filled after that. */
SHARED uint64_t deposit(uint64_t *packed, uint64_t filling, uint64_t bits, uint32_t from,
                        uint32_t to) {
    filling |= bits << (from % 64);
    packed[from / 64] = filling;
    uint64_t overflow = bits >> 1 >> (63 - from % 64);
    return to / 64 == from / 64 ? filling : overflow;
}

/* Portable: eight bytes at a time in a word. */

static const uint64_t EACH_BYTE = 0x0101010101010101U;

static uint64_t load_eight(const uint8_t *bytes) {
    uint64_t eight;
    memcpy(&eight, bytes, sizeof eight);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(eight) : eight;
}

static uint64_t probe_portable(const uint8_t *bytes, seq_probe probe) {
    const uint64_t low_bits = 0x7f * EACH_BYTE, gather_top_bits = 0x0002040810204081U;
    uint64_t mask = 0;
    for (size_t i = 0; i < 64; i += 8) {
        uint64_t differences =
            (load_eight(bytes + i) | probe.ignored * EACH_BYTE) ^ probe.value * EACH_BYTE;
        uint64_t zeros = ~(((differences & low_bits) + low_bits) | differences | low_bits);
        mask |= zeros * gather_top_bits >> 56 << i;
    }
    return mask;
}

static bool mark_probe_portable(const uint8_t *bytes, size_t words, seq_probe probe,
                                uint64_t *mask) {
    uint64_t seen = 0;
    for (size_t w = 0; w < words; w++) {
        mask[w] = probe_portable(bytes + w * 64, probe);
        for (size_t i = 0; i < 64; i += 8)
            seen |= load_eight(bytes + w * 64 + i);
    }
    return seen & 0x80 * EACH_BYTE;
}

static void mark_set_portable(const uint8_t *bytes, size_t words, const seq_byte_set *set,
                              uint64_t *mask) {
    bool has[256];
    for (int byte = 0; byte < 256; byte++)
        has[byte] = seq_byte_set_has(set, (uint8_t)byte);
    for (size_t w = 0; w < words; w++) {
        uint64_t bits = 0;
#pragma GCC unroll 16
        for (size_t i = 64; i-- > 0;)
            bits = bits * 2 + has[bytes[w * 64 + i]];
        mask[w] = bits;
    }
}

static size_t sift_portable(const uint8_t *bytes, size_t at, size_t end, const seq_sieve *sieve,
                            uint64_t *starts) {
    for (; at < end; at += 64) {
        *starts = UINT64_MAX;
        for (int i = 0; i < SEQ_PROBES && *starts; i++)
            *starts &= probe_portable(bytes + at + sieve->offsets[i], sieve->probes[i]);
        if (*starts)
            break;
    }
    return at;
}

static void rank_portable(const uint64_t *mask, size_t words, uint32_t *ranks) {
    rank_words(mask, words, ranks);
}

static void list_portable(const uint64_t *mask, const uint32_t *ranks, size_t words,
                          uint32_t *offsets) {
    list_words(mask, ranks, words, offsets);
}

/* Closes the gaps one by one from the top: they are few in text. */
static uint64_t extract_portable(uint64_t bits, uint64_t keep) {
    bits &= keep;
    for (uint64_t gaps = ~keep; gaps && bits;) {
        uint64_t below = bits_low((size_t)(63 - __builtin_clzll(gaps)));
        bits = (bits & below) | (bits >> 1 & ~below);
        gaps &= below;
    }
    return bits;
}

static void pack_portable(const uint64_t *mask, const uint64_t *keep, const uint32_t *ranks,
                          size_t words, uint64_t *packed) {
    uint64_t filling = 0;
    for (size_t w = 0; w < words; w++)
        filling =
            deposit(packed, filling, extract_portable(mask[w], keep[w]), ranks[w], ranks[w + 1]);
    packed[ranks[words] / 64] = filling;
}

#if CPU_X86

/* The bit of a seq_byte_set's row that each value of the high nibble selects. */
static const uint8_t ROW_BITS[16] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};

TARGET_AVX2 SHARED __m256i load_32(const uint8_t *bytes) {
    return _mm256_loadu_si256((const __m256i *)bytes);
}

TARGET_AVX2 SHARED __m128i load_16(const uint8_t *bytes) {
    return _mm_loadu_si128((const __m128i *)bytes);
}

TARGET_AVX2 SHARED uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high)
                                                     << 32;
}

TARGET_AVX2 SHARED __m256i probe_avx2(__m256i bytes, seq_probe probe) {
    return _mm256_cmpeq_epi8(_mm256_or_si256(bytes, _mm256_set1_epi8((char)probe.ignored)),
                             _mm256_set1_epi8((char)probe.value));
}

TARGET_AVX2 static bool mark_probe_avx2(const uint8_t *bytes, size_t words, seq_probe probe,
                                        uint64_t *mask) {
    __m256i seen = _mm256_setzero_si256();
    for (size_t w = 0; w < words; w++) {
        __m256i low = load_32(bytes + w * 64), high = load_32(bytes + w * 64 + 32);
        seen = _mm256_or_si256(seen, _mm256_or_si256(low, high));
        mask[w] = top_bits(probe_avx2(low, probe), probe_avx2(high, probe));
    }
    return _mm256_movemask_epi8(seen);
}

/* A shuffle gives zero where its index has the top bit, so each byte finds a row in one half of
 * the set only. */
TARGET_AVX2 SHARED __m256i member_avx2(__m256i bytes, __m256i ascii, __m256i others) {
    __m256i flipped = _mm256_xor_si256(bytes, _mm256_set1_epi8(-128));
    __m256i row =
        _mm256_or_si256(_mm256_shuffle_epi8(ascii, bytes), _mm256_shuffle_epi8(others, flipped));
    __m256i nibble = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(15));
    __m256i bit = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_16(ROW_BITS)), nibble);
    return _mm256_cmpeq_epi8(_mm256_and_si256(row, bit), bit);
}

TARGET_AVX2 static void mark_set_avx2(const uint8_t *bytes, size_t words, const seq_byte_set *set,
                                      uint64_t *mask) {
    __m256i ascii = _mm256_broadcastsi128_si256(load_16(set->rows[0]));
    __m256i others = _mm256_broadcastsi128_si256(load_16(set->rows[1]));
    for (size_t w = 0; w < words; w++)
        mask[w] = top_bits(member_avx2(load_32(bytes + w * 64), ascii, others),
                           member_avx2(load_32(bytes + w * 64 + 32), ascii, others));
}

TARGET_AVX2 SHARED __m256i sift_32(const uint8_t *bytes, const seq_sieve *sieve) {
    __m256i passed = _mm256_set1_epi8(-1);
#pragma GCC unroll 4
    for (int i = 0; i < SEQ_PROBES; i++)
        passed = _mm256_and_si256(passed,
                                  probe_avx2(load_32(bytes + sieve->offsets[i]), sieve->probes[i]));
    return passed;
}

TARGET_AVX2 static size_t sift_avx2(const uint8_t *bytes, size_t at, size_t end,
                                    const seq_sieve *sieve, uint64_t *starts) {
    for (; at < end; at += 64) {
        __m256i low = sift_32(bytes + at, sieve), high = sift_32(bytes + at + 32, sieve);
        if (_mm256_movemask_epi8(_mm256_or_si256(low, high))) {
            *starts = top_bits(low, high);
            break;
        }
    }
    return at;
}

TARGET_AVX2 static void rank_avx2(const uint64_t *mask, size_t words, uint32_t *ranks) {
    rank_words(mask, words, ranks);
}

TARGET_AVX2 static void list_avx2(const uint64_t *mask, const uint32_t *ranks, size_t words,
                                  uint32_t *offsets) {
    list_words(mask, ranks, words, offsets);
}

TARGET_AVX2 static void pack_avx2(const uint64_t *mask, const uint64_t *keep, const uint32_t *ranks,
                                  size_t words, uint64_t *packed) {
    uint64_t filling = 0;
    for (size_t w = 0; w < words; w++)
        filling = deposit(packed, filling, _pext_u64(mask[w], keep[w]), ranks[w], ranks[w + 1]);
    packed[ranks[words] / 64] = filling;
}

/* Zero in the bytes that pass. */
TARGET_AVX512 SHARED __m512i miss_avx512(__m512i bytes, seq_probe probe) {
    return _mm512_xor_si512(_mm512_or_si512(bytes, _mm512_set1_epi8((char)probe.ignored)),
                            _mm512_set1_epi8((char)probe.value));
}

TARGET_AVX512 static bool mark_probe_avx512(const uint8_t *bytes, size_t words, seq_probe probe,
                                            uint64_t *mask) {
    __m512i seen = _mm512_setzero_si512();
#pragma GCC unroll 4
    for (size_t w = 0; w < words; w++) {
        __m512i word = _mm512_loadu_si512(bytes + w * 64), misses = miss_avx512(word, probe);
        seen = _mm512_or_si512(seen, word);
        mask[w] = _mm512_testn_epi8_mask(misses, misses);
    }
    return _mm512_movepi8_mask(seen);
}

TARGET_AVX512 static void mark_set_avx512(const uint8_t *bytes, size_t words,
                                          const seq_byte_set *set, uint64_t *mask) {
    __m512i ascii = _mm512_broadcast_i32x4(load_16(set->rows[0]));
    __m512i others = _mm512_broadcast_i32x4(load_16(set->rows[1]));
    __m512i row_bits = _mm512_broadcast_i32x4(load_16(ROW_BITS));
#pragma GCC unroll 2
    for (size_t w = 0; w < words; w++) {
        __m512i word = _mm512_loadu_si512(bytes + w * 64);
        __m512i flipped = _mm512_xor_si512(word, _mm512_set1_epi8(-128));
        __m512i row =
            _mm512_or_si512(_mm512_shuffle_epi8(ascii, word), _mm512_shuffle_epi8(others, flipped));
        /* The bits repeat every eight entries, so the index needs no masking. */
        __m512i bit = _mm512_permutexvar_epi8(_mm512_srli_epi16(word, 4), row_bits);
        mask[w] = _mm512_test_epi8_mask(row, bit);
    }
}

TARGET_AVX512 static size_t sift_avx512(const uint8_t *bytes, size_t at, size_t end,
                                        const seq_sieve *sieve, uint64_t *starts) {
    for (; at < end; at += 64) {
        __m512i misses = _mm512_setzero_si512();
#pragma GCC unroll 4
        for (int i = 0; i < SEQ_PROBES; i++) {
            __m512i word = _mm512_loadu_si512(bytes + at + sieve->offsets[i]);
            misses = _mm512_or_si512(misses, miss_avx512(word, sieve->probes[i]));
        }
        uint64_t passed = _mm512_testn_epi8_mask(misses, misses);
        if (passed) {
            *starts = passed;
            break;
        }
    }
    return at;
}

/* Compresses the bytes 0 to 63 by each word, and widens them sixteen at a time. */
TARGET_AVX512 static void list_avx512(const uint64_t *mask, const uint32_t *ranks, size_t words,
                                      uint32_t *offsets) {
    if (ranks[words] <= words * 3 / 4) {
        list_in_steps(mask, ranks, words, offsets, 1);
        return;
    }
    uint8_t counting[64];
    for (int i = 0; i < 64; i++)
        counting[i] = (uint8_t)i;
    __m512i indexes = _mm512_loadu_si512(counting);
    for (size_t w = 0; w < words; w++) {
        __m512i found = _mm512_mask_compress_epi8(indexes, mask[w], indexes);
        __m512i base = _mm512_set1_epi32((int)(w * 64));
        uint32_t at = ranks[w];
        do {
            __m512i sixteen = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(found));
            _mm512_storeu_si512(offsets + at, _mm512_add_epi32(base, sixteen));
            found = _mm512_alignr_epi32(found, found, 4);
            at += 16;
        } while (at < ranks[w + 1]);
    }
}

#endif

const seq_kernels *seq_kernels_for(cpu_kernels level) {
    static const seq_kernels versions[] = {
        {mark_probe_portable, mark_set_portable, sift_portable, rank_portable, list_portable,
         pack_portable},
#if CPU_X86
        {mark_probe_avx2, mark_set_avx2, sift_avx2, rank_avx2, list_avx2, pack_avx2},
        {mark_probe_avx512, mark_set_avx512, sift_avx512, rank_avx2, list_avx512, pack_avx2},
#endif
    };
    return &versions[level];
}
