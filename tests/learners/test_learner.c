/* The public calls: incremental learning, teachers, budgets, refusals and failing allocations. */
#include "support/learning_fixtures.h"

typedef struct {
    size_t asked;
    educe_job *to_cancel;
    size_t cancel_after;
} oracle_log;

static educe_status is_dyck(void *user, const char *bytes, size_t size, bool *accepted) {
    oracle_log *log = user;
    if (++log->asked == log->cancel_after)
        educe_job_cancel(log->to_cancel);
    int height = 0;
    for (size_t i = 0; i < size && height >= 0; i++)
        height = bytes[i] == 'a' ? height + 1 : bytes[i] == 'b' ? height - 1 : -1;
    *accepted = size && !height;
    return EDUCE_OK;
}

static educe_oracle *dyck_oracle(educe_job *job, oracle_log *log) {
    educe_oracle *oracle = NULL;
    educe_oracle_options options = {.query = is_dyck, .user = log};
    assert_ok(job, educe_oracle_new(job, &options, &oracle));
    return oracle;
}

static void release_learner(educe_grammar_learner **learner) {
    educe_grammar_learner_free(*learner);
}

static educe_grammar_result *add_and_look(educe_job *job, educe_grammar_learner *learner,
                                          const char *sample) {
    educe_grammar_result *result = NULL;
    assert_ok(job, educe_grammar_learner_add(job, learner, sample, strlen(sample)));
    assert_ok(job, educe_grammar_learner_result(job, learner, &result));
    return result;
}

static void there_is_a_hypothesis_after_each_sample(void **state) {
    static const char *const names[] = {"substitutable", "substitutable-dual",
                                        "substitutable-merged"};
    static const char *const samples[] = {"c", "aca", "bcb", ""};
    static const char *const probes[] = {"c", "aacaa", "abcba", "abba"};
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO(release_learner) educe_grammar_learner *learner = NULL;
        educe_grammar_learn_options options = {.learner = names[i]};
        assert_ok(job, educe_grammar_learner_new(job, &options, &learner));
        for (size_t seen = 0; seen < COUNT_OF(samples); seen++) {
            AUTO(fixture_release_result)
            educe_grammar_result *result = add_and_look(job, learner, samples[seen]);
            assert_int_equal(result->samples_covered, seen + 1);
            for (size_t probe = 0; probe < COUNT_OF(probes); probe++)
                assert_int_equal(fixture_accepts(job, result->grammar, probes[probe]),
                                 probe <= seen);
        }
    }
}

static void a_rejected_sample_changes_nothing(void **state) {
    educe_job *job = *state;
    oracle_log log = {0};
    AUTO(fixture_release_oracle) educe_oracle *oracle = dyck_oracle(job, &log);
    AUTO(release_learner) educe_grammar_learner *learner = NULL;
    educe_grammar_learn_options options = {.learner = "primal", .oracle = oracle};
    assert_ok(job, educe_grammar_learner_new(job, &options, &learner));
    assert_fails(job, educe_grammar_learner_add(job, learner, "ba", 2), EDUCE_BAD_ORACLE,
                 "rejects");
    AUTO(fixture_release_result) educe_grammar_result *result = add_and_look(job, learner, "ab");
    assert_int_equal(result->samples, 1);
    assert_true(fixture_accepts(job, result->grammar, "aabbab"));
    assert_int_equal(result->queries + result->probe_queries + result->check_queries, log.asked);
    educe_grammar_summary summary;
    assert_ok(job, educe_grammar_summarise(job, result->grammar, &summary));
    assert_in_range(summary.rules, 1, 4);
}

static void a_plain_oracle_teaches_up_to_a_length(void **state) {
    educe_job *job = *state;
    oracle_log log = {0};
    AUTO(fixture_release_oracle) educe_oracle *oracle = dyck_oracle(job, &log);
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {.learner = "congruential", .oracle = oracle};
    assert_ok(job, fixture_learn(job, "ab;aabb", options, &result));
    assert_int_equal(result->equivalence, EDUCE_EQUIVALENCE_SOUND);
    assert_true(result->checked_length >= 10 && result->check_queries >= 1900);
    assert_true(result->check_queries > 0 && result->history_count > 0);
}

static void a_rule_teaches_exactly(void **state) {
    static const char text[] = "rule() = exists x: x is 'a' and x + 3 = last";
    educe_job *job = *state;
    educe_rule *rule = NULL;
    assert_ok(job, educe_rule_parse(job, text, strlen(text), NULL, &rule));
    AUTO(grammar_release) educe_grammar *target = fixture_grammar(job, "S = [ab]* \"a\" [ab]{3}");
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {
        .learner = "context-deterministic", .formalism = "regular", .teacher_rule = rule};
    assert_ok(job, fixture_learn(job, "abbb", options, &result));
    assert_int_equal(result->equivalence, EDUCE_EQUIVALENCE_EXACT);
    fixture_assert_same(job, target, result->grammar, 12);
    educe_rule_free(rule);
}

