/* Each kernel is written once, as a loop that the compiler vectorises, and is instantiated for each
 * level of instructions. Only carries and bit reversal need intrinsics.
 *
 * "Since" is an addition: a carry is generated where the event happens and propagated while nothing
 * stops it. Counters work a word at a time, by depositing a pattern on the word's events. */
#include "rule/stream/program/kernels.h"

#include "base/memory.h"

#if CPU_X86
#include <immintrin.h>
#endif

static const uint64_t EACH_BYTE = 0x0101010101010101U;

/* Bits 0, period, 2 * period and so on. */
static uint64_t every(uint64_t period) {
    uint64_t bits = 1;
    for (uint64_t width = period; width < 64; width *= 2)
        bits |= bits << width;
    return bits;
}

INLINED uint64_t shifted_up(uint64_t bits, uint64_t distance) {
    return distance < 64 ? bits << distance : 0;
}

void stream_fill_phase(uint64_t *out, size_t words, int64_t first, int64_t modulus,
                       int64_t residue) {
    uint64_t pattern = every((uint64_t)modulus);
    int64_t ahead = floor_mod(residue - first, modulus), step = floor_mod(-64, modulus);
    size_t filled = MIN(words, (size_t)modulus);
    for (size_t i = 0; i < filled; i++) {
        out[i] = shifted_up(pattern, (uint64_t)ahead);
        ahead += ahead + step >= modulus ? step - modulus : step;
    }
    for (; filled < words; filled *= 2)
        memcpy(out + filled, out, MIN(filled, words - filled) * sizeof *out);
}

INLINED void copy_words(uint64_t *restrict out, plane_view in, size_t words) {
    if (in.shift)
        for (size_t i = 0; i < words; i++)
            out[i] = plane_view_word(in, i);
    else
        for (size_t i = 0; i < words; i++)
            out[i] = in.words[i] ^ in.flip;
}

INLINED uint64_t join(uint64_t a, uint64_t b, bool exclusive) {
    return exclusive ? a ^ b : a & b;
}

INLINED void join_words(uint64_t *restrict out, plane_view a, plane_view b, size_t words,
                        bool exclusive) {
    plane_view first = a.shift ? a : b, second = a.shift ? b : a;
    if (second.shift)
        for (size_t i = 0; i < words; i++)
            out[i] = join(plane_view_word(first, i), plane_view_word(second, i), exclusive);
    else if (first.shift)
        for (size_t i = 0; i < words; i++)
            out[i] = join(plane_view_word(first, i), second.words[i] ^ second.flip, exclusive);
    else
        for (size_t i = 0; i < words; i++)
            out[i] = join(first.words[i] ^ first.flip, second.words[i] ^ second.flip, exclusive);
}

INLINED uint64_t count_words(const uint64_t *in, size_t words) {
    uint64_t count = 0;
    for (size_t i = 0; i < words; i++)
        count += (uint64_t)__builtin_popcountll(in[i]);
    return count;
}

INLINED void add_to_each(uint64_t *restrict out, const uint64_t *in, uint64_t amount,
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] + amount;
}

INLINED bool all_words_equal(const uint64_t *in, uint64_t word, size_t words) {
    uint64_t difference = 0;
    for (size_t i = 0; i < words; i++)
        difference |= in[i] ^ word;
    return !difference;
}

static void mirror_portable(uint64_t *out, const uint64_t *in, size_t words) {
    for (size_t i = 0; i < words; i++) {
        uint64_t word = __builtin_bswap64(in[words - 1 - i]);
        word = (word >> 4 & 0x0f * EACH_BYTE) | (word & 0x0f * EACH_BYTE) << 4;
        word = (word >> 2 & 0x33 * EACH_BYTE) | (word & 0x33 * EACH_BYTE) << 2;
        out[i] = (word >> 1 & 0x55 * EACH_BYTE) | (word & 0x55 * EACH_BYTE) << 1;
    }
}

