/* The cache file: whatever happens to it, an answer is right or is asked again. */
#include "base/file.h"
#include "oracle/fixture.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const educe_oracle_options CACHED = {
    .query = oracle_fixture_even_length, .cache = "cache", .name = "even"};

/* Asks about the numbers below `end`, and checks the answers. */
static educe_status ask_numbers(educe_job *job, int end, educe_oracle_stats *stats) {
    AUTO_ORACLE oracle = NULL;
    TRY(educe_oracle_new(job, &CACHED, &oracle));
    for (int number = 0; number < end; number++) {
        char text[16];
        size_t size = (size_t)sprintf(text, number % 3 ? "%d" : "%d.", number);
        bool accepted;
        TRY(oracle_ask_one(job, oracle, text, size, &accepted));
        if (accepted != (size % 2 == 0))
            return job_fail(job, EDUCE_BAD_ORACLE, "a wrong answer for %s", text);
    }
    *stats = educe_oracle_get_stats(oracle);
    return EDUCE_OK;
}

static uint64_t queries_for(educe_job *job, int end) {
    educe_oracle_stats stats = {0};
    assert_ok(job, ask_numbers(job, end, &stats));
    assert_int_equal(stats.queries + stats.cached, end);
    return stats.queries;
}

static void a_run_resumes(void **state) {
    assert_int_equal(queries_for(*state, 3000), 3000);
    assert_int_equal(queries_for(*state, 3010), 10);
    assert_int_equal(queries_for(*state, 3010), 0);
}

static void a_cache_belongs_to_one_oracle(void **state) {
    educe_job *job = *state;
    queries_for(job, 1);
    educe_oracle *oracle;
    educe_oracle_options other = {.command = "true", .cache = "cache"};
    assert_fails(job, educe_oracle_new(job, &other, &oracle), EDUCE_STALE, "another oracle");
    other = CACHED;
    other.encoding = EDUCE_ENCODING_BYTES;
    assert_fails(job, educe_oracle_new(job, &other, &oracle), EDUCE_STALE, "another oracle");
    testing_write_file("cache", "my notes", 8);
    assert_fails(job, educe_oracle_new(job, &CACHED, &oracle), EDUCE_STALE, "not an oracle cache");
}

static void a_changed_program_is_asked_again(void **state) {
    educe_job *job = *state;
    const char *notices = oracle_fixture_notices(job);
    for (int run = 0; run < 2; run++) {
        oracle_fixture_write_script("oracle.sh", run ? "grep -q b" : "grep -q a");
        AUTO_ORACLE oracle = oracle_fixture_new(
            job, (educe_oracle_options){.command = "sh oracle.sh", .cache = "cache"});
        oracle_fixture_expect(job, oracle, "a,b", run ? "01" : "10");
    }
    assert_non_null(strstr(notices, "program has changed"));
}

static void a_broken_oracle_leaves_no_answers(void **state) {
    educe_job *job = *state;
    educe_oracle_options options = {.command = "grep -q -f pattern", .cache = "cache"};
    AUTO_ORACLE broken = oracle_fixture_new(job, options);
    assert_fails(job, oracle_fixture_vet(job, broken, "a"), EDUCE_BAD_ORACLE, "it said: grep");
    testing_write_file("pattern", "a\n", 2);
    AUTO_ORACLE repaired = oracle_fixture_new(job, options);
    assert_ok(job, oracle_fixture_vet(job, repaired, "a"));
}

static void damage_never_changes_an_answer(void **state) {
    educe_job *job = *state;
    queries_for(job, 6);
    AUTO_FREE text_buffer whole = {0};
    assert_ok(job, file_read_all(job, "cache", SIZE_MAX, &whole));
    for (size_t at = 0; at < whole.size; at++) {
        testing_write_file("cache", whole.bytes, at);
        assert_in_range(queries_for(job, 6), 1, 6);
        assert_int_equal(queries_for(job, 6), 0);

        whole.bytes[at] ^= 1;
        testing_write_file("cache", whole.bytes, whole.size);
        whole.bytes[at] ^= 1;
        educe_oracle_stats stats = {0};
        educe_status status = ask_numbers(job, 6, &stats);
        assert_true(status == EDUCE_STALE || (status == EDUCE_OK && stats.queries == 1));
    }
}

static pid_t start_run(educe_job *job, int end, rlim_t largest_file) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child)
        return child;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){largest_file, largest_file});
    educe_oracle_stats stats;
    _exit(ask_numbers(job, end, &stats) != EDUCE_OK);
}

static int wait_for(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void a_full_disk_costs_only_the_new_answers(void **state) {
    queries_for(*state, 10);
    assert_int_equal(wait_for(start_run(*state, 100, 1000)), 0);
    assert_in_range(queries_for(*state, 100), 1, 89);
    assert_int_equal(queries_for(*state, 100), 0);
}

static void runs_may_overlap_or_be_killed(void **state) {
    const char *notices = oracle_fixture_notices(*state);
    for (useconds_t delay = 0; delay < 5000; delay += 500) {
        pid_t child = start_run(*state, 20000, RLIM_INFINITY);
        usleep(delay);
        kill(child, SIGKILL);
        wait_for(child);
    }
    pid_t first = start_run(*state, 20000, RLIM_INFINITY);
    pid_t second = start_run(*state, 20000, RLIM_INFINITY);
    assert_int_equal(wait_for(first), 0);
    assert_int_equal(wait_for(second), 0);
    assert_int_equal(queries_for(*state, 20000), 0);
    assert_string_equal(notices, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(a_run_resumes),
                                       JOB_TEST(a_cache_belongs_to_one_oracle),
                                       JOB_TEST(a_changed_program_is_asked_again),
                                       JOB_TEST(a_broken_oracle_leaves_no_answers),
                                       JOB_TEST(damage_never_changes_an_answer),
                                       JOB_TEST(a_full_disk_costs_only_the_new_answers),
                                       JOB_TEST(runs_may_overlap_or_be_killed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
