/* Products in a monoid of any size, by a table from (element, symbol) to element that is filled
 * as the data asks for it. Several stretches are walked at once, so that their look-ups overlap. */
#ifndef INDEX_WALK_H
#define INDEX_WALK_H

#include "rule/index/monoid.h"
#include "rule/index/symbols.h"

enum {
    WALK_LANES = 8
};

/* When the table would outgrow the caches, symbols are split into parts of fewer positions, which
 * need fewer columns. Row 0 and column 0 stand for "not yet known", and lead to row 0.
 * {0} is empty. */
typedef struct {
    unsigned parts;
    unsigned width_bits;
    uint16_t columns[SYMBOL_BITS][SYMBOL_COUNT]; /* by part and symbol */
    vec_u32 column_elements;                     /* of column 1 and up */
    vec_u32 cells; /* the offset of the next row; element e has row e + 1 */
} walk_table;

void walk_release(walk_table *table);

MUST_USE educe_status symbol_element(educe_job *job, monoid *m, const symbol_rows *symbols,
                                     unsigned symbol, uint32_t *element);

/* Multiplies `element` by the byte columns from `from` up to `to`. */
MUST_USE educe_status walk_one(educe_job *job, walk_table *table, monoid *m,
                               const symbol_rows *symbols, size_t from, size_t to,
                               uint32_t *element);

/* The products of `count` consecutive blocks of `block_bytes` byte columns. */
MUST_USE educe_status walk_blocks(educe_job *job, walk_table *table, monoid *m,
                                  const symbol_rows *symbols, size_t block_bytes, size_t count,
                                  uint32_t *products);

#endif
