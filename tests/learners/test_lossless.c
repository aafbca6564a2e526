/* Pruning keeps a learner's language, and the checks of a grammar leave nothing untried. */
#include "base/random.h"
#include "support/learning_fixtures.h"

static void expect_lossless(educe_job *job, const char *samples,
                            educe_grammar_learn_options options, size_t max_length) {
    AUTO(fixture_release_result) educe_grammar_result *pruned = NULL, *whole = NULL;
    assert_ok(job, fixture_learn(job, samples, options, &pruned));
    options.all_rules = true;
    assert_ok(job, fixture_learn(job, samples, options, &whole));
    fixture_assert_same(job, whole->grammar, pruned->grammar, max_length);
}

static void a_rare_string_survives_pruning(void **state) {
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {.learner = "substitutable-dual"};
    assert_ok((educe_job *)*state, fixture_learn(*state, "aaca;ac;bbba;c;cc", options, &result));
    assert_true(fixture_accepts(*state, result->grammar, "bbbabbbaa"));
}

static void pruning_keeps_the_language_of_random_samples(void **state) {
    static const char *const learners[] = {"substitutable", "substitutable-dual",
                                           "substitutable-merged"};
    static const char *const formalisms[] = {"cfg", "regular", "mcfg:2", "cfg", "pmcfg:1"};
    const char *rounds = getenv("EDUCE_TEST_ROUNDS");
    for (uint64_t seed = 0; seed < 30 * (rounds ? strtoul(rounds, NULL, 10) : 1); seed++) {
        rng random = {seed};
        AUTO_FREE text_buffer list = {0};
        for (uint64_t samples = 3 + rng_below(&random, 3); samples; samples--) {
            for (uint64_t size = rng_below(&random, 4) + (seed % 7 > 0); size; size--)
                text_add_char(&list, (char)('a' + rng_below(&random, 3)));
            text_add_string(&list, samples > 1 ? ";" : "a");
        }
        educe_grammar_learn_options options = {.learner = learners[seed % COUNT_OF(learners)],
                                               .formalism =
                                                   formalisms[seed % COUNT_OF(formalisms)]};
        expect_lossless(*state, list.bytes, options, 8);
    }
}

static void pruning_keeps_trees_and_terms(void **state) {
    educe_grammar_learn_options options = {.learner = "substitutable", .formalism = "tree:1"};
    expect_lossless(*state, "f(a,b);f(g(a),b);g(f(b,a));f(b,g(b))", options, 8);
    options.formalism = "acg:3";
    expect_lossless(*state, "q (\\x. r x a);q (\\x. r a x);r a a;q (\\x. q (\\y. r y x))", options,
                    6);
}

static void comparing_tries_every_variation(void **state) {
    static const char *const endings[][2] = {
        {"N\n%token N = [a-z]+ - (\"if\" | \"otherwise\")", "N\n%token N = [a-z]+ - \"if\""},
        {"L [a-z]", "L [a-y]"},
        {"L \"x\"*", "L \"x\"+"},
        {"L (\"xy\" L)*", "L (\"xy\" L)?"},
        {"L{40} \"x\"", "L{40} \"y\""}};
    educe_job *job = *state;
    for (size_t i = 0; i < 2 * COUNT_OF(endings); i++) {
        AUTO(grammar_release) educe_grammar *first = NULL, *second = NULL;
        for (size_t side = 0; side < 2; side++) {
            AUTO_FREE text_buffer text = {0};
            text_format(&text, "S = \"(\" S \")\" | [01] | T\nL = \"-\"{300}\nT = %s",
                        endings[i / 2][(i + side) % 2]);
            *(side ? &second : &first) = fixture_grammar(job, text.bytes);
        }
        educe_comparison result;
        educe_compare_options few = {.max_strings = 100, .random_strings = 1};
        assert_ok(job, educe_grammar_compare(job, first, second, &few, &result));
        AUTO_FREE char *difference = result.difference;
        if (!difference)
            fail_msg("no difference from %s", endings[i / 2][0]);
        assert_int_equal(fixture_accepts(job, first, difference), result.in_first);
        assert_int_equal(fixture_accepts(job, second, difference), !result.in_first);
    }
}

static void a_teacher_shows_its_long_literal(void **state) {
    educe_job *job = *state;
    AUTO(grammar_release)
    educe_grammar *target = fixture_grammar(job, "S = \"(\" S \")\" | \"x\" | \"y\"{30}");
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {.learner = "congruential", .teacher = target};
    assert_ok(job, fixture_learn(job, "x;(x)", options, &result));
    fixture_assert_same(job, target, result->grammar, 34);
}

static educe_status is_square(void *user, const char *bytes, size_t size, bool *accepted) {
    (void)user;
    size_t root = 1;
    while (root * root < size)
        root++;
    *accepted = root * root == size && strspn(bytes, "a") == size;
    return EDUCE_OK;
}

static void a_sparse_language_is_verified_by_many_strings(void **state) {
    static const char *const formalisms[] = {"regular", "cfg", "pmcfg:1"};
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(formalisms); i++) {
        AUTO(fixture_release_oracle) educe_oracle *oracle = NULL;
        AUTO(fixture_release_result) educe_grammar_result *result = NULL;
        assert_ok(job, educe_oracle_new(job, &(educe_oracle_options){.query = is_square}, &oracle));
        educe_grammar_learn_options options = {.learner = "dual",
                                               .formalism = formalisms[i],
                                               .oracle = oracle,
                                               .verify = true,
                                               .precision_trials = 50};
        assert_ok(job, fixture_learn(job, "a;aaaa;aaaaaaaaa", options, &result));
        if (result->equivalence == EDUCE_EQUIVALENCE_SOUND)
            assert_int_equal(result->precision_accepted, result->precision_trials);
        else
            assert_int_equal(result->end, EDUCE_LEARNING_OUTSIDE_CLASS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(a_rare_string_survives_pruning),
                                       JOB_TEST(pruning_keeps_the_language_of_random_samples),
                                       JOB_TEST(pruning_keeps_trees_and_terms),
                                       JOB_TEST(comparing_tries_every_variation),
                                       JOB_TEST(a_teacher_shows_its_long_literal),
                                       JOB_TEST(a_sparse_language_is_verified_by_many_strings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
