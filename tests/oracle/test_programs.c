/* Oracles that are commands or servers, played by shell scripts. */
#include "base/file.h"
#include "grammar/oracle/program.h"
#include "oracle/fixture.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#define SERVE(cases)                                                                               \
    "while read -r query; do echo \"$query\" >> log; case $query in " cases " esac; done"

static void expect_words(educe_job *job, const char *command, const char *expected) {
    AUTO(oracle_program_release) oracle_program program = {0};
    assert_ok(job, oracle_program_split(job, command, &program));
    AUTO_FREE text_buffer joined = {0};
    for (char **word = program.words.items; *word; word++)
        text_format(&joined, "<%s>", *word);
    assert_string_equal(joined.bytes, expected);
}

static void commands_are_split_by_posix_quoting(void **state) {
    educe_job *job = *state;
    expect_words(job, " a  b\tc ", "<a><b><c>");
    expect_words(job, "a 'b \\ \"c' '' x\\ y", "<a><b \\ \"c><><x y>");
    expect_words(job, "a \"\\\"\\$\\n\\\\\"'z' b\\\nc \\\n d", "<a><\"$\\n\\z><bc><d>");
    expect_words(job, "a $HOME *; `b`|c", "<a><$HOME><*;><`b`|c>");
    AUTO(oracle_program_release) oracle_program program = {0};
    assert_fails(job, oracle_program_split(job, " ", &program), EDUCE_BAD_INPUT, "is empty");
    assert_fails(job, oracle_program_split(job, "a 'b", &program), EDUCE_BAD_INPUT, "not closed");
}

static educe_status vet_new(educe_job *job, educe_oracle_options options) {
    AUTO_ORACLE oracle = NULL;
    TRY(educe_oracle_new(job, &options, &oracle));
    return oracle_fixture_vet(job, oracle, "aa,ab");
}

static void expect_refusal(educe_job *job, educe_oracle_options options, const char *words) {
    options.crash_folder = "crashes";
    assert_fails(job, vet_new(job, options), EDUCE_BAD_ORACLE, words);
}

