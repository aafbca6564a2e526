/* An exact fit for parameters that are plain thresholds (logic/thresholds.h), without a monoid.
 *
 * The verdict on a label depends only on its own windows and on the set of thresholds that it has
 * passed. Those sets grow along the data, so the best fit is a cheapest chain of subsets: l 2^l
 * steps for each label, where the monoid would take 3^l times the automaton's 2^l states. */
#ifndef RULE_FIT_BY_THRESHOLDS_H
#define RULE_FIT_BY_THRESHOLDS_H

#include "rule/fit/problem/outcome.h"

/* For fit_settle. */
MUST_USE educe_status fit_by_thresholds(educe_job *job, fit_problem *problem,
                                        const double *fractions, fit_outcome *outcome);

#endif