static void no_progress_is_noticed(void **state) {
    static const struct {
        const char *language, *learner, *formalism;
    } cases[] = {
        {"S = \"a\" S? \"b\"", "context-deterministic", "cfg:binary"},
        {"S = \"a\" S? \"b\"", "congruential", "regular"},
        {"S = \"a\"+ E | E \"b\"+\nE = (\"a\" E \"b\")?", "congruential", "cfg:binary"},
    };
    educe_job *job = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(grammar_release) educe_grammar *target = fixture_grammar(job, cases[i].language);
        AUTO(fixture_release_result) educe_grammar_result *result = NULL;
        educe_grammar_learn_options options = {
            .learner = cases[i].learner, .formalism = cases[i].formalism, .teacher = target};
        assert_ok(job, educe_grammar_learn(job, NULL, &options, &result));
        assert_int_equal(result->end, EDUCE_LEARNING_OUTSIDE_CLASS);
        assert_non_null(strstr(result->reason, "outside the class"));
        assert_non_null(strstr(result->reason, "try"));
    }
}

static void every_budget_of_queries_leaves_a_sound_grammar(void **state) {
    educe_job *job = *state;
    for (uint64_t budget = 1; budget < 60; budget += 7) {
        oracle_log log = {0};
        AUTO(fixture_release_oracle) educe_oracle *oracle = dyck_oracle(job, &log);
        AUTO(fixture_release_result) educe_grammar_result *result = NULL;
        educe_grammar_learn_options options = {
            .learner = "dual", .oracle = oracle, .max_queries = budget};
        assert_ok(job, fixture_learn(job, "ab;aabbab", options, &result));
        assert_int_equal(result->end, EDUCE_LEARNING_OUT_OF_QUERIES);
        assert_true(log.asked <= budget);
        assert_true(fixture_accepts(job, result->grammar, "aabbab"));
        assert_false(fixture_accepts(job, result->grammar, "abb"));
        assert_non_null(strstr(result->grammar->comment, "Unfinished"));
    }
}

static void cancelling_leaves_the_last_hypothesis(void **state) {
    educe_job *job = *state, *cancelled = educe_job_new();
    oracle_log log = {.to_cancel = cancelled, .cancel_after = 30};
    AUTO(fixture_release_oracle) educe_oracle *oracle = dyck_oracle(job, &log);
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {
        .learner = "primal", .formalism = "cfg:binary", .oracle = oracle};
    assert_ok(cancelled, fixture_learn(cancelled, "ab;aaabbabb", options, &result));
    assert_int_equal(result->end, EDUCE_LEARNING_INTERRUPTED);
    assert_true(fixture_accepts(job, result->grammar, "ababab"));
    educe_job_free(cancelled);
}

static void time_and_memory_have_budgets(void **state) {
    educe_job *job = *state;
    const char *sample = "the quick brown fox jumps";
    educe_grammar_learn_options options[] = {
        {.learner = "substitutable", .formalism = "mcfg:3", .max_seconds = 0.01},
        {.learner = "substitutable", .formalism = "mcfg:3", .max_bytes = 1 << 20}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        AUTO(fixture_release_result) educe_grammar_result *result = NULL;
        assert_ok(job, fixture_learn(job, sample, options[i], &result));
        assert_int_equal(result->end,
                         i ? EDUCE_LEARNING_OUT_OF_MEMORY : EDUCE_LEARNING_OUT_OF_TIME);
        assert_true(fixture_accepts(job, result->grammar, sample));
    }
}

static void a_sample_with_too_many_splits_is_refused(void **state) {
    educe_job *job = *state;
    char sample[1001] = {0};
    memset(sample, 'a', sizeof sample - 1);
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {.learner = "substitutable-merged"};
    assert_ok(job, fixture_learn(job, sample, options, &result));
    assert_non_null(strstr(result->reason, "a bound on substructures"));
}

