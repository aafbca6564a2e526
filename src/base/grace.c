#include "base/grace.h"

static bool is_before(void *deadline, const char *stage, uint64_t done, uint64_t total) {
    (void)stage, (void)done, (void)total;
    return clock_seconds() < *(const double *)deadline;
}

void grace_begin(grace_period *grace, educe_job *cancelled, double seconds) {
    grace->deadline = clock_seconds() + seconds;
    job_init_worker(&grace->job, cancelled);
    grace->job.parent = NULL;
    grace->job.threads = cancelled->threads;
    educe_job_set_progress(&grace->job, is_before, &grace->deadline);
}

educe_status grace_outcome(educe_job *job, educe_status status) {
    return status == EDUCE_NO_MEMORY ? job_no_memory(job) : EDUCE_OK;
}
