#include "stream/pack.h"

#include "base/bits.h"

#include <string.h>

#if CPU_X86
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

static const uint64_t EACH_SYMBOL = 0x0001000100010001U;

/* Moves four fields of `width` bits, the lowest of `bits`, to bit `at` of four symbols. */
typedef uint64_t spreader(uint64_t bits, unsigned width, unsigned at);

static inline uint64_t spread_by_shifts(uint64_t bits, unsigned width, unsigned at) {
    bits &= bits_low(4 * width);
    bits = (bits | bits << (32 - 2 * width)) & bits_low(2 * width) * 0x0000000100000001U;
    return ((bits | bits << (16 - width)) & bits_low(width) * EACH_SYMBOL) << at;
}

INLINE void pack_width(spreader *spread, uint16_t *symbols, const plane_view *inputs,
                       unsigned planes, size_t first, size_t words, unsigned width) {
    unsigned group_count = 16 / width;
    for (size_t word = 0; word < words; word++) {
        uint64_t groups[16] = {0};
        for (unsigned plane = 0; plane < planes; plane++) {
            uint64_t bits = plane_view_word(inputs[plane], first + word);
#pragma GCC unroll 16
            for (unsigned group = 0; group < group_count; group++)
                groups[group] |= spread(bits >> 4 * width * group, width, plane * width);
        }
#pragma GCC unroll 16
        for (unsigned group = 0; group < group_count; group++)
            memcpy(symbols + (word * group_count + group) * 4, &groups[group], sizeof *groups);
    }
}

INLINE void pack_with(spreader *spread, uint16_t *symbols, const plane_view *inputs,
                      unsigned planes, size_t first, size_t words, unsigned width) {
    if (width == 8)
        pack_width(spread, symbols, inputs, planes, first, words, 8);
    else if (width == 4)
        pack_width(spread, symbols, inputs, planes, first, words, 4);
    else if (width == 2)
        pack_width(spread, symbols, inputs, planes, first, words, 2);
    else
        pack_width(spread, symbols, inputs, planes, first, words, 1);
}

#if CPU_X86
TARGET_AVX2 static inline uint64_t spread_by_deposit(uint64_t bits, unsigned width, unsigned at) {
    return _pdep_u64(bits, bits_low(width) * EACH_SYMBOL << at);
}

TARGET_AVX2 static void pack_by_deposit(uint16_t *symbols, const plane_view *inputs,
                                        unsigned planes, size_t first, size_t words,
                                        unsigned width) {
    pack_with(spread_by_deposit, symbols, inputs, planes, first, words, width);
}
#endif

void pack_symbols(cpu_kernels kernels, uint16_t *symbols, const plane_view *inputs, unsigned planes,
                  size_t first, size_t words, unsigned width) {
#if CPU_X86
    if (kernels != KERNELS_PORTABLE) {
        pack_by_deposit(symbols, inputs, planes, first, words, width);
        return;
    }
#endif
    (void)kernels;
    pack_with(spread_by_shifts, symbols, inputs, planes, first, words, width);
}
