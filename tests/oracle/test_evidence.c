/* What an oracle shows is kept: sanitizers' reports, and the samples that it fails on. */
#include "grammar/oracle/sanitizer.h"
#include "oracle/fixture.h"
#include "support/learning_fixtures.h"

#include <stdio.h>

static void reports_are_told_from_other_complaints(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x1\n",
         "AddressSanitizer: heap-use-after-free"},
        {"x\n==7==ERROR: LeakSanitizer: detected memory leaks\n",
         "LeakSanitizer: detected memory leaks"},
        {"==7==WARNING: MemorySanitizer: use-of-uninitialized-value\n",
         "MemorySanitizer: use-of-uninitialized-value"},
        {"p.c:3:9: runtime error: index 4 out of bounds for type 'char [4]'\n",
         "runtime error: index 4 out of bounds for type 'char [4]'"},
        {"p.c:3:9: runtime error: division by zero\n", "runtime error: division by zero"},
        {"query1.calc:3:9: runtime error: division by zero\n", ""},
        {"lua: runtime error: undefined variable\n", ""},
        {"class HtmlSanitizer: unexpected colon\n", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t cut = 0, size = strlen(cases[i][0]); cut <= size; cut++) {
            sanitizer_watch watch = {0};
            sanitizer_read(&watch, cases[i][0], cut);
            sanitizer_read(&watch, cases[i][0] + cut, size - cut);
            assert_string_equal(watch.headline, cases[i][1]);
        }
    }
}

#define REPORT "echo '==1==ERROR: AddressSanitizer: bad-free on 0x1' >&2; "

static void expect_two_reports(educe_job *job, educe_oracle_options options) {
    const char *notices = oracle_fixture_notices(job);
    options.crash_folder = "found";
    AUTO_ORACLE oracle = oracle_fixture_new(job, options);
    oracle_fixture_expect(job, oracle, "boom,a,b,a boom,aa,ERROR: AddressSanitizer: quoted,ab",
                          "0100101");
    assert_int_equal(educe_oracle_get_stats(oracle).crashes, 2);
    assert_non_null(strstr(notices, "crashed (AddressSanitizer: bad-free)"));
}

static void a_report_is_a_crash_whatever_the_exit_status(void **state) {
    oracle_fixture_write_script("command", "query=$(cat); case $query in *boom) " REPORT
                                           "seq 100000 >&2;; a*) ;; *) echo $query >&2; exit 1;; "
                                           "esac");
    expect_two_reports(*state, (educe_oracle_options){.command = "./command"});
    oracle_fixture_write_script("server", "while read -r query; do case $query in *boom?) " REPORT
                                          "echo 1;; ?a*) echo 1;; *) echo $query >&2; echo 0;; "
                                          "esac; done");
    expect_two_reports(*state, (educe_oracle_options){.server = "./server"});
}

static void sanitizers_are_told_to_abort_unless_the_user_objects(void **state) {
    setenv("MSAN_OPTIONS", "verbosity=0", 1);
    oracle_fixture_write_script("oracle", "[ $MSAN_OPTIONS = abort_on_error=1:verbosity=0 ]");
    AUTO_ORACLE oracle = oracle_fixture_new(*state, (educe_oracle_options){.command = "./oracle"});
    oracle_fixture_expect(*state, oracle, "a", "1");
}

static void each_query_has_a_path_of_its_own(void **state) {
    educe_job *job = *state;
    educe_job_set_threads(job, 2);
    oracle_fixture_write_script("oracle", "name=${1##*/}; [ ! -e $name ] && : > $name");
    AUTO_ORACLE oracle = oracle_fixture_new(job, (educe_oracle_options){.command = "./oracle {}"});
    oracle_fixture_expect(job, oracle, "a,b,c,d,e", "11111");
    oracle_fixture_expect(job, oracle, "f,g", "11");
}

static void long_queries_take_no_memory(void **state) {
    educe_job *job = *state;
    AUTO_ORACLE oracle =
        oracle_fixture_new(job, (educe_oracle_options){.query = oracle_fixture_even_length});
    static const char text[40000];
    for (size_t size = sizeof text - 1000; size < sizeof text; size++) {
        bool accepted;
        assert_ok(job, oracle_ask_one(job, oracle, text, size, &accepted));
        assert_int_equal(oracle_recall(oracle, text, size) == ORACLE_ACCEPTED, size % 2 == 0);
    }
    assert_true(oracle_bytes(oracle) < 200000);
}

static educe_status screen(educe_job *job, const char *list, bool *usable) {
    oracle_fixture_write_script("server", "while read -r query; do case $query in *boom*) "
                                          "kill -SEGV $$;; ?a*) echo 1;; *) echo 0;; esac; done");
    AUTO_ORACLE oracle = oracle_fixture_new(
        job, (educe_oracle_options){.server = "./server", .crash_folder = "found"});
    AUTO(fixture_release_samples) educe_samples *samples = NULL;
    TRY(fixture_samples(job, list, &samples));
    return oracle_screen_samples(job, oracle, samples, usable);
}

static void a_few_samples_are_named_and_left_out(void **state) {
    educe_job *job = *state;
    const char *notices = oracle_fixture_notices(job);
    bool usable[5];
    assert_ok(job, screen(job, "boom;a;aa;b;ab", usable));
    assert_memory_equal(usable, ((bool[]){false, true, true, false, true}), sizeof usable);
    assert_non_null(
        strstr(notices, ":1: the oracle crashes on the sample \"boom\", which is left"));
    assert_non_null(strstr(notices, ":4: the oracle rejects the sample \"b\", which is left out"));
    assert_fails(job, screen(job, "a;b;c;d;aa", usable), EDUCE_BAD_ORACLE,
                 "rejects the sample \"b\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(reports_are_told_from_other_complaints),
        JOB_TEST(a_report_is_a_crash_whatever_the_exit_status),
        JOB_TEST(sanitizers_are_told_to_abort_unless_the_user_objects),
        JOB_TEST(each_query_has_a_path_of_its_own),
        JOB_TEST(long_queries_take_no_memory),
        JOB_TEST(a_few_samples_are_named_and_left_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
