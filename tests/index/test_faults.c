/* Damaged index files and failing allocations. */
#include "base/file.h"
#include "base/random.h"
#include "rule/index/index.h"
#include "support/testing.h"

#include <educe/exact.h>
#include <educe/fit.h>
#include <stdio.h>

static const char *const INDEX = "index";
static const char LABELS[] = "300\t0\n1100\t0\n1501\t1\n1700\t1\n1702\t0\n2500\t1\n";

typedef struct {
    educe_rule *rule;
    educe_data *data;
    educe_labels *labels;
    educe_index *index;
    educe_fit_result *fit;
} task;

static void task_release(task *t) {
    educe_fit_result_free(t->fit);
    educe_index_free(t->index);
    educe_labels_free(t->labels);
    educe_data_free(t->data);
    educe_rule_free(t->rule);
}

static void write_log(void) {
    AUTO_FREE text_buffer log = {0};
    rng random = {1};
    for (int line = 0; line < 3000; line++)
        text_format(&log, "%d %s\n", line % 50, rng_below(&random, 9) ? "ok" : "deploy");
    testing_write_file("log", log.bytes, log.size);
}

static educe_status start(educe_job *job, const char *rule, const char *group_by, task *t) {
    const char *path = "log";
    TRY(educe_rule_parse(job, rule, strlen(rule), NULL, &t->rule));
    TRY(educe_data_open(job, &path, 1, &(educe_data_options){.group_by = group_by}, &t->data));
    return educe_labels_new(job, &t->labels);
}

static educe_status fit_stored(educe_job *job, bool write, task *t) {
    TRY(start(job, "rule(x; y) = y is /deploy/ and x > y and count of /ok/ before x mod 3 != 0",
              NULL, t));
    TRY(educe_labels_add_text(job, t->labels, LABELS, strlen(LABELS), NULL, NULL));
    if (write)
        TRY(educe_index_write(job, t->rule, t->data, &(educe_index_options){.block_size = 16},
                              INDEX, NULL));
    TRY(educe_index_open(job, t->rule, t->data, &INDEX, 1, &t->index));
    return educe_fit(job, t->index, t->labels, NULL, &t->fit);
}

static void damage_gives_an_error_or_the_right_answer(void **state) {
    educe_job *job = *state;
    write_log();
    AUTO(task_release) task intact = {0};
    AUTO_FREE text_buffer bytes = {0};
    assert_ok(job, fit_stored(job, true, &intact));
    assert_ok(job, file_read_all(job, INDEX, SIZE_MAX, &bytes));
    educe_index_free(TAKE(intact.index));

    rng random = {2};
    int refused = 0;
    for (int trial = 0; trial < 1000; trial++) {
        size_t at = rng_below(&random, trial % 2 ? bytes.size : 200);
        char flipped = (char)(1 << rng_below(&random, 8));
        bytes.bytes[at] ^= flipped;
        testing_write_file(INDEX, bytes.bytes, trial % 10 == 1 ? at : bytes.size);
        bytes.bytes[at] ^= flipped;
        AUTO(task_release) task damaged = {0};
        educe_status status = fit_stored(job, false, &damaged);
        refused += status == EDUCE_STALE;
        if (status == EDUCE_STALE)
            continue;
        assert_ok(job, status);
        assert_int_equal(damaged.fit->errors, intact.fit->errors);
        assert_string_equal(damaged.fit->parameters->value, intact.fit->parameters->value);
        assert_string_equal(damaged.fit->parameters->first, intact.fit->parameters->first);
        assert_string_equal(damaged.fit->parameters->last, intact.fit->parameters->last);
    }
    assert_true(refused > 500);
}

static educe_status write_and_fit(educe_job *job) {
    remove(INDEX);
    AUTO(task_release) task t = {0};
    return fit_stored(job, true, &t);
}

