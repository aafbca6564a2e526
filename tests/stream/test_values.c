/* Times, keys and compared cells against the definition of the logic: on several threads, in small
 * chunks, with times out of order, ties and missing fields. */
#include "rule/sequence/data/data.h"
#include "rule/stream/ungroup.h"
#include "support/random_log.h"
#include "support/testing.h"

#include <educe/fit.h>
#include <educe/match.h>
#include <stdio.h>

static bool mark(void *matched, const educe_match_batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        ((bool *)matched)[batch->indices[i]] = true;
    return true;
}

static bool discard(void *user, const char *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return true;
}

static educe_status open_log(educe_job *job, const random_log *log, bool grouped,
                             educe_data **data) {
    educe_data_options options = {
        .format = EDUCE_DATA_CSV, .group_by = grouped ? "g" : NULL, .time = "t"};
    TRY(educe_data_from_bytes(job, log->text.bytes, log->text.size, &options, data));
    (*data)->chunk_bytes = 256;
    return EDUCE_OK;
}

static void release_data(educe_data **data) {
    educe_data_free(*data);
}

static void check_rule(educe_job *job, rng *random, const char *text, random_log_shape shape) {
    AUTO(random_log_release) random_log log;
    AUTO(release_data) educe_data *data = NULL;
    AUTO(rule_release) educe_rule *rule = NULL;
    random_log_make(random, shape, &log);
    assert_ok(job, open_log(job, &log, shape.grouped, &data));
    if (educe_rule_parse(job, text, strlen(text), NULL, &rule) != EDUCE_OK)
        fail_msg("%s\n%s", text, job->error.message);
    size_t parameter = rng_below(random, shape.length);
    char line[24];
    snprintf(line, sizeof line, "%zu", parameter + 2);
    if (rule->parameter_count)
        assert_ok(job, educe_rule_set_parameter(job, rule, 0, line));
    bool matched[RANDOM_LOG_LONGEST] = {0};
    if (educe_match_positions(job, rule, data, NULL, mark, matched) != EDUCE_OK)
        fail_msg("%s\n%s", text, job->error.message);
    for (size_t at = 0; at < shape.length; at++)
        if (matched[at] != naive_rule_holds(rule, &log.word, &at, &parameter)) {
            fputs(log.text.bytes, stderr);
            fail_msg("%s\ndiffers on line %zu, with y = %s", text, at + 2, line);
        }
    if (rng_below(random, 4) == 0)
        assert_ok(job,
                  educe_match_write(job, rule, data, NULL, &(educe_match_style){.explain = true},
                                    (educe_writer){discard, NULL}, NULL));
}

static void one_short_form_on_long_logs(void **state) {
    rng random = {1};
    for (unsigned round = 0; round < 1500; round++) {
        AUTO_FREE char *text = random_log_rule(&random, (random_log_rule_shape){.size = 1});
        if (!strstr(text, "exists"))
            check_rule(*state, &random, text,
                       (random_log_shape){50 + rng_below(&random, 200), round % 3, round % 5 == 0});
    }
}

static void nested_rules_with_parameters_and_groups(void **state) {
    rng random = {2};
    for (unsigned round = 0; round < 1500; round++) {
        random_log_rule_shape shape = {.size = round % 6, .parameter = round % 4 == 0};
        AUTO_FREE char *text = random_log_rule(&random, shape);
        check_rule(*state, &random, text,
                   (random_log_shape){3 + rng_below(&random, round % 10 ? 30 : 80), round % 3,
                                      rng_below(&random, 3) == 0});
    }
}

/* Labels every row at random, and returns the fewest errors that any parameter gives. */
static size_t label_rows(educe_job *job, rng *random, const educe_rule *rule, const random_log *log,
                         educe_labels *labels) {
    size_t errors[RANDOM_LOG_LONGEST] = {0}, fewest = SIZE_MAX;
    for (size_t at = 0; at < log->word.length; at++) {
        char line[24];
        bool yes = rng_below(random, 2);
        snprintf(line, sizeof line, "%zu", at + 2);
        assert_ok(job,
                  educe_labels_add(job, labels, (const char *[]){line}, 1, yes ? "1" : "0", 1));
        for (size_t y = 0; y < log->word.length; y++)
            errors[y] += naive_rule_holds(rule, &log->word, &at, &y) != yes;
    }
    for (size_t y = 0; y < log->word.length; y++)
        fewest = MIN(fewest, errors[y]);
    return fewest;
}

