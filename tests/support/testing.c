#include "support/testing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[64];

/* Allocations to go until the one that fails, or 0 if none does. */
static atomic_long countdown;

static bool may_allocate(void) {
    return atomic_load(&countdown) <= 0 || atomic_fetch_sub(&countdown, 1) != 1;
}

#define WRAP(name, parameters, ...)                                                                \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        return may_allocate() ? __real_##name(__VA_ARGS__) : NULL;                                 \
    }

WRAP(malloc, (size_t size), size)
WRAP(calloc, (size_t count, size_t size), count, size)
WRAP(realloc, (void *memory, size_t size), memory, size)
WRAP(aligned_alloc, (size_t alignment, size_t size), alignment, size)

void testing_fail_each_allocation(educe_job *job, educe_status (*work)(educe_job *job)) {
    testing_fail_allocations(job, work, 1);
}

void testing_fail_allocations(educe_job *job, educe_status (*work)(educe_job *job), long stride) {
    for (long nth = 1;; nth += stride) {
        atomic_store(&countdown, nth);
        educe_status status = work(job);
        bool failed = atomic_exchange(&countdown, 0) <= 0;
        if (status != EDUCE_OK && !(failed && status == EDUCE_NO_MEMORY))
            fail_msg("with allocation %ld failing: %s", nth, job->error.message);
        if (!failed) {
            assert_true(nth > 1);
            return;
        }
    }
}

int testing_begin(void **state) {
    strcpy(folder, "/tmp/educe-test-XXXXXX");
    *state = educe_job_new();
    return *state && mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

int testing_end(void **state) {
    educe_job_free(*state);
    return chdir("/") || nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) ? -1 : 0;
}

void testing_write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(!size || fwrite(bytes, size, 1, file) == 1);
    assert_int_equal(fclose(file), 0);
}
