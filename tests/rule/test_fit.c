/* educe_fit against trying every tuple of parameters on the definition of the logic. */
#include "index/index.h"
#include "rule/fit_cases.h"
#include "support/testing.h"

#include <stdio.h>

static void check_result(const fit_case *c, const educe_fit_result *fit, educe_tie_break ties) {
    naive_fit expected = fit_case_solve(c, ties);
    bool same = fit->weighted_errors == expected.cost;
    for (size_t i = 0; i < fit->parameter_count; i++)
        same &= fit_case_position(c, fit->parameters[i].value) == expected.chosen[i] &&
                fit_case_position(c, fit->parameters[i].first) == expected.first[i] &&
                fit_case_position(c, fit->parameters[i].last) == expected.last[i];
    if (!same)
        fail_msg("%s\non %.*s (kind %d): cost %g, not %u, or other positions", c->text,
                 (int)c->word.length, c->letters, c->kind, fit->weighted_errors, expected.cost);

    double overruled = 0;
    for (const educe_overruled_label *label = fit->overruled; label < fit->overruled + fit->errors;
         label++) {
        size_t positions[CASE_ARITY];
        for (size_t k = 0; k < fit->arity; k++) {
            positions[k] = fit_case_position(c, label->positions[k].position);
            assert_int_equal(label->positions[k].text[0], c->letters[positions[k]]);
        }
        assert_true(naive_rule_holds(c->rule, &c->word, positions, expected.chosen) != label->yes);
        overruled += label->weight;
    }
    assert_true(overruled == expected.cost);
}

/* Returns false if the rule is beyond the small budget that keeps the tests quick. */
static bool check_case(educe_job *job, rng *random, const fit_case *c) {
    educe_index_options options = {.max_states = 300,
                                   .block_size = 1U << rng_below(random, 4),
                                   .for_asking = !rng_below(random, 8)};
    AUTO(index_release) educe_index *index = NULL;
    const char *path = "index";
    bool stored = !rng_below(random, 10);
    educe_status status = stored ? educe_index_write(job, c->rule, c->data, &options, path, NULL)
                                 : educe_index_build(job, c->rule, c->data, &options, &index);
    if (status == EDUCE_LIMIT)
        return false;
    if (status != EDUCE_OK)
        fail_msg("%s\n%s", c->text, job->error.message);
    if (stored)
        assert_ok(job, educe_index_open(job, c->rule, c->data, &path, 1, &index));

    educe_fit_options settling = {(educe_tie_break)rng_below(random, 3)};
    educe_fit_result *fit;
    assert_ok(job, educe_fit(job, index, c->labels, &settling, &fit));
    check_result(c, fit, settling.ties);
    educe_fit_result_free(fit);
    return true;
}

static void check_random_rules(educe_job *job, case_kind kind, unsigned instances, int trials) {
    static const size_t LONGEST[] = {100, 50, 16, 7};
    rng random = {kind * 10 + instances};
    int checked = 0;
    for (int trial = 0; trial < trials; trial++) {
        random_rule_shape shape = {.instances = instances,
                                   .parameters = trial % 8 < 3 ? 1 : trial % 4,
                                   .size = 1 + (unsigned)rng_below(&random, 5),
                                   .alphabet = fit_case_alphabet(kind),
                                   .sets = trial % 16 == 1,
                                   .no_starts = kind == CASE_LINES || kind == CASE_GROUPED};
        size_t length = 1 + rng_below(&random, shape.sets ? 7 : LONGEST[shape.parameters]);
        AUTO(fit_case_release) fit_case c;
        fit_case_draw(job, &random, kind, length, random_rule(&random, &shape), 4, &c);
        checked += check_case(job, &random, &c);
    }
    assert_true(checked > trials * 3 / 4);
}

static void one_record(void **state) {
    check_random_rules(*state, CASE_BYTES, 1, 600);
}

static void several_files(void **state) {
    check_random_rules(*state, CASE_LINES, 1, 200);
}

static void many_records(void **state) {
    check_random_rules(*state, CASE_FASTA, 1, 300);
}

static void interleaved_groups(void **state) {
    check_random_rules(*state, CASE_GROUPED, 1, 900);
}

static void tuples(void **state) {
    check_random_rules(*state, CASE_BYTES, 2, 200);
    check_random_rules(*state, CASE_BYTES, 3, 50);
    check_random_rules(*state, CASE_FASTA, 2, 100);
    check_random_rules(*state, CASE_GROUPED, 2, 100);
}

static void long_words_descend_deep_forests(void **state) {
    static const char *const rules[] = {
        "rule(x; y) = x is 'a' and y is 'b' and y + 1 is 'c' and x > y",
        "rule(x; y) = count of (z: z is 'a' and z > y) before x mod 3 = 1",
        "rule(x; y) = x - 40 is 'a' and (x - y) mod 4 = 1 or x < y and y - 70 is 'c'",
        "rule(x; y) = no (z: z is 'c' and z >= y) before x and ever (z: z = y) before x"};
    rng random = {5};
    for (int trial = 0; trial < 60; trial++) {
        AUTO(fit_case_release) fit_case c;
        fit_case_draw(*state, &random, trial % 3 ? CASE_BYTES : CASE_LINES, CASE_LENGTH,
                      strdup(rules[trial % 4]), 6, &c);
        assert_true(check_case(*state, &random, &c));
    }
}

static char *threshold_rule(rng *random, unsigned parameters) {
    static const char *const SIDES[][2] = {{"x < y%u", "y%u <= x"}, {"x <= y%u", "x > y%u"}};
    static const char *const JOINS[] = {" and ", " or ", " <-> ", " and x - 1 is 'a' or "};
    text_buffer text = {0};
    text_add_string(&text, "rule(x");
    for (unsigned i = 0; i < parameters; i++)
        text_format(&text, "%s y%u", i ? "," : ";", i);
    text_add_string(&text, ") = x is [abc]");
    uint64_t sides = rng_next(random);
    for (unsigned atom = 0; atom < parameters + 2; atom++) {
        unsigned parameter = (unsigned)rng_below(random, parameters);
        text_add_string(&text, JOINS[rng_below(random, COUNT_OF(JOINS))]);
        text_format(&text, SIDES[sides >> parameter & 1][rng_below(random, 2)], parameter);
    }
    return text.bytes;
}

static void plain_thresholds(void **state) {
    rng random = {6};
    for (unsigned trial = 0; trial < 160; trial++) {
        bool many = trial % 8 == 0;
        unsigned parameters = many ? 7 + trial / 8 % 2 : 1 + trial % 3;
        AUTO(fit_case_release) fit_case c;
        fit_case_draw(*state, &random, many ? CASE_BYTES : CASE_GROUPED,
                      1 + rng_below(&random, many ? 4 : 14), threshold_rule(&random, parameters), 3,
                      &c);
        check_case(*state, &random, &c);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(one_record),       JOB_TEST(several_files),
        JOB_TEST(many_records),     JOB_TEST(interleaved_groups),
        JOB_TEST(tuples),           JOB_TEST(long_words_descend_deep_forests),
        JOB_TEST(plain_thresholds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
