/* The sifting learners on seeded random automata: exact, and within their economy of queries. */
#include "base/random.h"
#include "support/learning_fixtures.h"

/* State n is reached from an earlier one, so all of them count. */
static educe_grammar *random_automaton(educe_job *job, uint64_t seed, size_t states, size_t letters,
                                       bool backwards) {
    rng random = {seed};
    AUTO_FREE text_buffer text = {0};
    for (size_t state = 0; state < states; state++) {
        text_format(&text, "Q%zu = %s", state, rng_below(&random, 2) || !state ? "\"\" | " : "");
        for (size_t letter = 0; letter < letters; letter++) {
            size_t child = state * letters + letter + 1;
            size_t next = child < states ? child : rng_below(&random, states);
            if (backwards)
                text_format(&text, "Q%zu \"%c\"", next, (char)('a' + letter));
            else
                text_format(&text, "\"%c\" Q%zu", (char)('a' + letter), next);
            text_add_string(&text, letter + 1 < letters ? " | " : "\n");
        }
    }
    return fixture_grammar(job, text.bytes);
}

static uint64_t queries_to_learn(educe_job *job, const educe_grammar *target, const char *learner,
                                 const char *formalism, bool exhaustive) {
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {
        .learner = learner, .formalism = formalism, .teacher = target, .exhaustive = exhaustive};
    assert_ok(job, educe_grammar_learn(job, NULL, &options, &result));
    assert_string_equal(result->reason, "");
    if (strcmp(formalism, "regular") == 0)
        assert_int_equal(result->equivalence, EDUCE_EQUIVALENCE_EXACT);
    fixture_assert_same(job, target, result->grammar, 12);
    return result->queries;
}

static void small_automata_are_learned_from_either_end(void **state) {
    static const char *const learners[] = {"congruential", "context-deterministic",
                                           "combined-teacher"};
    for (uint64_t seed = 0; seed < 90; seed++) {
        AUTO(grammar_release)
        educe_grammar *target =
            random_automaton(*state, seed, 1 + seed % 8, 1 + seed / 30, seed % 2);
        queries_to_learn(*state, target, learners[seed % 3], "regular", false);
    }
}

static void a_hundred_states_take_few_queries(void **state) {
    AUTO(grammar_release) educe_grammar *narrow = random_automaton(*state, 1, 100, 2, false);
    AUTO(grammar_release) educe_grammar *wide = random_automaton(*state, 2, 100, 10, false);
    AUTO(grammar_release) educe_grammar *mirrored = random_automaton(*state, 3, 100, 2, true);
    const char *forwards = "context-deterministic";
    assert_in_range(queries_to_learn(*state, narrow, forwards, "regular", false), 1, 1000);
    assert_in_range(queries_to_learn(*state, wide, forwards, "regular", false), 1, 7000);
    assert_in_range(queries_to_learn(*state, mirrored, "congruential", "regular", false), 1, 1000);
}

static void the_other_end_takes_over_from_an_exponential_one(void **state) {
    AUTO(grammar_release) educe_grammar *target = random_automaton(*state, 4, 25, 2, false);
    assert_in_range(queries_to_learn(*state, target, "congruential", "regular", false), 1, 4000);
}

static void other_formalisms_ask_less_than_the_table(void **state) {
    static const char *const cases[][2] = {
        {"cfg", "E = T | E \"+\" T\nT = F | T \"*\" F\nF = \"n\" | \"(\" E \")\""},
        {"cfg:binary", "S = \"c\" | \"a\" S \"a\" | \"b\" S \"b\""},
        {"tree:0", "%unit tree\nA -> a | f(A, B) | f(C, C) | g(C)\nB -> b | f(B, A) | g(A)\n"
                   "C -> f(A, A) | f(B, C) | g(B)"},
        {"tree:2", "%unit tree\nS -> A(e, e)\nA(x, y) -> f(x, y) | A(g(x), h(y))"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(grammar_release) educe_grammar *target = fixture_grammar(*state, cases[i][1]);
        assert_true(queries_to_learn(*state, target, "congruential", cases[i][0], false) <
                    queries_to_learn(*state, target, "congruential", cases[i][0], true));
    }
}

static educe_status learn_by_sifting(educe_job *job, const char *formalism) {
    static const char text[] = "S = \"a\" | \"ab\"";
    AUTO(grammar_release) educe_grammar *target = NULL;
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    TRY(educe_grammar_read(job, NULL, text, strlen(text), &target));
    educe_grammar_learn_options options = {
        .learner = "congruential", .formalism = formalism, .teacher = target, .all_rules = true};
    return fixture_learn(job, "ab;a", options, &result);
}

static educe_status sift_eagerly(educe_job *job) {
    return learn_by_sifting(job, "regular");
}

static educe_status sift_members(educe_job *job) {
    return learn_by_sifting(job, "cfg:binary");
}

static void any_allocation_may_fail(void **state) {
    testing_fail_each_allocation(*state, sift_eagerly);
    testing_fail_each_allocation(*state, sift_members);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(small_automata_are_learned_from_either_end),
                                       JOB_TEST(a_hundred_states_take_few_queries),
                                       JOB_TEST(the_other_end_takes_over_from_an_exponential_one),
                                       JOB_TEST(other_formalisms_ask_less_than_the_table),
                                       JOB_TEST(any_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
