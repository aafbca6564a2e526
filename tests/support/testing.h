/* What every test program uses. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include "base/job.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

/* A test whose state is a new job, and which runs in a new, empty folder. */
#define JOB_TEST(test) cmocka_unit_test_setup_teardown(test, testing_begin, testing_end)
int testing_begin(void **state);
int testing_end(void **state);

#define assert_ok(job, call)                                                                       \
    do {                                                                                           \
        if ((call) != EDUCE_OK)                                                                    \
            fail_msg("%s: %s", #call, (job)->error.message);                                       \
    } while (0)

/* The call fails with this status, and its message contains `part`. */
#define assert_fails(job, call, expected, part)                                                    \
    do {                                                                                           \
        assert_int_equal(call, expected);                                                          \
        if (!strstr((job)->error.message, part))                                                   \
            fail_msg("\"%s\" does not contain \"%s\"", (job)->error.message, part);                \
    } while (0)

void testing_write_file(const char *path, const void *bytes, size_t size);

/* Runs `work` with its first allocation failing, then its second, and so on until it gets through.
 * Each run must succeed or return EDUCE_NO_MEMORY. LeakSanitizer finds what a run leaves behind. */
void testing_fail_each_allocation(educe_job *job, educe_status (*work)(educe_job *job));
/* The same for one allocation in so many, where all would take too long. */
void testing_fail_allocations(educe_job *job, educe_status (*work)(educe_job *job), long stride);

#endif
