/* Block products for semigroups of up to 16 members, by table look-ups inside vector registers.
 * Neighbours are multiplied in pairs, level by level, so nothing waits on a serial chain. */
#ifndef INDEX_PAIRWISE_H
#define INDEX_PAIRWISE_H

#include "rule/index/symbols.h"

#include <stdbool.h>

enum {
    PAIRWISE_MAX = 16,
    PAIRWISE_UNKNOWN = 0x80,
    PAIRWISE_PADDING = 256 /* bytes that may be touched past the end of each array */
};

typedef struct {
    unsigned size;
    uint8_t members[SYMBOL_COUNT];              /* by symbol, or PAIRWISE_UNKNOWN */
    uint8_t times[PAIRWISE_MAX * PAIRWISE_MAX]; /* at size * left + right; otherwise unknown */
} pairwise_tables;

/* Leaves in `products` the member for each `block_bytes` of the first `bytes` of the rows.
 * `block_bytes` is a power of two, and `products` has room for `bytes`. Returns false if a symbol
 * is unknown. */
typedef bool pairwise_kernel(const pairwise_tables *tables, const symbol_rows *symbols,
                             size_t bytes, size_t block_bytes, uint8_t *products);

#if CPU_X86
pairwise_kernel pairwise_avx2, pairwise_avx512;
#endif

/* NULL without vector instructions, where walking a table is faster. */
static inline pairwise_kernel *pairwise_kernel_for(cpu_kernels kernels) {
#if CPU_X86
    if (kernels != KERNELS_PORTABLE)
        return kernels == KERNELS_AVX512 ? pairwise_avx512 : pairwise_avx2;
#endif
    (void)kernels;
    return NULL;
}

#endif
