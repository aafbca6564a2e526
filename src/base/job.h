/* Failures, progress and cancellation. A function that can fail takes the job first, returns a
 * status and passes failures on with TRY. What it owns meanwhile is declared with AUTO. */
#ifndef BASE_JOB_H
#define BASE_JOB_H

#include "base/cpu.h"

#include <educe/core.h>
#include <pthread.h>
#include <stdatomic.h>

#define MUST_USE EDUCE_MUST_USE
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#undef MIN
#undef MAX
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Calls release(&variable) when the variable leaves its scope. */
#define AUTO(release) __attribute__((cleanup(release)))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        educe_status try_status_ = (call);                                                         \
        if (__builtin_expect(try_status_ != EDUCE_OK, 0))                                          \
            return try_status_;                                                                    \
    } while (0)

struct educe_job {
    educe_error error;
    unsigned threads;
    cpu_kernels kernels;
    educe_job *parent; /* of a worker's job: it shares the parent's cancellation and notices */
    atomic_bool cancelled;
    educe_progress_fn progress;
    void *progress_user;
    double next_progress;
    educe_notice_fn notice;
    void *notice_user;
    pthread_mutex_t notice_lock;
};

/* A single-threaded job for one worker, with its own error. It needs no release. */
void job_init_worker(educe_job *worker, educe_job *parent);

/* These record a failure and return its status. The format may quote job->error.message. `file`
 * may be NULL, and `line` and `column` may be 0. */
educe_status job_fail(educe_job *job, educe_status status, const char *format, ...) PRINTF_LIKE(3);
educe_status job_fail_at(educe_job *job, educe_status status, const char *file, uint64_t line,
                         uint64_t column, const char *format, ...) PRINTF_LIKE(6);
/* "cannot ACTION PATH: the reason in errno". */
educe_status job_fail_errno(educe_job *job, const char *action, const char *path);

static inline educe_status job_no_memory(educe_job *job) {
    job_fail(job, EDUCE_NO_MEMORY, "out of memory");
    return EDUCE_NO_MEMORY;
}

void job_notice(educe_job *job, const char *format, ...) PRINTF_LIKE(2);

/* Both fail with EDUCE_CANCELLED once the job is cancelled. The second reads the clock. */
MUST_USE educe_status job_check(educe_job *job);
MUST_USE educe_status job_progress(educe_job *job, const char *stage, uint64_t done,
                                   uint64_t total);

MUST_USE educe_status job_write(educe_job *job, educe_writer writer, const void *bytes,
                                size_t size);

/* Monotonic time. */
double clock_seconds(void);

#endif
