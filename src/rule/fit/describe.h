/* Positions as a result shows them. */
#ifndef RULE_FIT_DESCRIBE_H
#define RULE_FIT_DESCRIBE_H

#include "rule/fit/problem/problem.h"

#include <educe/fit.h>

/* Both put their texts into the pool. */
MUST_USE educe_status describe_name(educe_job *job, fit_problem *problem, uint64_t ordinal,
                                    arena *pool, const char **name);
MUST_USE educe_status describe_position(educe_job *job, fit_problem *problem, uint64_t ordinal,
                                        arena *pool, educe_shown_position *shown);

#endif
