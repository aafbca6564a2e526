/* From the best paths of a trellis to positions. */
#ifndef RULE_FIT_SETTLE_H
#define RULE_FIT_SETTLE_H

#include "rule/fit/trellis.h"

typedef struct {
    uint64_t first, last;
} position_range;

typedef struct {
    uint64_t positions[MONOID_MAX_VARIABLES];
    position_range ranges[MONOID_MAX_VARIABLES]; /* over all the best fits */
    int64_t cost;
    vec_u32 overruled; /* examples */
} fit_outcome;

void fit_outcome_release(fit_outcome *outcome);

/* The position a fraction of the way through a range, rounded down. */
uint64_t position_range_aim(position_range range, double fraction);

/* Fixes the parameters in turn, each at the feasible position nearest to a fraction of the way
 * through what the earlier ones leave it. The layout, whose parameters are free at first, ends
 * with all of them fixed. */
MUST_USE educe_status fit_settle(educe_job *job, fit_problem *problem, trellis *t,
                                 fit_layout *layout, const double *fractions, fit_outcome *outcome);

#endif
