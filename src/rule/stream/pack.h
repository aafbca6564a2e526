/* Packs a few positions of several planes into each 16-bit symbol, for table look-ups. */
#ifndef STREAM_PACK_H
#define STREAM_PACK_H

#include "rule/stream/program/kernels.h"

/* Symbol i gets `width` (1, 2, 4 or 8) bits of each input, from position i * width of the word
 * `first` on. Those of input p go to bit p * width. */
void pack_symbols(cpu_kernels kernels, uint16_t *symbols, const plane_view *inputs, unsigned planes,
                  size_t first, size_t words, unsigned width);

/* Reverses a multiple of eight symbols. */
void pack_reverse(uint16_t *symbols, size_t count);

#endif
