/* Turns letter planes into bytes that each hold every letter of a few neighbouring positions, so
 * that one table look-up multiplies by several positions at once.
 *
 * With `rows` planes (1, 2, 4 or 8) a symbol covers s = 8 / rows positions. Byte i of row j covers
 * those from 8i + js on, and its bit ps + t is plane p at the t-th of them. That is a transposition
 * within each byte column, which needs no shuffles. */
#ifndef INDEX_SYMBOLS_H
#define INDEX_SYMBOLS_H

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

enum {
    SYMBOL_BITS = 8,
    SYMBOL_COUNT = 256
};

/* Rows of symbols, and what a symbol stands for. */
typedef struct {
    const uint8_t *bytes;
    size_t row_bytes;
    unsigned rows;
    const uint64_t *classes; /* if not NULL, a symbol is one position with these letters */
} symbol_rows;

/* Reads `words` words of each plane, where NULL stands for zeros. Row j is written from
 * out + j * row_words. */
void symbols_transpose(cpu_kernels kernels, const uint64_t *const *planes, unsigned rows,
                       size_t words, uint64_t *out, size_t row_words);

/* The letters of the t-th position of a symbol, one bit for each plane. */
static inline uint64_t symbol_letters(unsigned symbol, unsigned rows, unsigned t) {
    uint64_t letters = 0;
    for (unsigned plane = 0; plane < rows; plane++)
        letters |= (uint64_t)(symbol >> (plane * (SYMBOL_BITS / rows) + t) & 1) << plane;
    return letters;
}

#endif
