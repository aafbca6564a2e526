/* What all kinds of oracle share, shown on callbacks: memory, budgets and vetting. */
#include "base/random.h"
#include "oracle/fixture.h"

#include <stdio.h>

enum {
    NUMBERS = 5000
};

static educe_status count_and_test(void *user, const char *bytes, size_t size, bool *accepted) {
    long number = strtol(bytes, NULL, 10);
    atomic_fetch_add(&((atomic_int *)user)[number], 1);
    *accepted = number % 3 == 0 && bytes[size] == '\0';
    return EDUCE_OK;
}

static educe_status count_and_test_all(void *user, const educe_string *queries, size_t count,
                                       bool *accepted) {
    for (size_t i = 0; i < count; i++)
        TRY(count_and_test(user, queries[i].bytes, queries[i].size, &accepted[i]));
    return EDUCE_OK;
}

static void check_random_batches(educe_job *job, educe_oracle_options options) {
    atomic_int asked[NUMBERS] = {0};
    options.user = asked;
    AUTO_ORACLE oracle = oracle_fixture_new(job, options);
    rng random = {1};
    for (int round = 0; round < 20; round++) {
        AUTO(oracle_batch_release) oracle_batch batch = {0};
        for (uint64_t left = round ? rng_below(&random, 500) : NUMBERS; left; left--) {
            char text[8];
            int size = sprintf(text, "%d", (int)rng_below(&random, NUMBERS));
            assert_ok(job, oracle_batch_add(job, &batch, text, (size_t)size));
        }
        assert_ok(job, oracle_batch_ask(job, oracle, &batch));
        for (size_t i = 0; i < batch.queries.count; i++)
            assert_int_equal(batch.accepted.items[i],
                             strtol(batch.queries.items[i].bytes, NULL, 10) % 3 == 0);
    }
    uint64_t distinct = 0;
    for (size_t i = 0; i < NUMBERS; i++) {
        assert_true(asked[i] <= 1);
        distinct += (uint64_t)asked[i];
    }
    assert_int_equal(educe_oracle_get_stats(oracle).queries, distinct);
}

static void no_query_is_asked_twice(void **state) {
    educe_job_set_threads(*state, 4);
    check_random_batches(*state, (educe_oracle_options){.query = count_and_test});
    check_random_batches(*state,
                         (educe_oracle_options){.query = count_and_test, .thread_safe = true});
    check_random_batches(*state, (educe_oracle_options){.batch = count_and_test_all});
}

static void a_budget_is_used_up_and_its_answers_are_kept(void **state) {
    educe_job *job = *state;
    AUTO_ORACLE oracle =
        oracle_fixture_new(job, (educe_oracle_options){.query = oracle_fixture_even_length});
    educe_oracle_set_budget(oracle, 2, 0);
    char answers[8];
    assert_fails(job, oracle_fixture_ask(job, oracle, "a,a,bb,ccc", answers), EDUCE_LIMIT,
                 "budget of 2 oracle queries");
    assert_int_equal(oracle_recall(oracle, "a", 1), ORACLE_REJECTED);
    assert_int_equal(oracle_recall(oracle, "bb", 2), ORACLE_ACCEPTED);
    assert_int_equal(oracle_recall(oracle, "ccc", 3), ORACLE_UNKNOWN);
    oracle_fixture_expect(job, oracle, "bb,a", "10");

    educe_oracle_set_budget(oracle, 0, 1e-12);
    assert_fails(job, oracle_fixture_ask(job, oracle, "ccc", answers), EDUCE_LIMIT, "time budget");
    educe_oracle_set_budget(oracle, 0, 0);
    oracle_fixture_expect(job, oracle, "ccc,", "01");
    assert_int_equal(educe_oracle_get_stats(oracle).queries, 4);
}

static educe_status refuse(void *user, const char *bytes, size_t size, bool *accepted) {
    (void)user, (void)bytes, (void)size, (void)accepted;
    return EDUCE_CANCELLED;
}

static void a_failing_callback_ends_the_call(void **state) {
    educe_job *job = *state;
    AUTO_ORACLE oracle = oracle_fixture_new(job, (educe_oracle_options){.query = refuse});
    char answers[8];
    assert_fails(job, oracle_fixture_ask(job, oracle, "a", answers), EDUCE_CANCELLED,
                 "interrupted");
    assert_int_equal(oracle_recall(oracle, "a", 1), ORACLE_UNKNOWN);
}

static void vetting_names_a_rejected_sample(void **state) {
    educe_job *job = *state;
    AUTO_ORACLE oracle =
        oracle_fixture_new(job, (educe_oracle_options){.query = oracle_fixture_even_length});
    assert_ok(job, oracle_fixture_vet(job, oracle, "ab,abcd"));
    assert_int_equal(educe_oracle_get_stats(oracle).probes, educe_oracle_get_stats(oracle).queries);
    assert_fails(job, oracle_fixture_vet(job, oracle, "ab,a\033c"), EDUCE_BAD_ORACLE,
                 "sample:2: the oracle rejects the sample \"a\\u001bc\"");
}

static educe_status lacks_factor(void *user, const char *bytes, size_t size, bool *accepted) {
    (void)size;
    *accepted = !strstr(bytes, user);
    return EDUCE_OK;
}

static void vetting_tells_a_lenient_oracle_from_a_broken_one(void **state) {
    educe_job *job = *state;
    AUTO_ORACLE lenient =
        oracle_fixture_new(job, (educe_oracle_options){.query = lacks_factor, .user = "bb"});
    assert_ok(job, oracle_fixture_vet(job, lenient, "aba,a"));
    AUTO_ORACLE broken =
        oracle_fixture_new(job, (educe_oracle_options){.query = lacks_factor, .user = "\1"});
    assert_fails(job, oracle_fixture_vet(job, broken, "aba,"), EDUCE_BAD_ORACLE,
                 "accepts everything");
}

static void options_are_checked(void **state) {
    educe_job *job = *state;
    educe_oracle *oracle = NULL;
    assert_fails(job, educe_oracle_new(job, NULL, &oracle), EDUCE_BAD_INPUT, "exactly one");
    educe_oracle_options options = {.query = refuse, .cache = "cache"};
    assert_fails(job, educe_oracle_new(job, &options, &oracle), EDUCE_BAD_INPUT, "needs a name");
    assert_null(oracle);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(no_query_is_asked_twice),
                                       JOB_TEST(a_budget_is_used_up_and_its_answers_are_kept),
                                       JOB_TEST(a_failing_callback_ends_the_call),
                                       JOB_TEST(vetting_names_a_rejected_sample),
                                       JOB_TEST(vetting_tells_a_lenient_oracle_from_a_broken_one),
                                       JOB_TEST(options_are_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