static educe_status fit_in_memory(educe_job *job, const char *rule, const char *group_by,
                                  const char *labels, bool asks) {
    AUTO(task_release) task t = {0};
    TRY(start(job, rule, group_by, &t));
    TRY(educe_labels_add_text(job, t.labels, labels, strlen(labels), NULL, NULL));
    TRY(educe_index_build(job, t.rule, t.data, &(educe_index_options){.for_asking = asks},
                          &t.index));
    if (!asks)
        return educe_fit(job, t.index, t.labels, NULL, &t.fit);
    educe_question *question = NULL;
    TRY(educe_ask(job, t.index, t.labels, &question));
    educe_question_free(question);
    return EDUCE_OK;
}

static educe_status fit_pairs(educe_job *job) {
    return fit_in_memory(job, "rule(a, b; y) = a < y < b", NULL, "5\t900\t1\n7\t30\t0\n", false);
}

static educe_status fit_groups(educe_job *job) {
    return fit_in_memory(job, "rule(x; y) = x > y and y is /ok/", "/^(\\d+)/", "5\t0\n", false);
}

static educe_status fit_thresholds(educe_job *job) {
    return fit_in_memory(job, "rule(x; y) = x > y and x is /ok/", "/^(\\d+)/", LABELS, false);
}

static educe_status fit_links(educe_job *job) {
    return fit_in_memory(job, "rule(x; y) = x > y + 3", "/^(\\d+)/", "5\t0\n900\t1\n", false);
}

static educe_status fit_gauges(educe_job *job) {
    return fit_in_memory(job, "rule(x; y) = x > y and (x - y) mod 99 = 0", NULL, LABELS, false);
}

static educe_status fit_runs(educe_job *job) {
    static const char RANGES[] = "1-60 0\n50-70 0\n90-120 1\n130-140 0\n";
    AUTO(task_release) task t = {0};
    TRY(start(job, "rule(x; y) = x > y", NULL, &t));
    TRY(educe_labels_add_text(job, t.labels, RANGES, strlen(RANGES), NULL, NULL));
    TRY(educe_index_build(job, t.rule, t.data, NULL, &t.index));
    t.index->run_length = 3;
    return educe_fit(job, t.index, t.labels, NULL, &t.fit);
}

static void learn_index_release(educe_learn_index **index) {
    educe_learn_index_free(*index);
}

static educe_status search_on_an_index(educe_job *job) {
    static const char FEW[] = "3 0\n20 1\n";
    const char *path = "short";
    AUTO(task_release) task t = {0};
    AUTO(learn_index_release) educe_learn_index *index = NULL;
    TRY(educe_data_open(job, &path, 1, NULL, &t.data));
    TRY(educe_labels_new(job, &t.labels));
    TRY(educe_labels_add_text(job, t.labels, FEW, strlen(FEW), NULL, NULL));
    TRY(educe_learn_index_write(job, t.data, "short.index", NULL));
    TRY(educe_learn_index_open(job, t.data, "short.index", &index));
    educe_exact_result found;
    TRY(educe_rule_exact(job, t.data, t.labels, &(educe_exact_options){.rank = 1, .index = index},
                         &found));
    t.rule = found.rule;
    return EDUCE_OK;
}

static educe_status ask(educe_job *job) {
    return fit_in_memory(job, "rule(x; y) = x > y", NULL, "5\t0\n9\t1\n", true);
}

static void every_allocation_may_fail(void **state) {
    write_log();
    educe_job_set_threads(*state, 1);
    educe_status (*const works[])(educe_job *) = {write_and_fit,  fit_pairs,          fit_groups,
                                                  fit_thresholds, fit_links,          fit_gauges,
                                                  fit_runs,       search_on_an_index, ask};
    static const char SHORT[] = "a\na\na\na\na\na\na\na\na\nb\na\na\na\na\na\na\na\na\na\na\n";
    testing_write_file("short", SHORT, strlen(SHORT));
    for (size_t i = 0; i < COUNT_OF(works); i++)
        testing_fail_each_allocation(*state, works[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(damage_gives_an_error_or_the_right_answer),
        JOB_TEST(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
