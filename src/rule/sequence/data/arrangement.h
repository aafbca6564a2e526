/* The order in which the logic sees data that is grouped, sorted or on the reverse strand.
 *
 * One pass in file order stores the planes and finds each position's group and sort key. A merge
 * sort gives the ranks and a counting sort the ordinals. A strand needs only the bounds of its
 * records. Whatever grows with the data is in spools. */
#ifndef SEQUENCE_DATA_ARRANGEMENT_H
#define SEQUENCE_DATA_ARRANGEMENT_H

#include "base/spool.h"

/* A permutation and its inverse; the identity if they are NULL. */
typedef struct {
    spool stores[2];
    const uint32_t *before_of, *after_of; /* from the new number to the old, and back */
} seq_permutation;

typedef struct {
    bool built, attached;
    uint64_t count;
    seq_permutation sorting;  /* places to ranks */
    seq_permutation grouping; /* ranks to ordinals */
    spool record_store;
    const uint64_t *records; /* the ordinal at which each starts, then the count */
    uint64_t record_count;
} seq_arrangement;

static inline uint64_t seq_permute(const uint32_t *table, uint64_t number) {
    return table ? table[number] : number;
}

/* The ordinal of a place in sorted or grouped data. */
static inline uint64_t seq_permuted(const seq_arrangement *order, uint64_t place) {
    return seq_permute(order->grouping.after_of, seq_permute(order->sorting.after_of, place));
}

#endif