static void broken_oracles_are_explained(void **state) {
    oracle_fixture_write_script("complain", "echo 'no module named x' >&2; exit 1");
    oracle_fixture_write_script("chat", "echo hello; cat");
    oracle_fixture_write_script("crash", "kill -SEGV $$");
    testing_write_file("plain", "", 0);
    const struct {
        educe_oracle_options options;
        const char *words;
    } cases[] = {
        {{.command = "complain {}"}, "put ./ before it"},
        {{.command = "./missing"}, "does not exist"},
        {{.command = "./plain"}, "not an executable"},
        {{.command = "true"}, "accepts everything"},
        {{.command = "./complain"}, "exit status 1; it said: no module named x"},
        {{.command = "./crash"}, "crashes on the sample \"aa\""},
        {{.command = "grep -q aa"}, "sample:2: the oracle rejects the sample \"ab\""},
        {{.command = "sleep 100", .timeout = 0.05}, "times out on the sample"},
        {{.server = "./complain"}, "before its first answer: exit status 1; it said: no module"},
        {{.server = "./chat"}, "wrote 'hello' as an answer"},
        {{.server = "yes 1"}, "unasked"},
        {{.server = "sleep 100", .timeout = 0.05}, "must flush"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(*state, cases[i].options, cases[i].words);
}

static void a_query_comes_as_a_file_or_on_standard_input(void **state) {
    educe_job *job = *state;
    educe_job_set_threads(job, 3);
    oracle_fixture_write_script("consume", "case $1 in *.c) grep -q a \"$1\" && rm \"$1\";; esac");
    const char *commands[] = {"grep -q a", "grep -q a {}", "sh -c 'grep -q a < {}'", "./consume {}",
                              "grep -q -e a -e x{} {}"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        AUTO_ORACLE oracle =
            oracle_fixture_new(job, (educe_oracle_options){.command = commands[i], .suffix = ".c"});
        oracle_fixture_expect(job, oracle, "long a,b,,a,$(touch x),'; touch x; a'", "100101");
    }
    assert_int_not_equal(access("x", F_OK), 0);
}

static void a_batch_runs_in_parallel(void **state) {
    educe_job *job = *state;
    educe_job_set_threads(job, 2);
    oracle_fixture_write_script(
        "meet", "touch \"$(cat)\"; until [ -e a ] && [ -e b ]; do sleep 0.01; done");
    AUTO_ORACLE oracle = oracle_fixture_new(job, (educe_oracle_options){.command = "./meet"});
    oracle_fixture_expect(job, oracle, "a,b", "11");
}

static void expect_saved(educe_job *job, const char *pattern, const char *content) {
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    AUTO_FREE text_buffer saved = {0};
    assert_ok(job, file_read_all(job, found.gl_pathv[0], 100, &saved));
    assert_string_equal(saved.bytes, content);
    globfree(&found);
}

/* A lock is free again only when every process that inherited it is gone. */
static void expect_children_gone(educe_job *job) {
    AUTO_ORACLE checker =
        oracle_fixture_new(job, (educe_oracle_options){.command = "flock -w 5 lock true"});
    oracle_fixture_expect(job, checker, "", "1");
}

static void check_incidents(educe_job *job, educe_oracle_options options) {
    const char *notices = oracle_fixture_notices(job);
    options.timeout = 2;
    options.crash_folder = "found";
    options.cache = "cache";
    for (int run = 0; run < 2; run++) {
        AUTO_ORACLE oracle = oracle_fixture_new(job, options);
        oracle_fixture_expect(job, oracle, run ? "a,boom,b,aa" : "a,boom,b,hang,aa",
                              run ? "1001" : "10001");
        educe_oracle_stats stats = educe_oracle_get_stats(oracle);
        assert_int_equal(stats.crashes, 1);
        assert_int_equal(stats.timeouts, !run);
        assert_int_equal(stats.cached, run ? 3 : 0);
    }
    expect_saved(job, "found/crash-*", "boom");
    expect_saved(job, "found/timeout-*", "hang");
    assert_non_null(strstr(notices, "crashed (killed by signal 11)"));
    assert_non_null(strstr(notices, "saved as found/timeout-"));
    expect_children_gone(job);
}

#define MISBEHAVE                                                                                  \
    "*boom*) kill -SEGV $$;; "                                                                     \
    "*hang*) flock -s lock sleep 100 & setsid flock -s lock sleep 100 & wait;; "

static void a_command_that_crashes_or_hangs_is_a_rejection(void **state) {
    oracle_fixture_write_script("oracle", "case $(cat) in " MISBEHAVE "a*) ;; *) exit 1;; esac");
    check_incidents(*state, (educe_oracle_options){.command = "./oracle"});
}

static void a_server_that_crashes_or_hangs_is_restarted(void **state) {
    educe_job_set_threads(*state, 1);
    oracle_fixture_write_script("oracle", SERVE(MISBEHAVE "?a*) echo 1;; *) echo 0;;"));
    check_incidents(*state, (educe_oracle_options){.server = "./oracle"});
    assert_int_equal(oracle_fixture_count_lines("log"), 6);
}

static void a_server_may_retire_between_queries(void **state) {
    educe_job *job = *state;
    oracle_fixture_write_script("once", "read -r query && printf '1\\r\\n'");
    AUTO_ORACLE oracle = oracle_fixture_new(job, (educe_oracle_options){.server = "./once"});
    oracle_fixture_expect(job, oracle, "a,b,c", "111");
    oracle_fixture_expect(job, oracle, "d", "1");
    assert_int_equal(educe_oracle_get_stats(oracle).crashes, 0);
}

static void a_large_query_that_is_never_read_does_no_harm(void **state) {
    educe_job *job = *state;
    static const char large[1 << 20];
    bool accepted;
    AUTO_ORACLE command = oracle_fixture_new(job, (educe_oracle_options){.command = "true"});
    assert_ok(job, oracle_ask_one(job, command, large, sizeof large, &accepted));
    assert_true(accepted);
    AUTO_ORACLE server = oracle_fixture_new(job, (educe_oracle_options){.server = "true"});
    assert_fails(job, oracle_ask_one(job, server, large, sizeof large, &accepted), EDUCE_BAD_ORACLE,
                 "ended before its first answer");
}

static void servers_share_a_large_batch(void **state) {
    educe_job *job = *state;
    educe_job_set_threads(job, 3);
    AUTO_ORACLE oracle = oracle_fixture_new(
        job, (educe_oracle_options){.server = "sed -u 's/.*7\\\\u00ff\"$/1/;t;s/.*/0/'",
                                    .encoding = EDUCE_ENCODING_BYTES});
    AUTO(oracle_batch_release) oracle_batch batch = {0};
    for (int i = 0; i < 2000; i++) {
        char text[16];
        assert_ok(job, oracle_batch_add(job, &batch, text, (size_t)sprintf(text, "\n%d\xff", i)));
    }
    assert_ok(job, oracle_batch_ask(job, oracle, &batch));
    for (size_t i = 0; i < batch.queries.count; i++)
        assert_int_equal(batch.accepted.items[i], i % 10 == 7);
}

static bool stop_at_once(void *user, const char *stage, uint64_t done, uint64_t total) {
    (void)user, (void)stage, (void)done, (void)total;
    return false;
}

static void cancelling_stops_the_running_query(void **state) {
    educe_job *job = *state;
    educe_job_set_progress(job, stop_at_once, NULL);
    AUTO_ORACLE oracle = oracle_fixture_new(
        job, (educe_oracle_options){.command = "flock lock sleep 1000", .timeout = 1000});
    char answers[2];
    assert_fails(job, oracle_fixture_ask(job, oracle, "a", answers), EDUCE_CANCELLED, "");
    educe_job *other = educe_job_new();
    expect_children_gone(other);
    educe_job_free(other);
}

static educe_status use_programs(educe_job *job) {
    unlink("cache");
    TRY(vet_new(job, (educe_oracle_options){.command = "grep -q ^a {}", .cache = "cache"}));
    TRY(vet_new(job, (educe_oracle_options){.command = "grep -q ^a {}", .cache = "cache"}));
    return vet_new(job, (educe_oracle_options){.server = "sed -u 's/^.a.*/1/;t;s/.*/0/'"});
}

static void failed_allocations_are_clean_errors(void **state) {
    testing_fail_each_allocation(*state, use_programs);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(commands_are_split_by_posix_quoting),
                                       JOB_TEST(broken_oracles_are_explained),
                                       JOB_TEST(a_query_comes_as_a_file_or_on_standard_input),
                                       JOB_TEST(a_batch_runs_in_parallel),
                                       JOB_TEST(a_command_that_crashes_or_hangs_is_a_rejection),
                                       JOB_TEST(a_server_that_crashes_or_hangs_is_restarted),
                                       JOB_TEST(a_server_may_retire_between_queries),
                                       JOB_TEST(a_large_query_that_is_never_read_does_no_harm),
                                       JOB_TEST(servers_share_a_large_batch),
                                       JOB_TEST(cancelling_stops_the_running_query),
                                       JOB_TEST(failed_allocations_are_clean_errors)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
