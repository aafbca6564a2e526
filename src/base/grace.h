/* A little more time for saving what has been found, after a job has been cancelled. */
#ifndef BASE_GRACE_H
#define BASE_GRACE_H

#include "base/job.h"

typedef struct {
    educe_job job;
    double deadline;
} grace_period;

/* Its job ignores the cancellation of `cancelled`, and is cancelled itself after so many seconds.
 * It needs no release, and must not be moved. */
void grace_begin(grace_period *grace, educe_job *cancelled, double seconds);

/* The status of work under a grace period, for `job`. Running out of time is no failure. */
MUST_USE educe_status grace_outcome(educe_job *job, educe_status status);

#endif