static void unsupported_pairings_are_refused_with_the_reason(void **state) {
    static const struct {
        educe_grammar_learn_options options;
        const char *reason;
    } cases[] = {
        {{.learner = "primal", .formalism = "conjunctive"}, "section 9"},
        {{.learner = "substitutable", .formalism = "cfg+conjunctive"}, "section 9"},
        {{.learner = "context-deterministic", .formalism = "conjunctive"}, "section 9"},
        {{.learner = "combined", .formalism = "pmcfg:1"}, "exponentially many contexts"},
        {{.learner = "context-deterministic", .formalism = "pmcfg:1"}, "section 7"},
        {{.learner = "congruential", .formalism = "ptree:2"}, "section 7"},
        {{.learner = "congruential", .max_substructure = 3}, "section 7"},
        {{.learner = "congruential", .k = 2}, "k and l"},
        {{.learner = "primal", .formalism = "tree:1+cfg"}, "is for strings"},
        {{.learner = "primal", .formalism = "tree:1/1,1"}, "only formalisms for strings"},
        {{.learner = "primal", .formalism = "mcfg"}, "mcfg:Q[,P]"},
        {{.learner = "primal", .formalism = "mcfg:99"}, "from 1 to 8"},
        {{.learner = "primal", .formalism = "cfg+"}, "unknown formalism"},
        {{.learner = "primal", .formalism = "regulr"}, "did you mean 'regular'"},
        {{.learner = "priml"}, "did you mean 'primal'"},
        {{.formalism = "mcfg:2"}, "name a learner"},
    };
    educe_job *job = *state;
    AUTO(fixture_release_oracle) educe_oracle *oracle = dyck_oracle(job, &(oracle_log){0});
    educe_grammar_learner *learner = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        educe_grammar_learn_options options = cases[i].options;
        options.oracle = oracle;
        assert_fails(job, educe_grammar_learner_new(job, &options, &learner), EDUCE_BAD_INPUT,
                     cases[i].reason);
    }
    educe_grammar_learn_options lonely = {.learner = "dual"};
    assert_fails(job, educe_grammar_learner_new(job, &lonely, &learner), EDUCE_BAD_INPUT,
                 "needs an oracle");
}

static bool discard(void *user, const char *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return true;
}

static educe_status learn_and_tell(educe_job *job, const char *samples,
                                   educe_grammar_learn_options options) {
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    TRY(fixture_learn(job, samples, options, &result));
    TRY(educe_grammar_result_describe(job, result, (educe_writer){discard, NULL}));
    return educe_grammar_result_json(job, result, (educe_writer){discard, NULL});
}

static educe_status learn_from_samples(educe_job *job) {
    educe_grammar_learn_options options = {
        .learner = "substitutable-merged", .formalism = "acg:3", .all_rules = true};
    return learn_and_tell(job, "f (\\x. g x)", options);
}

static educe_status learn_incrementally(educe_job *job) {
    AUTO(release_learner) educe_grammar_learner *learner = NULL;
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    educe_grammar_learn_options options = {.learner = "substitutable", .formalism = "pmcfg:1/1,0"};
    TRY(educe_grammar_learner_new(job, &options, &learner));
    TRY(educe_grammar_learner_add(job, learner, "ab", 2));
    return educe_grammar_learner_result(job, learner, &result);
}

static educe_status learn_from_a_teacher(educe_job *job) {
    static const char text[] = "S = \"a\" | \"aa\"";
    AUTO(grammar_release) educe_grammar *target = NULL;
    TRY(educe_grammar_read(job, NULL, text, strlen(text), &target));
    educe_grammar_learn_options options = {.learner = "combined-teacher",
                                           .formalism = "regular",
                                           .teacher = target,
                                           .all_rules = true};
    return learn_and_tell(job, "a", options);
}

static educe_status draw_a_lattice(educe_job *job) {
    AUTO(fixture_release_samples) educe_samples *samples = NULL;
    TRY(fixture_samples(job, "ab;aabb", &samples));
    return educe_grammar_lattice(job, samples, NULL, (educe_writer){discard, NULL});
}

static void any_allocation_may_fail(void **state) {
    testing_fail_each_allocation(*state, learn_from_samples);
    testing_fail_each_allocation(*state, learn_incrementally);
    testing_fail_each_allocation(*state, learn_from_a_teacher);
    testing_fail_each_allocation(*state, draw_a_lattice);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(there_is_a_hypothesis_after_each_sample),
        JOB_TEST(a_rejected_sample_changes_nothing),
        JOB_TEST(a_plain_oracle_teaches_up_to_a_length),
        JOB_TEST(a_rule_teaches_exactly),
        JOB_TEST(no_progress_is_noticed),
        JOB_TEST(every_budget_of_queries_leaves_a_sound_grammar),
        JOB_TEST(cancelling_leaves_the_last_hypothesis),
        JOB_TEST(time_and_memory_have_budgets),
        JOB_TEST(a_sample_with_too_many_splits_is_refused),
        JOB_TEST(unsupported_pairings_are_refused_with_the_reason),
        JOB_TEST(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
