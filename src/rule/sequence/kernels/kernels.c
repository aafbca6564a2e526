#include "rule/sequence/kernels/kernels.h"

#include <string.h>

#if CPU_X86
#include <immintrin.h>
#endif

/* A signed byte XOR this is below 1 only if it is ESC or outside ASCII. */
enum {
    ESCAPE = 0x1b
};

INLINED void rank_words(const uint64_t *mask, size_t words, uint32_t *ranks) {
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
INLINED void list_in_steps(const uint64_t *mask, const uint32_t *ranks, size_t words,
                           uint32_t (*first_bit)(uint64_t), uint32_t *offsets, int step) {
    for (size_t w = 0; w < words; w++) {
        uint64_t bits = mask[w];
        uint32_t *next = offsets + ranks[w];
        do {
#pragma GCC unroll 8
            for (int i = 0; i < step; i++) {
                *next++ = (uint32_t)(w * 64) + first_bit(bits);
                bits &= bits - 1;
            }
        } while (bits);
    }
}

INLINED void list_words(const uint64_t *mask, const uint32_t *ranks, size_t words,
                        uint32_t (*first_bit)(uint64_t), uint32_t *offsets) {
    if (ranks[words] <= words * 3 / 4)
        list_in_steps(mask, ranks, words, first_bit, offsets, 1);
    else if (ranks[words] <= words * 3 / 2)
        list_in_steps(mask, ranks, words, first_bit, offsets, 2);
    else if (ranks[words] <= words * 3)
        list_in_steps(mask, ranks, words, first_bit, offsets, 4);
    else
        list_in_steps(mask, ranks, words, first_bit, offsets, 8);
}

/* Copies 64 bytes from the start of each run, and lets the next run overwrite the excess. */
INLINED void squeeze_runs(const uint8_t *bytes, const uint64_t *keep, const uint32_t *ranks,
                          size_t words, uint8_t *kept) {
    for (size_t w = 0; w < words; w++) {
        uint8_t *next = kept + ranks[w];
        for (uint64_t bits = keep[w]; bits;) {
            uint64_t past_run = bits + (bits & -bits);
            size_t begin = (size_t)__builtin_ctzll(bits);
            memcpy(next, bytes + w * 64 + begin, 32);
            memcpy(next + 32, bytes + w * 64 + begin + 32, 32);
            next += (past_run ? (size_t)__builtin_ctzll(past_run) : 64) - begin;
            bits &= past_run;
        }
    }
}

INLINED void shift_words(uint64_t *restrict to, const uint64_t *restrict from, size_t shift,
                         size_t words) {
    for (size_t w = 0; w < words; w++)
        to[w] = from[w] >> shift | from[w + 1] << (64 - shift);
}

/* A sweep's loop works on a copy, which the compiler keeps in registers. */
typedef struct {
    seq_sweep sweep;
    seq_sieve sieve;
    uint32_t rank;
} sweep_state;

INLINED sweep_state sweep_begin(const seq_sweep *sweep) {
    sweep_state state = {.sweep = *sweep};
    if (sweep->sieve)
        state.sieve = *sweep->sieve;
    return state;
}

INLINED void sweep_mark(sweep_state *state, size_t w, uint64_t marked) {
    state->sweep.mask[w] = marked;
    state->rank += (uint32_t)__builtin_popcountll(marked);
    state->sweep.ranks[w + 1] = state->rank;
}

/* `nonzero` gives a bit for each of eight words. */
INLINED void sweep_summarise(const seq_sweep *sweep, uint64_t (*nonzero)(const uint64_t *)) {
    for (size_t w = sweep->words; w % 64; w++)
        sweep->starts[w] = 0;
    for (size_t w = 0; w < sweep->words; w += 64) {
        uint64_t bits = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < 64; i += 8)
            bits |= nonzero(sweep->starts + w + i) << i;
        sweep->occupied[w / 64] = bits;
    }
}

/* Calls the copy of loop(sweep, marks, probes) that is compiled for this kind of sweep. */
#define RUN_SWEEP(loop, sweep)                                                                     \
    do {                                                                                           \
        int probes = (sweep)->sieve ? (sweep)->sieve->count : 0;                                   \
        if (!(sweep)->mask)                                                                        \
            probes == 2 ? loop(sweep, false, 2) : loop(sweep, false, 3);                           \
        else if (probes)                                                                           \
            probes == 2 ? loop(sweep, true, 2) : loop(sweep, true, 3);                             \
        else                                                                                       \
            loop(sweep, true, 0);                                                                  \
        if ((sweep)->mask)                                                                         \
            (sweep)->ranks[0] = 0;                                                                 \
    } while (0)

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

