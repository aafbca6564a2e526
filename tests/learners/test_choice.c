/* Where `auto` hands over to the paper's learners, and the local learner. */
#include "base/random.h"
#include "support/learning_fixtures.h"

static void the_local_learner_joins_the_stretches_of_samples(void **state) {
    static const char *const cases[][2] = {{"regular/1,0", "S = \"a\" \"b\"+ (\"c\" | \"d\")"},
                                           {"regular/2,0", "S = \"abc\" | \"abbd\""}};
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(grammar_release) educe_grammar *expected = fixture_grammar(job, cases[i][1]);
        AUTO(fixture_release_result) educe_grammar_result *result = NULL;
        educe_grammar_learn_options options = {.learner = "local",
                                               .formalism = i ? cases[i][0] : NULL};
        assert_ok(job, fixture_learn(job, "abc;abbd", options, &result));
        assert_string_equal(result->formalism, cases[i][0]);
        fixture_assert_same(job, expected, result->grammar, 10);
    }
}

/* A walk of some length in which each step goes on by one of three amounts. */
static void add_walk(rng *random, text_buffer *text) {
    for (uint64_t at = 0; at < 24; at += 1 + rng_below(random, 3))
        text_format(text, "%sw%d", at ? " " : "", (int)at);
}

static void traces_are_generalised_and_their_recall_is_measured(void **state) {
    educe_job *job = *state;
    rng random = {1};
    AUTO_FREE text_buffer list = {0};
    for (size_t i = 0; i < 80; i++) {
        text_add_string(&list, i ? ";" : "");
        add_walk(&random, &list);
    }
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {.unit = EDUCE_GRAMMAR_WORD, .max_seconds = 600};
    assert_ok(job, fixture_learn(job, list.bytes, options, &result));
    assert_int_equal(result->recall_trials, 20);
    assert_in_range(result->recall_accepted, 16, 20);
    size_t accepted = 0;
    for (size_t i = 0; i < 50; i++) {
        list.size = 0;
        add_walk(&random, &list);
        accepted += fixture_accepts(job, result->grammar, list.bytes);
    }
    assert_in_range(accepted, 45, 50);
    assert_false(fixture_accepts(job, result->grammar, "w0 w9 w22"));
}

static void auto_learns_an_automaton_exactly(void **state) {
    educe_job *job = *state;
    rng random = {2};
    AUTO_FREE text_buffer text = {0};
    for (int q = 0; q < 25; q++)
        text_format(&text, "Q%d = \"a\" Q%d | \"b\" Q%d%s\n", q, (q + 1) % 25,
                    (int)rng_below(&random, 25), rng_below(&random, 2) ? " | \"\"" : "");
    AUTO(grammar_release) educe_grammar *target = fixture_grammar(job, text.bytes);
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {.teacher = target};
    assert_ok(job, educe_grammar_learn(job, NULL, &options, &result));
    assert_int_equal(result->equivalence, EDUCE_EQUIVALENCE_EXACT);
    assert_in_range(result->queries, 25, 250);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(the_local_learner_joins_the_stretches_of_samples),
        JOB_TEST(traces_are_generalised_and_their_recall_is_measured),
        JOB_TEST(auto_learns_an_automaton_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
