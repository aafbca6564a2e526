/* educe_fit against trying every tuple of parameters on the definition of the logic. */
#include "rule/fit_cases.h"
#include "rule/index/index.h"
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

    index->short_span = rng_below(random, 3) ? 0 : 1000;
    educe_fit_options settling = {.ties = (educe_tie_break)rng_below(random, 3)};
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

/* Their cells settle by tables. */
static void parameters_that_matter_by_letter_or_phase(void **state) {
    static const char *const rules[] = {
        "rule(u, v; y, z) = (u - y) mod 2 = 0 and v > z",
        "rule(u, v; y, z) = (u is 'a' <-> y is 'a') and (v > z or z is 'c')",
        "rule(u, v; y, z) = (u - y) mod 3 = 1 <-> (v - z) mod 2 = 0 and y < z",
        "rule(u, v; y, z) = (v - y) mod 2 = 0 and y is 'b' or u < z < v and y > z"};
    rng random = {9};
    for (int trial = 0; trial < 200; trial++) {
        AUTO(fit_case_release) fit_case c;
        fit_case_draw(*state, &random, trial % 5 ? CASE_BYTES : CASE_GROUPED, 24,
                      strdup(rules[trial % 4]), 3, &c);
        check_case(*state, &random, &c);
    }
}

static char *far_rule(rng *random, unsigned instances, unsigned parameters, bool grouped) {
    static const char *const ATOMS[] = {"(%s - %s) mod %u = 3",
                                        "(%2$s - 1 - %1$s) mod %3$u != 1",
                                        "distance to (z: z = %2$s) before %1$s <= %3$u",
                                        "no (z: z = %1$s) within %3$u after %2$s",
                                        "some (z: z = %2$s) within %3$u around %1$s",
                                        "%s > %s + %u",
                                        "%1$s - %3$u <= %2$s",
                                        "%2$s - %3$u = %1$s - 2",
                                        "%1$s + %3$u != %2$s"};
    static const char *const JOINS[] = {
        " and ", " or ", " <-> ", " and x is [aA] or ", " and y1 is [cC] and ", " and x >= y1 or "};
    text_buffer text = {0};
    text_format(&text, "rule(x%s; y1%s) = ", instances > 1 ? ", w" : "",
                parameters > 1 ? ", y2" : "");
    for (unsigned atom = 0, count = 1 + (unsigned)rng_below(random, 3); atom < count; atom++) {
        text_add_string(&text, atom ? JOINS[rng_below(random, COUNT_OF(JOINS))] : "");
        text_add_char(&text, '(');
        text_format(&text, ATOMS[rng_below(random, grouped ? 6 : COUNT_OF(ATOMS))],
                    rng_below(random, instances) ? "w" : "x",
                    rng_below(random, parameters) ? "y2" : "y1",
                    25 + (unsigned)rng_below(random, 3));
        text_add_char(&text, ')');
    }
    return text.bytes;
}

static void large_distances_and_remainders(void **state) {
    rng random = {7};
    int checked = 0;
    for (unsigned trial = 0; trial < 400; trial++) {
        case_kind kind = (case_kind)(trial % 4);
        unsigned parameters = 1 + (trial % 5 == 0), instances = 1 + (trial % 7 == 0);
        size_t length = parameters > 1 ? 30 + rng_below(&random, 20) : 1 + rng_below(&random, 199);
        AUTO(fit_case_release) fit_case c;
        fit_case_draw(*state, &random, kind, length,
                      far_rule(&random, instances, parameters, kind == CASE_GROUPED), 3, &c);
        checked += check_case(*state, &random, &c);
    }
    assert_true(checked > 300);
}

static bool count_overruled(void *count, const educe_overruled_label *label, size_t arity) {
    *(size_t *)count += arity == 1 && label->positions->size == 1;
    return true;
}

static void assert_same_fit(const educe_fit_result *a, const educe_fit_result *b) {
    assert_true(a->weighted_errors == b->weighted_errors && a->label_count == b->label_count);
    assert_int_equal(a->errors, b->errors);
    for (size_t i = 0; i < a->parameter_count; i++) {
        assert_string_equal(a->parameters[i].value, b->parameters[i].value);
        assert_string_equal(a->parameters[i].first, b->parameters[i].first);
        assert_string_equal(a->parameters[i].last, b->parameters[i].last);
    }
    for (size_t i = 0; i < a->overruled_count; i++)
        assert_string_equal(a->overruled[i].positions->position,
                            b->overruled[i].positions->position);
}

/* The twin of a run is an example at each of its positions. */
static void ranges_as_runs(void **state) {
    educe_job *job = *state;
    rng random = {8};
    for (unsigned trial = 0; trial < 150; trial++) {
        random_rule_shape shape = {1, trial % 3, 1 + (unsigned)rng_below(&random, 4),
                                   .alphabet = "abc"};
        AUTO(fit_case_release) fit_case c;
        fit_case_draw(job, &random, CASE_BYTES, CASE_LENGTH, random_rule(&random, &shape), 0, &c);
        educe_labels_free(c.labels);
        assert_ok(job, educe_labels_new(job, &c.labels));
        for (uint64_t first = 1, last; first <= CASE_LENGTH;
             first = last + 1 + !rng_below(&random, 4)) {
            char range[48];
            last = first + rng_below(&random, 30);
            sprintf(range, "%u-%u", (unsigned)first, (unsigned)MIN(last, CASE_LENGTH));
            assert_ok(job, educe_labels_add(job, c.labels, (const char *[]){range}, 1,
                                            rng_below(&random, 2) ? "yes" : "no", 1 + first % 2));
        }
        AUTO(index_release) educe_index *index = NULL;
        educe_index_options small = {.max_states = 300, .block_size = 4};
        if (educe_index_build(job, c.rule, c.data, &small, &index) == EDUCE_LIMIT)
            continue;
        educe_fit_result *singly, *in_runs;
        size_t streamed = 0;
        assert_ok(job, educe_fit(job, index, c.labels, NULL, &singly));
        index->run_length = 5;
        educe_fit_options few = {
            .most_overruled = trial % 2 * 7, .on_overruled = count_overruled, .user = &streamed};
        assert_ok(job, educe_fit(job, index, c.labels, &few, &in_runs));
        assert_same_fit(in_runs, singly);
        assert_int_equal(streamed, singly->errors);
        educe_fit_result_free(singly);
        educe_fit_result_free(in_runs);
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
        JOB_TEST(plain_thresholds), JOB_TEST(large_distances_and_remainders),
        JOB_TEST(ranges_as_runs),   JOB_TEST(parameters_that_matter_by_letter_or_phase),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
