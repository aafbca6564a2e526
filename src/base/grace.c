#include "base/grace.h"

static bool watch_clock(void *user, const char *stage, uint64_t done, uint64_t total) {
    grace_period *watched = user;
    const educe_job *caller = watched->job.parent;
    if (clock_seconds() >= watched->deadline)
        educe_job_cancel(&watched->job);
    return !caller || !caller->progress ||
           caller->progress(caller->progress_user, stage, done, total);
}

void grace_limit(grace_period *part, educe_job *caller, double deadline) {
    part->deadline = deadline;
    job_init_worker(&part->job, caller);
    part->job.threads = caller->threads;
    educe_job_set_progress(&part->job, watch_clock, part);
}

void grace_begin(grace_period *grace, educe_job *cancelled, double seconds) {
    grace_limit(grace, cancelled, clock_seconds() + seconds);
    grace->job.parent = NULL;
}

educe_status grace_outcome(educe_job *job, educe_status status) {
    return status == EDUCE_NO_MEMORY ? job_no_memory(job) : EDUCE_OK;
}
