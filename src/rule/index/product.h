/* From the letter planes of a stretch of data to monoid elements, by the fastest kernel that the
 * monoid's size and the processor allow. */
#ifndef INDEX_PRODUCT_H
#define INDEX_PRODUCT_H

#include "rule/index/pairwise.h"
#include "rule/index/semigroup.h"
#include "rule/index/walk.h"

enum {
    PLANE_GROUPS = MONOID_MAX_LETTERS / SYMBOL_BITS
};

typedef struct {
    void *bytes;
    size_t size;
} aligned_room;

/* One thread's tables and scratch space. Set the first two fields, and zero the others. */
typedef struct {
    monoid *m;
    unsigned plane_count;

    const uint64_t *planes[MONOID_MAX_LETTERS];
    size_t count;
    aligned_room symbol_room;
    symbol_rows symbols;
    walk_table walk;

    semigroup small;
    pairwise_tables pairwise;
    aligned_room member_room;
    bool has_pieces; /* that room holds the members of the loaded positions, piece by piece */

    /* More than eight planes are folded, eight at a time, into the combinations that occur. */
    uint16_t *refined[PLANE_GROUPS]; /* 1 + the class, by the class so far and the next byte */
    uint64_t classes[PLANE_GROUPS][SYMBOL_COUNT];
    unsigned class_counts[PLANE_GROUPS];
    bool too_many_classes;
} multiplier;

void multiplier_release(multiplier *x);

/* Takes the next `count` positions. The planes must stay until the next call. */
MUST_USE educe_status multiplier_load(educe_job *job, multiplier *x, const uint64_t *const *planes,
                                      size_t count);

uint64_t multiplier_letters(const multiplier *x, size_t position);

/* Multiplies `element` by the loaded positions from `from` up to `to`. */
MUST_USE educe_status multiplier_range(educe_job *job, multiplier *x, size_t from, size_t to,
                                       uint32_t *element);

/* The products of the first `count` blocks, whose size is a power of two. */
MUST_USE educe_status multiplier_blocks(educe_job *job, multiplier *x, size_t block_size,
                                        size_t count, uint32_t *products);

#endif
