/* Jobs that cancel themselves when their time is up. They need no release, and must not be moved.
 */
#ifndef BASE_GRACE_H
#define BASE_GRACE_H

#include "base/job.h"

typedef struct {
    educe_job job;
    double deadline; /* on the clock */
} grace_period;

/* For a part of the caller's work. It reports progress to the caller, and ends with it. */
void grace_limit(grace_period *part, educe_job *caller, double deadline);

/* A little more time for saving what has been found. It ignores the cancellation of `cancelled`. */
void grace_begin(grace_period *grace, educe_job *cancelled, double seconds);

/* The status of work under a grace period, for `job`. Running out of time is no failure. */
MUST_USE educe_status grace_outcome(educe_job *job, educe_status status);

#endif
