#include "base/file.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/spool.h"
#include "support/testing.h"

static void interner_and_map_agree_with_an_array(void **state) {
    educe_job *job = *state;
    AUTO(interner_release) interner table = {0};
    AUTO(map_release) map64 map = {0};
    uint32_t expected[500], seen = 0;
    memset(expected, 0xff, sizeof expected);
    rng random = {1};
    for (int i = 0; i < 2000; i++) {
        uint64_t key = rng_below(&random, COUNT_OF(expected));
        assert_int_equal(intern_find(&table, &key, sizeof key), expected[key]);
        assert_int_equal(map_get(&map, key), expected[key]);
        if (expected[key] == INTERN_NONE)
            expected[key] = seen++;
        uint32_t number;
        assert_ok(job, intern(job, &table, &key, sizeof key, &number));
        assert_int_equal(number, expected[key]);
        assert_ok(job, map_put(job, &map, key, number));
    }
}

static void a_spool_keeps_what_it_spills(void **state) {
    educe_job *job = *state;
    AUTO(spool_release) spool store = {0};
    for (uint64_t i = 0; i < 1500000; i++)
        assert_ok(job, spool_append(job, &store, &i, sizeof i));
    void *view;
    assert_ok(job, spool_view(job, &store, &view));
    assert_true(store.file.in_use);
    for (uint64_t i = 0; i < 1500000; i += 999)
        assert_int_equal(((uint64_t *)view)[i], i);
}

static educe_status fail_from_seven(educe_job *job, void *context, unsigned worker, size_t task) {
    (void)context, (void)worker;
    return task < 7 ? EDUCE_OK : job_fail(job, EDUCE_BAD_INPUT, "task %zu.", task);
}

static void the_lowest_failed_task_is_reported(void **state) {
    educe_job *job = *state;
    educe_job_set_threads(job, 4);
    assert_fails(job, parallel_for(job, 100, fail_from_seven, NULL), EDUCE_BAD_INPUT, "task 7.");
}

static educe_status save_and_read(educe_job *job) {
    TRY(educe_save(job, "saved", "text", 4));
    AUTO_FREE text_buffer text = {0};
    TRY(file_read_all(job, "saved", 4, &text));
    assert_string_equal(text.bytes, "text");
    return EDUCE_OK;
}

static void saving_survives_failed_allocations(void **state) {
    testing_fail_each_allocation(*state, save_and_read);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(interner_and_map_agree_with_an_array),
        JOB_TEST(a_spool_keeps_what_it_spills),
        JOB_TEST(the_lowest_failed_task_is_reported),
        JOB_TEST(saving_survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
