#include "base/job.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_THREADS = 256
};
static const double PROGRESS_INTERVAL = 0.1;

educe_job *educe_job_new(void) {
    educe_job *job = calloc(1, sizeof *job);
    if (!job)
        return NULL;
    educe_job_set_threads(job, 0);
    job->kernels = cpu_best_kernels();
    pthread_mutex_init(&job->notice_lock, NULL);
    return job;
}

void educe_job_free(educe_job *job) {
    if (job)
        pthread_mutex_destroy(&job->notice_lock);
    free(job);
}

void job_init_worker(educe_job *worker, educe_job *parent) {
    *worker = (educe_job){.threads = 1, .kernels = parent->kernels, .parent = parent};
}

void educe_job_set_threads(educe_job *job, unsigned threads) {
    unsigned wanted = threads ? threads : cpu_core_count();
    job->threads = MIN(wanted, MAX_THREADS);
}

void educe_job_set_progress(educe_job *job, educe_progress_fn progress, void *user) {
    job->progress = progress;
    job->progress_user = user;
    job->next_progress = clock_seconds() + PROGRESS_INTERVAL;
}

void educe_job_set_notice(educe_job *job, educe_notice_fn notice, void *user) {
    job->notice = notice;
    job->notice_user = user;
}

void educe_job_cancel(educe_job *job) {
    atomic_store(&job->cancelled, true);
}

const educe_error *educe_job_error(const educe_job *job) {
    return &job->error;
}

static educe_status record_failure(educe_job *job, educe_error *error, const char *format,
                                   va_list arguments) {
    size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    job->error = *error;
    return error->status;
}

educe_status job_fail(educe_job *job, educe_status status, const char *format, ...) {
    educe_error error = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    record_failure(job, &error, format, arguments);
    va_end(arguments);
    return status;
}

educe_status job_fail_at(educe_job *job, educe_status status, const char *file, uint64_t line,
                         uint64_t column, const char *format, ...) {
    educe_error error = {.status = status, .line = line, .column = column};
    char *place = error.message;
    if (file)
        place += sprintf(place, "%.400s:", file);
    if (line)
        place += sprintf(place, "%" PRIu64 ":", line);
    if (line && column)
        place += sprintf(place, "%" PRIu64 ":", column);
    if (place != error.message)
        *place = ' ';
    va_list arguments;
    va_start(arguments, format);
    record_failure(job, &error, format, arguments);
    va_end(arguments);
    return status;
}

educe_status job_fail_errno(educe_job *job, const char *action, const char *path) {
    char reason[128];
    int code = errno;
    return job_fail(job, code == ENOMEM ? EDUCE_NO_MEMORY : EDUCE_IO_ERROR, "cannot %s %s: %s",
                    action, path, strerror_r(code, reason, sizeof reason));
}

void job_notice(educe_job *job, const char *format, ...) {
    while (job->parent)
        job = job->parent;
    if (!job->notice)
        return;
    char message[sizeof job->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&job->notice_lock);
    job->notice(job->notice_user, message);
    pthread_mutex_unlock(&job->notice_lock);
}

educe_status job_check(educe_job *job) {
    for (educe_job *at = job; at; at = at->parent)
        if (atomic_load_explicit(&at->cancelled, memory_order_relaxed))
            return job_fail(job, EDUCE_CANCELLED, "interrupted");
    return EDUCE_OK;
}

educe_status job_progress(educe_job *job, const char *stage, uint64_t done, uint64_t total) {
    if (job->progress && clock_seconds() >= job->next_progress) {
        educe_job *root = job;
        while (root->parent)
            root = root->parent;
        if (!job->progress(job->progress_user, stage, done, total))
            educe_job_cancel(root);
        job->next_progress = clock_seconds() + PROGRESS_INTERVAL;
    }
    return job_check(job);
}

educe_status job_write(educe_job *job, educe_writer writer, const void *bytes, size_t size) {
    if (size && !writer.write(writer.user, bytes, size))
        return job_fail(job, EDUCE_CANCELLED, "the output was closed");
    return EDUCE_OK;
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
