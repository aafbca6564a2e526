/* From a problem to positions. */
#ifndef RULE_FIT_SETTLE_H
#define RULE_FIT_SETTLE_H

#include "rule/fit/trellis.h"

/* Finds the least cost, and fixes the parameters in turn, each at the feasible position nearest to
 * a fraction of the way through what the earlier ones leave it. It chooses among the thresholds,
 * the boxes and the trellis. `t` is room for the last, and holds the futures of wrong runs. */
MUST_USE educe_status fit_settle(educe_job *job, fit_problem *problem, trellis *t,
                                 const double *fractions, fit_outcome *outcome);

#endif
