/* How far from its one free variable a formula looks. */
#ifndef STREAM_REACH_H
#define STREAM_REACH_H

#include "rule/logic/formula.h"

typedef struct {
    int64_t low, high;
} offset_range;

/* The formula with its free variable, if it has one, numbered 0. */
static inline const formula *formula_of_zero(formula_store *store, const formula *unary) {
    uint32_t variable = unary->positions ? (uint32_t)__builtin_ctzll(unary->positions) : 0;
    return formula_replace(store, unary, variable, term_at(0, 0));
}

/* Whether a count's event and stop speak only of their own position. */
static inline bool formula_counts_alone(const formula *count) {
    uint64_t inside = count->parts[0]->positions | count->parts[1]->positions;
    return !(inside & ~formula_bit(count->variable));
}

/* The offsets from the free variable at which an `exists` can have its witness, as far as the
 * comparisons that it and the quantifiers directly inside it require tell. Returns false if they
 * leave it unbounded. */
bool reach_of_witness(formula_store *store, const formula *quantifier, offset_range *range);

/* The offsets at which the free variable, which there must be, is written. */
MUST_USE educe_status reach_of_terms(educe_job *job, const formula *whole, offset_range *range);

#endif
