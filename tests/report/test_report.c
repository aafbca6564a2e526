/* Failed allocations while drawing. The pages themselves are tested in a browser. */
#include "support/testing.h"

#include <educe/educe.h>

static const char RULE[] = "rule(x; y) = x is 'a' and x >= y";
static const char DATA[] = "a\nb\na\na\n";
static const char LABELS[] = "1\t0\n2\t1\n3\t1\n";

static struct {
    educe_rule *rule;
    educe_data *data;
    educe_labels *labels;
    educe_fit_result *fit;
    educe_learned *learned;
    educe_samples *samples;
    educe_grammar_result *grammar;
} shown;

static educe_status draw_rules(educe_job *job) {
    educe_matches *matches = NULL;
    TRY(educe_match_collect(job, shown.rule, shown.data, NULL, &matches));
    assert_int_equal(matches->count, 2);
    educe_matches_free(matches);
    TRY(educe_fit_save_report(job, shown.fit, shown.rule, shown.data, shown.labels, "fit.html"));
    return educe_learned_save_report(job, shown.learned, shown.data, shown.labels, "learned.html");
}

static void rule_reports_fail_cleanly(void **state) {
    educe_job *job = *state;
    educe_job_set_threads(job, 1);
    educe_index *index = NULL;
    assert_ok(job, educe_rule_parse(job, RULE, strlen(RULE), NULL, &shown.rule));
    assert_ok(job, educe_data_from_bytes(job, DATA, strlen(DATA), NULL, &shown.data));
    assert_ok(job, educe_labels_new(job, &shown.labels));
    assert_ok(job, educe_labels_add_text(job, shown.labels, LABELS, strlen(LABELS), NULL, NULL));
    assert_ok(job, educe_index_build(job, shown.rule, shown.data, NULL, &index));
    assert_ok(job, educe_fit(job, index, shown.labels, NULL, &shown.fit));
    assert_ok(job, educe_fit_apply(job, shown.fit, shown.rule));
    assert_ok(job, educe_rule_learn(job, shown.data, shown.labels, NULL, &shown.learned));
    testing_fail_each_allocation(job, draw_rules);
    educe_learned_free(shown.learned);
    educe_fit_result_free(shown.fit);
    educe_index_free(index);
    educe_labels_free(shown.labels);
    educe_data_free(shown.data);
    educe_rule_free(shown.rule);
}

static educe_status draw_grammar(educe_job *job) {
    return educe_grammar_save_report(job, shown.grammar, shown.samples, "grammar.html");
}

static void grammar_reports_fail_cleanly(void **state) {
    educe_job *job = *state;
    educe_grammar_learn_options options = {.learner = "substitutable"};
    assert_ok(job, educe_samples_new(job, EDUCE_ENCODING_TEXT, &shown.samples));
    assert_ok(job, educe_samples_add(job, shown.samples, "c", 1));
    assert_ok(job, educe_samples_add(job, shown.samples, "acb", 3));
    assert_ok(job, educe_grammar_learn(job, shown.samples, &options, &shown.grammar));
    testing_fail_each_allocation(job, draw_grammar);
    educe_grammar_result_free(shown.grammar);
    educe_samples_free(shown.samples);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(rule_reports_fail_cleanly),
                                       JOB_TEST(grammar_reports_fail_cleanly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
