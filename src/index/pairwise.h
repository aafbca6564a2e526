/* Block products for semigroups of up to 16 members, with both tables held in AVX-512 registers.
 * Neighbours are multiplied in pairs, level by level, so nothing waits on a serial chain. */
#ifndef INDEX_PAIRWISE_H
#define INDEX_PAIRWISE_H

#include "index/symbols.h"

#include <stdbool.h>

enum {
    PAIRWISE_MAX = 16,
    PAIRWISE_UNKNOWN = 0x80,
    PAIRWISE_PADDING = 128 /* bytes that may be touched past the end of each array */
};

typedef struct {
    uint8_t members[SYMBOL_COUNT]; /* by symbol, or PAIRWISE_UNKNOWN */
    uint8_t times[PAIRWISE_MAX][PAIRWISE_MAX];
} pairwise_tables;

#if CPU_X86
/* Leaves in `products` the member for each `block_bytes` bytes of the rows, a power of two.
 * `products` has room for `bytes`. Returns false if a symbol is unknown. */
bool pairwise_products(const pairwise_tables *tables, const uint8_t *symbols, unsigned rows,
                       size_t row_bytes, size_t bytes, size_t block_bytes, uint8_t *products);
#endif

#endif
