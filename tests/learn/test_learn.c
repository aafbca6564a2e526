/* Learning through the public interface. tests/cli/test_learn.py has the kinds of rule. */
#include "support/testing.h"

#include "base/random.h"
#include "base/text.h"

#include <educe/educe.h>

typedef struct {
    text_buffer text, marks, report;
    educe_data *data;
    educe_labels *labels;
    educe_learned *learned;
} session;

static void release_session(session *all) {
    educe_learned_free(all->learned);
    educe_labels_free(all->labels);
    educe_data_free(all->data);
    free(all->text.bytes);
    free(all->marks.bytes);
    free(all->report.bytes);
}

static educe_status learn(educe_job *job, session *all, educe_data_options options, bool validate) {
    TRY(text_finish(job, &all->text));
    TRY(text_finish(job, &all->marks));
    TRY(educe_data_from_bytes(job, all->text.bytes, all->text.size, &options, &all->data));
    TRY(educe_labels_new(job, &all->labels));
    TRY(educe_labels_add_text(job, all->labels, all->marks.bytes, all->marks.size, NULL, NULL));
    TRY(educe_rule_learn(job, all->data, all->labels,
                         &(educe_learn_options){.skip_validation = !validate}, &all->learned));
    educe_status status = educe_learned_write_report(job, all->learned, text_writer(&all->report));
    return all->report.failed ? job_no_memory(job) : status;
}

/* The yeses are the errors while the door is open. The label of line 200 is wrong. */
static void write_log(session *all, int lines) {
    static const char *const events[] = {"error", "error", "fine", "fine", "fine", "open", "shut"};
    rng random = {1};
    bool is_open = false;
    for (int line = 1; line <= lines; line++) {
        uint64_t event = rng_below(&random, COUNT_OF(events));
        is_open = event == 5 || (is_open && event != 6);
        text_format(&all->text, "%s\n", events[event]);
        if (line == 200 || rng_below(&random, 2))
            text_format(&all->marks, "%d\t%d\n", line, (event < 2 && is_open) != (line == 200));
    }
}

static void test_threads_change_nothing(void **state) {
    educe_job *job = *state;
    AUTO(release_session) session alone = {0};
    AUTO(release_session) session together = {0};
    write_log(&alone, 400);
    write_log(&together, 400);
    educe_job_set_threads(job, 1);
    assert_ok(job, learn(job, &alone, (educe_data_options){0}, true));
    educe_job_set_threads(job, 4);
    assert_ok(job, learn(job, &together, (educe_data_options){0}, true));
    assert_string_equal(alone.report.bytes, together.report.bytes);

    const educe_learned_rule *learned = educe_learned_get(alone.learned, 0);
    assert_string_equal(learned->text,
                        "rule(x) = x is 'error' and no 'shut' before x since 'open'\n");
    assert_true(learned->works);
    assert_true(educe_confusion_f1(learned->validation) > 0.9);
    assert_int_equal(learned->overruled_count, 1);
    assert_string_equal(learned->overruled[0].position, "200");
    assert_null(educe_learned_get(alone.learned, 1));
}

static void test_cancelling(void **state) {
    educe_job *job = *state;
    AUTO(release_session) session all = {0};
    write_log(&all, 400);

    educe_job_cancel(job);
    assert_int_equal(learn(job, &all, (educe_data_options){0}, true), EDUCE_CANCELLED);
    assert_null(all.learned);
}

static educe_status learn_lines(educe_job *job) {
    AUTO(release_session) session all = {0};
    text_add_string(&all.text, "a 1\nb 2\na 3\nb 4\nb 5\n");
    text_add_string(&all.marks, "1 1\n2 0\n3 1\n4 0\n");
    return learn(job, &all, (educe_data_options){0}, false);
}

static educe_status learn_records(educe_job *job) {
    AUTO(release_session) session all = {0};
    text_add_string(&all.text, ">a\nCA\n>b\nCC\n");
    text_add_string(&all.marks, "a:1 1\nb:1 0\n");
    return learn(job, &all, (educe_data_options){.unit = EDUCE_UNIT_BASE}, false);
}

static void test_without_memory(void **state) {
    educe_job_set_threads(*state, 1);
    testing_fail_each_allocation(*state, learn_lines);
    testing_fail_each_allocation(*state, learn_records);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(test_threads_change_nothing),
        JOB_TEST(test_cancelling),
        JOB_TEST(test_without_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