static void mark_probe_portable(const uint8_t *bytes, size_t words, seq_probe probe,
                                uint64_t *mask) {
    for (size_t w = 0; w < words; w++)
        mask[w] = probe_portable(bytes + w * 64, probe);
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

static void sweep_loop_portable(seq_sweep *sweep, bool marks, int probes) {
    sweep_state state = sweep_begin(sweep);
    uint64_t seen = 0;
    for (size_t w = 0; w < state.sweep.words; w++) {
        const uint8_t *bytes = state.sweep.bytes + w * 64;
        if (marks) {
            sweep_mark(&state, w, probe_portable(bytes, (seq_probe){state.sweep.marked, 0}));
            for (size_t i = 0; i < 64; i += 8)
                seen |= load_eight(bytes + i) |
                        ((load_eight(bytes + i) ^ ESCAPE * EACH_BYTE) - EACH_BYTE);
        }
        uint64_t starts = UINT64_MAX;
        for (int i = 0; i < probes && starts; i++)
            starts &=
                probe_portable(bytes + state.sieve.offsets[i], seq_sieve_probe(&state.sieve, i));
        if (probes)
            state.sweep.starts[w] = starts;
    }
    sweep->wide = seen & 0x80 * EACH_BYTE;
}

static inline uint64_t nonzero_portable(const uint64_t *words) {
    uint64_t bits = 0;
    for (int i = 0; i < 8; i++)
        bits |= (uint64_t)(words[i] != 0) << i;
    return bits;
}

static void sweep_portable(seq_sweep *sweep) {
    RUN_SWEEP(sweep_loop_portable, sweep);
    if (sweep->sieve)
        sweep_summarise(sweep, nonzero_portable);
}

static void rank_portable(const uint64_t *mask, size_t words, uint32_t *ranks) {
    rank_words(mask, words, ranks);
}

/* Anything, if there is none. */
static inline uint32_t first_bit_portable(uint64_t bits) {
    return (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
}

static void list_portable(const uint64_t *mask, const uint32_t *ranks, size_t words,
                          uint32_t *offsets) {
    list_words(mask, ranks, words, first_bit_portable, offsets);
}

static void shift_portable(uint64_t *restrict to, const uint64_t *restrict from, size_t shift,
                           size_t words) {
    shift_words(to, from, shift, words);
}

static void squeeze_portable(const uint8_t *bytes, const uint64_t *keep, const uint32_t *ranks,
                             size_t words, uint8_t *kept) {
    squeeze_runs(bytes, keep, ranks, words, kept);
}

#if CPU_X86

/* The bit of a seq_byte_set's row that each value of the high nibble selects. */
static const uint8_t ROW_BITS[16] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};

TARGET_AVX2 INLINED __m256i load_32(const uint8_t *bytes) {
    return _mm256_loadu_si256((const __m256i *)bytes);
}

TARGET_AVX2 INLINED __m128i load_16(const uint8_t *bytes) {
    return _mm_loadu_si128((const __m128i *)bytes);
}

TARGET_AVX2 INLINED uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high)
                                                     << 32;
}

TARGET_AVX2 INLINED __m256i probe_avx2(__m256i bytes, seq_probe probe) {
    return _mm256_cmpeq_epi8(_mm256_or_si256(bytes, _mm256_set1_epi8((char)probe.ignored)),
                             _mm256_set1_epi8((char)probe.value));
}

TARGET_AVX2 static void mark_probe_avx2(const uint8_t *bytes, size_t words, seq_probe probe,
                                        uint64_t *mask) {
#pragma GCC unroll 4
    for (size_t w = 0; w < words; w++)
        mask[w] = top_bits(probe_avx2(load_32(bytes + w * 64), probe),
                           probe_avx2(load_32(bytes + w * 64 + 32), probe));
}

/* A shuffle gives zero where its index has the top bit, so each byte finds a row in one half of
 * the set only. */