/* The carries of (set | keep) + set are the latch's earlier states. */
static bool latch_portable(uint64_t *out, const uint64_t *set, const uint64_t *keep, size_t words,
                           bool carry) {
    for (size_t i = 0; i < words; i++) {
        uint64_t sum = (set[i] | keep[i]) + set[i];
        out[i] = set[i] | (keep[i] & ~(sum + carry));
        carry = (sum < set[i]) | ((sum == UINT64_MAX) & carry);
    }
    return carry;
}

/* Moves the low bits of `bits`, in order, to the places of the set bits of `places`. */
typedef uint64_t (*deposit_fn)(uint64_t bits, uint64_t places);

static inline uint64_t deposit_portable(uint64_t bits, uint64_t places) {
    uint64_t result = 0;
    for (; places && bits; bits >>= 1, places &= places - 1)
        result |= places & -places & -(bits & 1);
    return result;
}

/* All the bits from the n-th event on, counting from 1. Written without branches. */
INLINED uint64_t from_event(uint64_t events, uint64_t n, deposit_fn deposit) {
    return -deposit((uint64_t)(n <= 64) << ((n - 1) & 63), events);
}

INLINED uint64_t tally_threshold(uint64_t *out, const uint64_t *event, const uint64_t *keep,
                                 size_t words, uint64_t number, uint64_t count,
                                 deposit_fn deposit) {
    for (size_t i = 0; i < words; i++) {
        uint64_t events = event[i], resets = ~keep[i], next = resets & -resets;
        uint64_t result =
            -(uint64_t)(count >= number) | from_event(events, number - count, deposit);
        uint64_t last_run = events >> (63 - __builtin_clzll(resets | 1));
        count = (count & -(uint64_t)!resets) + (uint64_t)__builtin_popcountll(last_run);
        /* One run after a reset at a time, while enough events are left. */
        for (result &= next - 1; (uint64_t)__builtin_popcountll(events &= -next) >= number;) {
            resets ^= next;
            next = resets & -resets;
            result |= from_event(events, number, deposit) & (next - 1);
        }
        out[i] = result;
    }
    return count;
}

/* The goal holds from every k-th event up to the next event: a subtraction fills those ranges. */
INLINED uint64_t tally_modulo(uint64_t *out, const uint64_t *event, const uint64_t *keep,
                              size_t words, tally_goal goal, uint64_t count, deposit_fn deposit) {
    uint64_t modulus = goal.modulus, pattern = every(modulus);
    uint8_t reduced[65];
    for (unsigned added = 0; added <= 64; added++)
        reduced[added] = (uint8_t)(added % modulus);
    for (size_t i = 0; i < words; i++) {
        uint64_t resets = ~keep[i], result = 0;
        for (uint64_t from = 1;; count = 0) {
            uint64_t next = resets & -resets, run = next - from, events = event[i] & run;
            uint64_t missing = goal.number - count + (goal.number < count ? modulus : 0);
            uint64_t on = deposit(shifted_up(pattern, (missing ? missing : modulus) - 1), events);
            uint64_t off = deposit(shifted_up(pattern, missing), events);
            result |= (off - on - (missing ? 0 : from)) & run;
            count += reduced[__builtin_popcountll(events)];
            count -= count >= modulus ? modulus : 0;
            if (!next)
                break;
            resets ^= next;
            from = next;
        }
        out[i] = result;
    }
    return count;
}

/* Moves each bit of a byte to a byte of its own. */
INLINED uint64_t spread_byte(uint64_t byte) {
    uint64_t one_bit_each = (byte & 255) * EACH_BYTE & 0x8040201008040201U;
    return (one_bit_each + 0x7f * EACH_BYTE) >> 7 & EACH_BYTE;
}

/* One word of a slide whose level stays within 64 of zero. Each position's level is a byte, biased
 * by 128, and one multiplication adds up the changes of eight positions. */
typedef uint64_t (*slide_fn)(uint64_t up, uint64_t down, int64_t level);

