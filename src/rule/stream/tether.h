/* Turns `exists z` into counts when z is tied to one other variable, the anchor, by
 * - bounds on their distance, and its remainders;
 * - gaps: no position between them, or none with some remainder, has some property. */
#ifndef STREAM_TETHER_H
#define STREAM_TETHER_H

#include "rule/logic/formula.h"

/* Whether it has two or more free variables. */
static inline bool formula_relates(const formula *part) {
    return __builtin_popcountll(part->positions) >= 2;
}

/* The counts cover every z but those at the few offsets [nearest, farthest] from the anchor, and
 * those for which a gap is vacuous. */
typedef struct {
    const formula *counts;
    int32_t nearest, farthest;
} tether_result;

/* Returns false if some conjunct of the body has another form. */
bool tether_cut(formula_store *store, uint32_t variable, uint32_t anchor, const formula *body,
                tether_result *result);

/* When a conjunct that is a gap holds merely because one of its ends is undefined. */
const formula *tether_vacuous(formula_store *store, const formula *conjunct);

#endif