TARGET_AVX2 INLINED __m256i member_avx2(__m256i bytes, __m256i ascii, __m256i others) {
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

TARGET_AVX2 INLINED __m256i sift_32(const uint8_t *bytes, const seq_sieve *sieve, int probes) {
    __m256i misses = load_32(bytes) ^ _mm256_set1_epi8((char)sieve->values[0]);
#pragma GCC unroll 4
    for (int i = 1; i < probes; i++)
        misses |= load_32(bytes + sieve->offsets[i]) ^ _mm256_set1_epi8((char)sieve->values[i]);
    return _mm256_cmpeq_epi8(misses & _mm256_set1_epi8((char)~sieve->ignored),
                             _mm256_setzero_si256());
}

TARGET_AVX2 INLINED void sweep_loop_avx2(seq_sweep *sweep, bool marks, int probes) {
    sweep_state state = sweep_begin(sweep);
    seq_probe marked = {sweep->marked, 0};
    __m256i least = _mm256_set1_epi8(1);
#pragma GCC unroll 2
    for (size_t w = 0; w < state.sweep.words; w++) {
        const uint8_t *bytes = state.sweep.bytes + w * 64;
        if (marks) {
            __m256i low = load_32(bytes), high = load_32(bytes + 32);
            __m256i escape = _mm256_set1_epi8(ESCAPE);
            least = _mm256_min_epi8(least, _mm256_min_epi8(low ^ escape, high ^ escape));
            sweep_mark(&state, w, top_bits(probe_avx2(low, marked), probe_avx2(high, marked)));
        }
        if (probes)
            state.sweep.starts[w] = top_bits(sift_32(bytes, &state.sieve, probes),
                                             sift_32(bytes + 32, &state.sieve, probes));
    }
    sweep->wide = _mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(1), least));
}

TARGET_AVX2 static inline uint64_t nonzero_avx2(const uint64_t *words) {
    uint64_t zeros = 0;
    for (int i = 0; i < 8; i += 4) {
        __m256i zero =
            _mm256_cmpeq_epi64(load_32((const uint8_t *)(words + i)), _mm256_setzero_si256());
        zeros |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(zero)) << i;
    }
    return zeros ^ 0xff;
}

TARGET_AVX2 static void sweep_avx2(seq_sweep *sweep) {
    RUN_SWEEP(sweep_loop_avx2, sweep);
    if (sweep->sieve)
        sweep_summarise(sweep, nonzero_avx2);
}

TARGET_AVX2 static void rank_avx2(const uint64_t *mask, size_t words, uint32_t *ranks) {
    rank_words(mask, words, ranks);
}

TARGET_AVX2 static inline uint32_t first_bit_avx2(uint64_t bits) {
    return (uint32_t)_tzcnt_u64(bits);
}

TARGET_AVX2 static void list_avx2(const uint64_t *mask, const uint32_t *ranks, size_t words,
                                  uint32_t *offsets) {
    list_words(mask, ranks, words, first_bit_avx2, offsets);
}

TARGET_AVX2 static void shift_avx2(uint64_t *restrict to, const uint64_t *restrict from,
                                   size_t shift, size_t words) {
    shift_words(to, from, shift, words);
}

TARGET_AVX2 static void squeeze_avx2(const uint8_t *bytes, const uint64_t *keep,
                                     const uint32_t *ranks, size_t words, uint8_t *kept) {
    squeeze_runs(bytes, keep, ranks, words, kept);
}