static inline uint64_t slide_word_portable(uint64_t up, uint64_t down, int64_t level) {
    uint64_t result = 0, biased = (uint64_t)(level + 128);
#pragma GCC unroll 8
    for (unsigned at = 0; at < 64; at += 8) {
        uint64_t levels = (biased + spread_byte(up >> at) - spread_byte(down >> at)) * EACH_BYTE;
        result |= ((levels >> 7 & EACH_BYTE) * 0x0102040810204080U) >> 56 << at;
        biased = levels >> 56;
    }
    return result;
}

INLINED int64_t slide_words(uint64_t *out, plane_view entering, plane_view leaving, size_t words,
                            int64_t level, slide_fn slide_word) {
    for (size_t i = 0; i < words; i++) {
        uint64_t in = plane_view_word(entering, i), gone = plane_view_word(leaving, i);
        uint64_t up = in & ~gone, down = gone & ~in;
        int64_t rise = __builtin_popcountll(up), fall = __builtin_popcountll(down);
        bool may_cross = (uint64_t)(level + rise) < (uint64_t)(rise + fall);
        out[i] = may_cross ? slide_word(up, down, level) : -(uint64_t)(level >= 0);
        level += rise - fall;
    }
    return level;
}

/* Writes eight numbers at a time, needed or not, which spares most mispredicted branches. */
INLINED size_t list_words(uint64_t *out, const uint64_t *in, size_t words, uint64_t first) {
    size_t count = 0;
    for (size_t i = 0; i < words; i++, first += 64) {
        uint64_t *next = out + count;
        count += (size_t)__builtin_popcountll(in[i]);
        for (uint64_t bits = in[i]; bits; next += 8)
#pragma GCC unroll 8
            for (size_t j = 0; j < 8; j++, bits &= bits - 1)
                next[j] = first + (uint64_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
    }
    return count;
}

static size_t list_portable(uint64_t *out, const uint64_t *in, size_t words, uint64_t first) {
    return list_words(out, in, words, first);
}

#if CPU_X86
TARGET_AVX2 static size_t list_avx2(uint64_t *out, const uint64_t *in, size_t words,
                                    uint64_t first) {
    return list_words(out, in, words, first);
}

TARGET_AVX512 static size_t list_avx512(uint64_t *out, const uint64_t *in, size_t words,
                                        uint64_t first) {
    const __m512i offsets =
        _mm512_setr_epi64(0, 8, 16, 24, 32, 40, 48, 56) * (long long)EACH_BYTE + 0x0706050403020100;
    size_t count = 0;
    for (size_t i = 0; i < words; i++, first += 64) {
        __m512i found = _mm512_maskz_compress_epi8(in[i], offsets);
        size_t end = count + (size_t)__builtin_popcountll(in[i]);
        for (; count < end; count += 16) {
            __m128i bytes = _mm512_castsi512_si128(found);
            _mm512_storeu_si512(out + count, _mm512_cvtepu8_epi64(bytes) + (long long)first);
            _mm512_storeu_si512(out + count + 8,
                                _mm512_cvtepu8_epi64(_mm_srli_si128(bytes, 8)) + (long long)first);
            found = _mm512_alignr_epi64(found, found, 2);
        }
        count = end;
    }
    return count;
}

TARGET_AVX2 static inline uint64_t deposit_bmi2(uint64_t bits, uint64_t places) {
    return _pdep_u64(bits, places);
}

/* Which lanes receive a carry, by one more addition over a bit per lane. The bit above them is the
 * carry out. */
static inline unsigned lane_carries(unsigned generate, unsigned propagate, bool carry) {
    return (2 * generate + propagate + carry) ^ propagate;
}

TARGET_AVX2 static bool latch_avx2(uint64_t *out, const uint64_t *set, const uint64_t *keep,
                                   size_t words, bool carry) {
    const __m256i lane = _mm256_setr_epi64x(0, 1, 2, 3), one = _mm256_set1_epi64x(1);
    size_t i = 0;
    for (; i + 4 <= words; i += 4) {
        __m256i sets = _mm256_loadu_si256((const __m256i *)(set + i));
        __m256i keeps = _mm256_loadu_si256((const __m256i *)(keep + i));
        __m256i sum = _mm256_add_epi64(sets | keeps, sets);
        unsigned generate = (unsigned)_mm256_movemask_pd((__m256d)(sets | (keeps & ~sum)));
        unsigned propagate = (unsigned)_mm256_movemask_pd((__m256d)((keeps & ~sets) == -1));
        unsigned carries = lane_carries(generate, propagate, carry);
        sum = _mm256_add_epi64(sum, _mm256_srlv_epi64(_mm256_set1_epi64x(carries), lane) & one);
        _mm256_storeu_si256((__m256i *)(out + i), sets | (keeps & ~sum));
        carry = carries >> 4;
    }
    return latch_portable(out + i, set + i, keep + i, words - i, carry);
}

TARGET_AVX512 static bool latch_avx512(uint64_t *out, const uint64_t *set, const uint64_t *keep,
                                       size_t words, bool carry) {
    const __m512i ones = _mm512_set1_epi64(-1);
    size_t i = 0;
    for (; i + 8 <= words; i += 8) {
        __m512i sets = _mm512_loadu_si512(set + i), keeps = _mm512_loadu_si512(keep + i);
        __m512i sum = _mm512_add_epi64(sets | keeps, sets);
        unsigned carries = lane_carries(_mm512_cmplt_epu64_mask(sum, sets),
                                        _mm512_cmpeq_epi64_mask(sum, ones), carry);
        sum = _mm512_mask_sub_epi64(sum, (__mmask8)carries, sum, ones);
        _mm512_storeu_si512(out + i, sets | (keeps & ~sum));
        carry = carries >> 8;
    }
    return latch_portable(out + i, set + i, keep + i, words - i, carry);
}

/* Here a byte's running sum is four shifts and additions in each half, plus the half before. */
TARGET_AVX2 static inline uint64_t slide_word_avx2(uint64_t up, uint64_t down, int64_t level) {
    const __m256i source = _mm256_setr_epi64x(0, EACH_BYTE, 2 * EACH_BYTE, 3 * EACH_BYTE);
    const __m256i bit = _mm256_set1_epi64x((long long)0x8040201008040201U);
    uint64_t result = 0;
    for (unsigned at = 0; at < 64; at += 32) {
        __m256i ups = _mm256_shuffle_epi8(_mm256_set1_epi32((int)(up >> at)), source) & bit;
        __m256i downs = _mm256_shuffle_epi8(_mm256_set1_epi32((int)(down >> at)), source) & bit;
        __m256i sums = _mm256_sub_epi8(_mm256_cmpeq_epi8(downs, bit), _mm256_cmpeq_epi8(ups, bit));
        sums = _mm256_add_epi8(sums, _mm256_bslli_epi128(sums, 1));
        sums = _mm256_add_epi8(sums, _mm256_bslli_epi128(sums, 2));
        sums = _mm256_add_epi8(sums, _mm256_bslli_epi128(sums, 4));
        sums = _mm256_add_epi8(sums, _mm256_bslli_epi128(sums, 8));
        __m256i before = _mm256_permute2x128_si256(sums, sums, 0x08);
        sums = _mm256_add_epi8(sums, _mm256_shuffle_epi8(before, _mm256_set1_epi8(15)));
        sums = _mm256_add_epi8(sums, _mm256_set1_epi8((char)level));
        result |= (uint64_t)(uint32_t)~_mm256_movemask_epi8(sums) << at;
        level += __builtin_popcount((uint32_t)up) - __builtin_popcount((uint32_t)down);
    }
    return result;
}

TARGET_AVX512 static inline uint64_t slide_word_avx512(uint64_t up, uint64_t down, int64_t level) {
    const __m512i one = _mm512_set1_epi8(1);
    const __m512i earlier =
        ~(_mm512_set1_epi64(-1) << _mm512_setr_epi64(0, 8, 16, 24, 32, 40, 48, 56));
    __m512i biased = _mm512_popcnt_epi64(earlier & (long long)up) -
                     _mm512_popcnt_epi64(earlier & (long long)down) + (level + 128);
    biased += _mm512_maskz_mov_epi8(up, one) - _mm512_maskz_mov_epi8(down, one);
    return _mm512_movepi8_mask(_mm512_mullo_epi64(biased, one));
}

TARGET_AVX2 static void mirror_avx2(uint64_t *out, const uint64_t *in, size_t words) {
    const __m256i backwards = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
    const __m256i mirrored_nibble = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15));
    const __m256i nibble = _mm256_set1_epi8(15);
    size_t i = 0;
    for (; i + 4 <= words; i += 4) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(in + words - 4 - i));
        bytes = _mm256_permute4x64_epi64(_mm256_shuffle_epi8(bytes, backwards), 0x4e);
        __m256i low = _mm256_shuffle_epi8(mirrored_nibble, bytes & nibble);
        __m256i high = _mm256_shuffle_epi8(mirrored_nibble, _mm256_srli_epi16(bytes, 4) & nibble);
        _mm256_storeu_si256((__m256i *)(out + i), _mm256_slli_epi16(low, 4) | high);
    }
    mirror_portable(out + i, in, words - i);
}
#endif

