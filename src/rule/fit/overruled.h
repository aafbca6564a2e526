/* The labels that a fit contradicts, as its result shows them. */
#ifndef RULE_FIT_OVERRULED_H
#define RULE_FIT_OVERRULED_H

#include "rule/fit/problem/futures.h"
#include "rule/fit/problem/outcome.h"

#include <educe/fit.h>

typedef struct {
    fit_problem *problem;
    futures *future; /* to which the wrong runs refer */
    const educe_labels *labels;
    const educe_fit_options *options;
    arena *pool; /* of the result */
} overruled_request;

/* Counts them, and lists as many as the options ask for. */
MUST_USE educe_status overruled_list(educe_job *job, overruled_request request, wrong_labels *wrong,
                                     educe_fit_result *result);

#endif