TARGET_AVX512 static void mark_probe_avx512(const uint8_t *bytes, size_t words, seq_probe probe,
                                            uint64_t *mask) {
    __m512i value = _mm512_set1_epi8((char)probe.value);
    __m512i heeded = _mm512_set1_epi8((char)~probe.ignored);
#pragma GCC unroll 4
    for (size_t w = 0; w < words; w++)
        mask[w] = _mm512_testn_epi8_mask(_mm512_loadu_si512(bytes + w * 64) ^ value, heeded);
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

TARGET_AVX512 INLINED __m512i counting_from(int first) {
    __m512i counting = _mm512_set_epi64(0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928,
                                        0x2726252423222120, 0x1f1e1d1c1b1a1918, 0x1716151413121110,
                                        0x0f0e0d0c0b0a0908, 0x0706050403020100);
    return _mm512_add_epi8(counting, _mm512_set1_epi8((char)first));
}

/* Shuffling two words is cheaper than loading across cache lines for each probe. */
TARGET_AVX512 INLINED void sweep_loop_avx512(seq_sweep *sweep, bool marks, int probes) {
    sweep_state state = sweep_begin(sweep);
    __m512i marked = _mm512_set1_epi8((char)sweep->marked), least = _mm512_set1_epi8(1);
    __m512i heeded = _mm512_set1_epi8((char)~state.sieve.ignored);
    __m512i next = _mm512_loadu_si512(sweep->bytes);
#pragma GCC unroll 4
    for (size_t w = 0; w < state.sweep.words; w++) {
        __m512i word = next, misses = word ^ _mm512_set1_epi8((char)state.sieve.values[0]);
        next = _mm512_loadu_si512(state.sweep.bytes + w * 64 + 64);
        if (marks) {
            least = _mm512_min_epi8(least, word ^ _mm512_set1_epi8(ESCAPE));
            sweep_mark(&state, w, _mm512_cmpeq_epi8_mask(word, marked));
        }
#pragma GCC unroll 4
        for (int i = 1; i < probes; i++) {
            __m512i shifted =
                _mm512_permutex2var_epi8(word, counting_from(state.sieve.offsets[i]), next);
            misses |= shifted ^ _mm512_set1_epi8((char)state.sieve.values[i]);
        }
        if (probes)
            state.sweep.starts[w] = _mm512_testn_epi8_mask(misses, heeded);
    }
    sweep->wide = _mm512_cmplt_epi8_mask(least, _mm512_set1_epi8(1));
}

TARGET_AVX512 static inline uint64_t nonzero_avx512(const uint64_t *words) {
    __m512i eight = _mm512_loadu_si512(words);
    return _mm512_test_epi64_mask(eight, eight);
}

TARGET_AVX512 static void sweep_avx512(seq_sweep *sweep) {
    RUN_SWEEP(sweep_loop_avx512, sweep);
    if (sweep->sieve)
        sweep_summarise(sweep, nonzero_avx512);
}

TARGET_AVX512 static void shift_avx512(uint64_t *restrict to, const uint64_t *restrict from,
                                       size_t shift, size_t words) {
    shift_words(to, from, shift, words);
}

TARGET_AVX512 static void squeeze_avx512(const uint8_t *bytes, const uint64_t *keep,
                                         const uint32_t *ranks, size_t words, uint8_t *kept) {
#pragma GCC unroll 4
    for (size_t w = 0; w < words; w++) {
        __m512i word = _mm512_loadu_si512(bytes + w * 64);
        _mm512_storeu_si512(kept + ranks[w], _mm512_mask_compress_epi8(word, keep[w], word));
    }
}

/* Compresses the bytes 0 to 63 by the word, and widens them sixteen at a time. */
TARGET_AVX512 INLINED void list_word_avx512(const uint64_t *mask, const uint32_t *ranks, size_t w,
                                            uint32_t *offsets) {
    __m512i found = _mm512_mask_compress_epi8(counting_from(0), mask[w], counting_from(0));
    __m512i base = _mm512_set1_epi32((int)(w * 64));
    uint32_t at = ranks[w];
    do {
        __m512i sixteen = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(found));
        _mm512_storeu_si512(offsets + at, _mm512_add_epi32(base, sixteen));
        found = _mm512_alignr_epi32(found, found, 4);
        at += 16;
    } while (at < ranks[w + 1]);
}

/* Lists eight words at once if no half of one has two bits, as with the ends of most lines. */
TARGET_AVX512 INLINED bool list_sparse_avx512(const uint64_t *mask, const uint32_t *ranks, size_t w,
                                              uint32_t *offsets) {
    __m512i halves = _mm512_loadu_si512(mask + w);
    __m512i below = _mm512_sub_epi32(halves, _mm512_set1_epi32(1));
    if (_mm512_test_epi32_mask(halves, below))
        return false;
    __m512i bases =
        _mm512_slli_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(counting_from(0))), 5);
    __m512i found = _mm512_add_epi32(_mm512_add_epi32(bases, _mm512_set1_epi32((int)(w * 64))),
                                     _mm512_popcnt_epi32(below));
    _mm512_storeu_si512(
        offsets + ranks[w],
        _mm512_mask_compress_epi32(found, _mm512_test_epi32_mask(halves, halves), found));
    return true;
}

TARGET_AVX512 static void list_avx512(const uint64_t *mask, const uint32_t *ranks, size_t words,
                                      uint32_t *offsets) {
    size_t w = 0;
    for (bool sparse = ranks[words] <= words * 3 / 2; sparse && w + 8 <= words; w += 8)
        if (!list_sparse_avx512(mask, ranks, w, offsets))
            for (size_t i = w; i < w + 8; i++)
                list_word_avx512(mask, ranks, i, offsets);
    for (; w < words; w++)
        list_word_avx512(mask, ranks, w, offsets);
}

#endif

const seq_kernels *seq_kernels_for(cpu_kernels level) {
    static const seq_kernels versions[] = {
        {mark_probe_portable, mark_set_portable, sweep_portable, rank_portable, list_portable,
         squeeze_portable, shift_portable},
#if CPU_X86
        {mark_probe_avx2, mark_set_avx2, sweep_avx2, rank_avx2, list_avx2, squeeze_avx2,
         shift_avx2},
        {mark_probe_avx512, mark_set_avx512, sweep_avx512, rank_avx2, list_avx512, squeeze_avx512,
         shift_avx512},
#endif
    };
    return &versions[level];
}
