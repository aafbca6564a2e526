/* Each byte of a plane widens to 8 / width symbols, in a loop that the compiler vectorises. */
#include "rule/stream/pack.h"

#include "base/bits.h"
#include "base/memory.h"

enum {
    TILE_WORDS = 64
};

typedef uint32_t two_symbols __attribute__((may_alias));
typedef uint64_t four_symbols __attribute__((may_alias));

INLINED void add_plane(uint16_t *restrict symbols, const uint64_t *restrict bits, size_t words,
                       unsigned width, unsigned at) {
    const uint8_t *bytes = (const uint8_t *)bits;
    if (width == 8) {
        for (size_t i = 0; i < 8 * words; i++)
            symbols[i] |= (uint16_t)(bytes[i] << at);
    } else if (width == 4) {
        for (size_t i = 0; i < 8 * words; i++)
            ((two_symbols *)symbols)[i] |= ((bytes[i] | (uint32_t)bytes[i] << 12) & 0x000f000f)
                                           << at;
    } else if (width == 2) {
        for (size_t i = 0; i < 8 * words; i++) {
            uint64_t spread = bytes[i] | (uint64_t)bytes[i] << 28;
            ((four_symbols *)symbols)[i] |= ((spread | spread << 14) & 0x0003000300030003U) << at;
        }
    } else {
        static const uint16_t PLACES[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                            256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
        uint16_t bit = (uint16_t)(1 << at);
        for (size_t i = 0; i < 4 * words; i++) {
            uint16_t sixteen;
            memcpy(&sixteen, bytes + 2 * i, sizeof sixteen);
            for (size_t place = 0; place < 16; place++)
                symbols[16 * i + place] |= sixteen & PLACES[place] ? bit : 0;
        }
    }
}

INLINED void pack_tiles(const stream_kernels *kernels, uint16_t *symbols, const plane_view *inputs,
                        unsigned planes, size_t first, size_t words, unsigned width) {
    _Alignas(64) uint64_t bits[TILE_WORDS];
    for (size_t done = 0; done < words; done += TILE_WORDS) {
        size_t size = MIN(words - done, (size_t)TILE_WORDS);
        uint16_t *tile = symbols + done * (64 / width);
        memset(tile, 0, size * (64 / width) * sizeof *tile);
        for (unsigned plane = 0; plane < planes; plane++) {
            kernels->copy(bits, plane_view_moved(inputs[plane], 64 * (int64_t)(first + done)),
                          size);
            add_plane(tile, bits, size, width, plane * width);
        }
    }
}

#if CPU_X86
TARGET_AVX2 static void pack_avx2(uint16_t *symbols, const plane_view *inputs, unsigned planes,
                                  size_t first, size_t words, unsigned width) {
    pack_tiles(stream_kernels_for(KERNELS_AVX2), symbols, inputs, planes, first, words, width);
}

TARGET_AVX512 static void pack_avx512(uint16_t *symbols, const plane_view *inputs, unsigned planes,
                                      size_t first, size_t words, unsigned width) {
    pack_tiles(stream_kernels_for(KERNELS_AVX512), symbols, inputs, planes, first, words, width);
}
#endif

void pack_symbols(cpu_kernels kernels, uint16_t *symbols, const plane_view *inputs, unsigned planes,
                  size_t first, size_t words, unsigned width) {
#if CPU_X86
    if (kernels != KERNELS_PORTABLE) {
        (kernels == KERNELS_AVX2 ? pack_avx2 : pack_avx512)(symbols, inputs, planes, first, words,
                                                            width);
        return;
    }
#endif
    pack_tiles(stream_kernels_for(kernels), symbols, inputs, planes, first, words, width);
}

static uint64_t reversed(uint64_t four) {
    four = four << 32 | four >> 32;
    return (four << 16 & 0xffff0000ffff0000U) | (four >> 16 & 0x0000ffff0000ffffU);
}

void pack_reverse(uint16_t *symbols, size_t count) {
    four_symbols *fours = (four_symbols *)symbols;
    for (size_t low = 0, high = count / 4; low < high--; low++) {
        uint64_t first = fours[low];
        fours[low] = reversed(fours[high]);
        fours[high] = reversed(first);
    }
}
