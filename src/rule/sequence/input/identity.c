#include "rule/sequence/input/identity.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/parallel.h"

#include <time.h>

#if CPU_X86 && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> /* makes XXH3_64bits use the widest vectors */
#else
#include <xxhash.h>
#endif

enum {
    MILLISECOND = 1000000,
    SECOND = 1000 * MILLISECOND,
    LONGEST_WAIT = 50 * MILLISECOND,
    TASK_BYTES = 128 << 10
};

static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec);
}

seq_stamp seq_stamp_of(const struct stat *status) {
    return (seq_stamp){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                       nanoseconds(status->st_mtim), nanoseconds(status->st_ctim)};
}

bool seq_stamp_is_current(const seq_stamp *stamp, int fd) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    seq_stamp now = seq_stamp_of(&status);
    return memcmp(&now, stamp, sizeof now) == 0;
}

/* The coarsest step that could have produced this time. FAT has two seconds. */
static int64_t granularity(int64_t time) {
    int64_t step = 1;
    while (step < SECOND && time % (step * 10) == 0)
        step *= 10;
    return step == SECOND ? 2 * step : step;
}

bool seq_stamp_settle(const seq_stamp *stamp) {
    int64_t safe = stamp->changed + granularity(stamp->changed);
    for (;;) {
        /* The kernel stamps files by its coarse clock, which lags the real one. */
        struct timespec now;
        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        int64_t wait = safe - nanoseconds(now);
        if (wait <= 0 || wait > LONGEST_WAIT)
            return wait <= 0;
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND / 4}, NULL);
    }
}

void seq_fingerprint_add(seq_fingerprint *sum, size_t page_size, uint64_t offset,
                         const uint8_t *bytes, size_t size) {
    for (size_t at = 0; at < size; at += page_size) {
        size_t length = MIN(page_size, size - at);
        uint64_t hash = hash_u64(XXH3_64bits(bytes + at, length) + hash_u64(offset + at));
        *(length == page_size ? &sum->pages : &sum->tail) += hash;
    }
}

typedef struct {
    int fd;
    const char *name;
    uint64_t size;
    size_t page_size;
    uint8_t *buffers;
    seq_fingerprint *sums; /* for each worker */
} file_hashing;

static educe_status hash_stretch(educe_job *job, void *context, unsigned worker, size_t task) {
    const file_hashing *file = context;
    uint64_t offset = (uint64_t)task * TASK_BYTES;
    size_t size = MIN(TASK_BYTES, file->size - offset);
    uint8_t *bytes = file->buffers + (size_t)worker * TASK_BYTES;
    TRY(file_read_at(job, file->fd, file->name, offset, bytes, size));
    seq_fingerprint_add(&file->sums[worker], file->page_size, offset, bytes, size);
    return job_progress(job, "checking the data", offset, file->size);
}

educe_status seq_fingerprint_file(educe_job *job, int fd, const char *name, uint64_t size,
                                  size_t page_size, seq_fingerprint *sum) {
    AUTO_FREE uint8_t *buffers = NULL;
    AUTO_FREE seq_fingerprint *sums = NULL;
    TRY(memory_allocate_aligned(job, &buffers, (size_t)job->threads * TASK_BYTES));
    TRY(ALLOCATE(job, sums, job->threads));
    file_hashing file = {fd, name, size, page_size, buffers, sums};
    TRY(parallel_for(job, (size + TASK_BYTES - 1) / TASK_BYTES, hash_stretch, &file));
    *sum = (seq_fingerprint){0};
    for (unsigned i = 0; i < job->threads; i++) {
        sum->pages += sums[i].pages;
        sum->tail += sums[i].tail;
    }
    return EDUCE_OK;
}