static void a_fit_finds_the_best_parameter(void **state) {
    educe_job *job = *state;
    rng random = {5};
    for (unsigned round = 0; round < 400; round++) {
        random_log_rule_shape shape = {.size = 2 + round % 3, .parameter = true};
        AUTO_FREE char *text = random_log_rule(&random, shape);
        AUTO(random_log_release) random_log log;
        AUTO(release_data) educe_data *data = NULL;
        AUTO(rule_release) educe_rule *rule = NULL;
        bool grouped = round % 4 == 0;
        random_log_make(&random, (random_log_shape){4 + rng_below(&random, 12), true, grouped},
                        &log);
        assert_ok(job, open_log(job, &log, grouped, &data));
        assert_ok(job, educe_rule_parse(job, text, strlen(text), NULL, &rule));
        educe_labels *labels;
        educe_index *index;
        educe_fit_result *fit = NULL;
        assert_ok(job, educe_labels_new(job, &labels));
        size_t fewest = label_rows(job, &random, rule, &log, labels);
        if (educe_index_build(job, rule, data, NULL, &index) != EDUCE_OK ||
            educe_fit(job, index, labels, NULL, &fit) != EDUCE_OK)
            fail_msg("%s\n%s", text, job->error.message);
        if (fit->errors != fewest)
            fail_msg("%s\nhas %zu errors, not %zu, on\n%s", text, fit->errors, fewest,
                     log.text.bytes);
        educe_fit_result_free(fit);
        educe_index_free(index);
        educe_labels_free(labels);
    }
}

static void groups_can_be_said_with_keys(void **state) {
    educe_job *job = *state;
    rng random = {4};
    unsigned rewritten = 0;
    for (unsigned round = 0; round < 600; round++) {
        AUTO_FREE char *text = random_log_rule(&random, (random_log_rule_shape){.size = round % 4});
        AUTO(formula_store_release) formula_store store = {.job = job};
        AUTO(random_log_release) random_log log;
        random_log_make(&random, (random_log_shape){20, .grouped = true}, &log);
        const char *body = text + strlen("rule(x) = ");
        const formula *grouped;
        assert_ok(job, formula_parse_letter(&store, body, strlen(body), &grouped));
        const formula *keyed = formula_ungroup(&store, grouped);
        assert_ok(job, formula_check(&store));
        naive_word flat = log.word;
        flat.records = NULL;
        for (size_t at = 0; keyed && at < flat.length; at++)
            if (naive_holds(keyed, &flat, &at, 1, NULL) !=
                naive_holds(grouped, &log.word, &at, 1, NULL))
                fail_msg("%s\ndiffers at row %zu of\n%s", text, at, log.text.bytes);
        rewritten += keyed != NULL;
    }
    assert_true(rewritten > 400);
}

/* An index stores its letters as text. */
static void printed_rules_parse_to_the_same_formula(void **state) {
    educe_job *job = *state;
    rng random = {3};
    for (unsigned round = 0; round < 2000; round++) {
        AUTO_FREE char *text = random_log_rule(&random, (random_log_rule_shape){.size = round % 5});
        AUTO(formula_store_release) formula_store store = {.job = job};
        AUTO_FREE text_buffer printed = {0};
        const char *body = text + strlen("rule(x) = ");
        const formula *first, *second;
        assert_ok(job, formula_parse_letter(&store, body, strlen(body), &first));
        assert_true(formula_print(&printed, first, NULL, 1 << 20));
        if (formula_parse_letter(&store, printed.bytes, printed.size, &second) != EDUCE_OK ||
            first != second)
            fail_msg("%s\nis printed as\n%s", body, printed.bytes);
    }
}

static educe_status match_with_every_feature(educe_job *job) {
    static const char RULE[] =
        "data --time 't'\n"
        "let busy(x) = at least 2 distinct v of (it.u != x.u) with same e within 9s around x\n"
        "let rising(x) = x.n > (x - 1).n and distance to (it.v = x.u) after x < 1m\n"
        "rule(x) = busy(x) or rising(x)";
    static const char TABLE[] = "t,e,u,v,n\n2024-03-01 10:00:00,a,ann,bob,1\n"
                                "2024-03-01 10:00:02,a,bob,cy,2\n2024-03-01 10:00:01,a,cy,bob,3\n";
    AUTO(release_data) educe_data *data = NULL;
    AUTO(rule_release) educe_rule *rule = NULL;
    TRY(educe_data_from_bytes(job, TABLE, strlen(TABLE),
                              &(educe_data_options){.unit = EDUCE_UNIT_ROW}, &data));
    TRY(educe_rule_parse(job, RULE, strlen(RULE), NULL, &rule));
    TRY(educe_match_write(job, rule, data, NULL,
                          &(educe_match_style){.explain = true, .fields = "u,v"},
                          (educe_writer){discard, NULL}, NULL));
    return educe_rule_remember(job, rule, data);
}

static void each_allocation_may_fail(void **state) {
    testing_fail_each_allocation(*state, match_with_every_feature);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(one_short_form_on_long_logs),
                                       JOB_TEST(nested_rules_with_parameters_and_groups),
                                       JOB_TEST(a_fit_finds_the_best_parameter),
                                       JOB_TEST(groups_can_be_said_with_keys),
                                       JOB_TEST(printed_rules_parse_to_the_same_formula),
                                       JOB_TEST(each_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
