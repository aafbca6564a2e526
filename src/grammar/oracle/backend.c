#include "grammar/oracle/backend.h"

/* Shorter rounds leave the progress line to the learner. */
static const double LONG_ROUND_SECONDS = 0.5;

educe_status oracle_round_check(educe_job *job, const oracle_round *round, size_t index) {
    double now = clock_seconds();
    if (now >= round->deadline)
        return job_fail(job, EDUCE_LIMIT, "the time budget is spent");
    if (now - round->start < LONG_ROUND_SECONDS)
        return job_check(job);
    return job_progress(job, "asking the oracle", index, round->count);
}
