/* What is shown while a pipe pauses, on one thread or several. Each preview that has seen all rows
 * so far writes the next ones, so nothing here depends on timing. */
#include "rule/stream/stream.h"
#include "rule/stream/unquantify.h"
#include "support/random_log.h"
#include "support/testing.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    rng *random;
    const char *text;
    const random_log *log;
    bool truth[RANDOM_LOG_LONGEST];
    int pipe;
    size_t written; /* rows */
    bool past_only;
    size_t decided_in_all;
} feeder;

static void write_rows(feeder *feed) {
    const random_log *log = feed->log;
    size_t from = feed->written ? log->row_ends[feed->written - 1] : 0;
    size_t more = 4 + rng_below(feed->random, 70);
    feed->written = MIN(log->word.length, feed->written + more);
    size_t size = log->row_ends[feed->written - 1] - from;
    assert_int_equal(write(feed->pipe, log->text.bytes + from, size), size);
    if (feed->written == log->word.length)
        close(feed->pipe);
}

static educe_status check(educe_job *job, void *context, uint64_t first, size_t count,
                          const uint64_t *const *planes) {
    const feeder *feed = context;
    for (size_t i = 0; i < count; i++)
        if (bits_get(planes[0], i) != feed->truth[first + i])
            return job_fail(job, EDUCE_BAD_INPUT, "%s\ndiffers at row %zu, with %zu written",
                            feed->text, (size_t)first + i, feed->written);
    return EDUCE_OK;
}

static educe_status preview(educe_job *job, void *context, uint64_t first, size_t count,
                            size_t decided, const uint64_t *const *planes) {
    feeder *feed = context;
    TRY(check(job, feed, first, decided, planes));
    if (feed->past_only && decided < count)
        return job_fail(job, EDUCE_BAD_INPUT, "%s\nwaits for no reason", feed->text);
    feed->decided_in_all += decided;
    if (first + count == feed->written && feed->written < feed->log->word.length)
        write_rows(feed);
    return EDUCE_OK;
}

static void release_data(educe_data **data) {
    educe_data_free(*data);
}

static size_t feed_rule(educe_job *job, rng *random, const char *text, bool past_only) {
    AUTO(random_log_release) random_log log;
    AUTO(rule_release) educe_rule *rule = NULL;
    size_t length = strstr(text, "exists") ? 80 : 150;
    random_log_make(random, (random_log_shape){.length = length, .disordered = past_only}, &log);
    assert_ok(job, educe_rule_parse(job, text, strlen(text), NULL, &rule));
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    feeder feed = {random, text, &log, .pipe = ends[1], .past_only = past_only};
    for (size_t at = 0; at < length; at++)
        feed.truth[at] = naive_rule_holds(rule, &log.word, &at, NULL);
    write_rows(&feed);

    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    educe_data_options options = {.format = EDUCE_DATA_CSV, .time = "t"};
    AUTO(release_data) educe_data *data = NULL;
    assert_ok(job, educe_data_open(job, (const char *[]){path}, 1, &options, &data));
    close(ends[0]);
    AUTO(formula_store_release) formula_store store = {.job = job};
    AUTO(stream_program_release) stream_program program;
    stream_program_init(&program, &store, data, 0);
    const formula *body;
    assert_ok(job, rule_prepare(rule, EDUCE_UNIT_ROW, &store, &body));
    assert_ok(job, formula_unquantify(&store, body, &body));
    assert_ok(job, stream_add(&program, body));
    stream_request request = {.sink = {check, &feed, preview}, .clocked = true};
    assert_ok(job, stream_run(job, &program, &request));
    return feed.decided_in_all;
}

static void a_rule_of_the_past_never_waits(void **state) {
    rng random = {1};
    for (unsigned round = 0; round < 40; round++) {
        random_log_rule_shape shape = {.size = round % 5, .past_only = true};
        AUTO_FREE char *text = random_log_rule(&random, shape);
        feed_rule(*state, &random, text, true);
    }
}

static void what_is_decided_stays_so(void **state) {
    rng random = {2};
    size_t decided = 0;
    for (unsigned round = 0; round < 120; round++) {
        AUTO_FREE char *text =
            random_log_rule(&random, (random_log_rule_shape){.size = 1 + round % 3});
        decided += feed_rule(*state, &random, text, false);
    }
    assert_true(decided > 5000);
}

static void every_kind_of_node_looks_ahead(void **state) {
    static const char *const BODIES[] = {
        "(x + 2).e is 'a' <-> (x - 70).e is 'b'",
        "at least 9 (it.e is 'a') after x until (it.e is 'c') or end",
        "at least 7 (it.e is 'a') within 12 around x",
        "count of (it.e is 'a') after x until (it.e is 'c') mod 2 = 1",
        "count of ((it + 1).e is 'a') before x mod 3 = 1",
        "at least 2 (it.e is 'a') after x in steps of 11",
        "count of (it.e is 'b') before x in steps of 12 mod 2 = 0",
        "some (it.e is 'c') after x in steps of 7",
        "exists p, q: x < p < q and (q - x) mod 2 = 0 and (p - x) mod 3 = 0 and q.e is 'c'"};
    rng random = {3};
    for (size_t i = 0; i < COUNT_OF(BODIES); i++) {
        char text[200];
        snprintf(text, sizeof text, "rule(x) = %s", BODIES[i]);
        size_t decided = 0;
        for (int round = 0; round < 3; round++)
            decided += feed_rule(*state, &random, text, false);
        assert_true(decided > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(a_rule_of_the_past_never_waits),
                                       JOB_TEST(what_is_decided_stays_so),
                                       JOB_TEST(every_kind_of_node_looks_ahead)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