#define DEFINE_KERNELS(level, target, mirror_kernel, deposit)                                      \
    target static void copy_##level(uint64_t *out, plane_view in, size_t words) {                  \
        copy_words(out, in, words);                                                                \
    }                                                                                              \
    target static void both_##level(uint64_t *out, plane_view a, plane_view b, size_t words) {     \
        join_words(out, a, b, words, false);                                                       \
    }                                                                                              \
    target static void differ_##level(uint64_t *out, plane_view a, plane_view b, size_t words) {   \
        join_words(out, a, b, words, true);                                                        \
    }                                                                                              \
    target static uint64_t count_##level(const uint64_t *in, size_t words) {                       \
        return count_words(in, words);                                                             \
    }                                                                                              \
    target static bool all_equal_##level(const uint64_t *in, uint64_t word, size_t words) {        \
        return all_words_equal(in, word, words);                                                   \
    }                                                                                              \
    target static uint64_t tally_##level(uint64_t *out, const uint64_t *event,                     \
                                         const uint64_t *keep, size_t words, tally_goal goal,      \
                                         uint64_t count) {                                         \
        return goal.modulus                                                                        \
                   ? tally_modulo(out, event, keep, words, goal, count, deposit)                   \
                   : tally_threshold(out, event, keep, words, goal.number, count, deposit);        \
    }                                                                                              \
    target static int64_t slide_##level(uint64_t *out, plane_view up, plane_view down,             \
                                        size_t words, int64_t start) {                             \
        return slide_words(out, up, down, words, start, slide_word_##level);                       \
    }                                                                                              \
    target static void add_##level(uint64_t *out, const uint64_t *in, uint64_t amount,             \
                                   size_t count) {                                                 \
        add_to_each(out, in, amount, count);                                                       \
    }                                                                                              \
    static const stream_kernels kernels_##level = {                                                \
        copy_##level,  both_##level,      differ_##level, mirror_kernel,                           \
        count_##level, all_equal_##level, latch_##level,  tally_##level,                           \
        slide_##level, list_##level,      add_##level};

DEFINE_KERNELS(portable, , mirror_portable, deposit_portable)
#if CPU_X86
DEFINE_KERNELS(avx2, TARGET_AVX2, mirror_avx2, deposit_bmi2)
DEFINE_KERNELS(avx512, TARGET_AVX512, mirror_avx2, deposit_bmi2)
#endif

const stream_kernels *stream_kernels_for(cpu_kernels level) {
#if CPU_X86
    if (level != KERNELS_PORTABLE)
        return level == KERNELS_AVX512 ? &kernels_avx512 : &kernels_avx2;
#endif
    (void)level;
    return &kernels_portable;
}
