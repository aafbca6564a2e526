/* The learners against the paper's constructions, written out, on seeded random languages. */
#include "base/random.h"
#include "support/learning_fixtures.h"
#include "support/literal_learners.h"

enum {
    STATES = 3,
    MAX_SAMPLES = 4
};

typedef enum {
    ANY_STRING,
    PALINDROME,
    AS_MANY_OF_EACH,
    NEVER_MORE_B,
    PROPERTIES
} property;

/* A random automaton, met or joined with a property that no automaton has. */
typedef struct {
    uint8_t next[STATES][2];
    bool accepting[STATES];
    property also;
    bool joined;
} random_language;

static bool has_property(property wanted, const char *string) {
    size_t length = strlen(string);
    int height = 0, lowest = 0;
    bool mirrored = true;
    for (size_t i = 0; i < length; i++) {
        height += string[i] == 'a' ? 1 : -1;
        lowest = MIN(lowest, height);
        mirrored &= string[i] == string[length - 1 - i];
    }
    return wanted == PALINDROME        ? mirrored
           : wanted == AS_MANY_OF_EACH ? !height
                                       : wanted == ANY_STRING || !lowest;
}

static bool is_member(const void *opaque, const char *string) {
    const random_language *language = opaque;
    if (!*string || strspn(string, "ab") != strlen(string))
        return false;
    uint8_t state = 0;
    for (const char *letter = string; *letter; letter++)
        state = language->next[state][*letter - 'a'];
    bool regular = language->accepting[state], other = has_property(language->also, string);
    return language->joined ? regular || other : regular && other;
}

static educe_status answer(void *language, const char *bytes, size_t size, bool *accepted) {
    (void)size;
    *accepted = is_member(language, bytes);
    return EDUCE_OK;
}

static random_language draw_language(rng *random) {
    random_language language = {.also = (property)rng_below(random, PROPERTIES)};
    language.joined = language.also != ANY_STRING && rng_below(random, 3) == 0;
    for (size_t state = 0; state < STATES; state++) {
        language.next[state][0] = (uint8_t)rng_below(random, STATES);
        language.next[state][1] = (uint8_t)rng_below(random, STATES);
        language.accepting[state] = rng_below(random, 3) > 0;
    }
    return language;
}

static size_t draw_samples(rng *random, const random_language *language, size_t max_length,
                           char samples[][LITERAL_MAX_LENGTH + 1]) {
    size_t count = 0, wanted = 1 + rng_below(random, MAX_SAMPLES);
    for (size_t attempt = 0; attempt < 50 && count < wanted; attempt++) {
        literal_string(2 + rng_below(random, (2U << max_length) - 2), samples[count]);
        bool fresh = is_member(language, samples[count]);
        for (size_t i = 0; i < count; i++)
            fresh &= strcmp(samples[i], samples[count]) != 0;
        count += fresh;
    }
    return count;
}

static void compare(educe_job *job, const literal_task *task, bool all_rules,
                    const bool *expected) {
    AUTO(fixture_release_oracle) educe_oracle *oracle = NULL;
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    AUTO_FREE text_buffer list = {0};
    educe_oracle_options source = {.query = answer, .user = (void *)task->language};
    assert_ok(job, educe_oracle_new(job, &source, &oracle));
    for (size_t i = 0; i < task->sample_count; i++)
        text_format(&list, "%s%s", i ? ";" : "", task->samples[i]);
    unsigned k = (unsigned)task->k;
    educe_grammar_learn_options options = {.learner = task->learner,
                                           .formalism = task->formalism,
                                           .k = k,
                                           .l = strcmp(task->learner, "combined") ? 1 : k,
                                           .oracle = oracle,
                                           .all_rules = all_rules};
    assert_ok(job, fixture_learn(job, list.bytes, options, &result));
    educe_checker *checker = NULL;
    assert_ok(job, educe_checker_new(job, result->grammar, &checker));
    for (size_t number = 2; number < LITERAL_STRINGS; number++) {
        char string[LITERAL_MAX_LENGTH + 1];
        literal_string(number, string);
        educe_verdict verdict;
        assert_ok(job, educe_checker_check(job, checker, string, strlen(string), &verdict, NULL));
        if (verdict.accepted != expected[number])
            fail_msg("%s -k %u as %s from %s%s %s %s", task->learner, k, task->formalism,
                     list.bytes, all_rules ? ", with all rules," : "",
                     verdict.accepted ? "derives" : "misses", string);
    }
    educe_checker_free(checker);
}

/* EDUCE_TEST_ROUNDS multiplies the number of cases. */
static void agree(educe_job *job, const char *learner, size_t k, size_t max_length, size_t cases) {
    static const char *const formalisms[] = {"cfg:binary", "cfg", "regular"};
    const char *rounds = getenv("EDUCE_TEST_ROUNDS");
    cases *= rounds ? strtoul(rounds, NULL, 10) : 1;
    for (uint64_t seed = 0; seed < cases; seed++) {
        rng random = {seed * 16 + strlen(learner)};
        random_language language = draw_language(&random);
        char samples[MAX_SAMPLES][LITERAL_MAX_LENGTH + 1];
        const char *pointers[] = {samples[0], samples[1], samples[2], samples[3]};
        literal_task task = {learner,
                             formalisms[seed % COUNT_OF(formalisms)],
                             k,
                             pointers,
                             draw_samples(&random, &language, max_length, samples),
                             is_member,
                             &language};
        if (!task.sample_count)
            continue;
        bool expected[LITERAL_STRINGS];
        literal_learn(&task, expected);
        compare(job, &task, true, expected);
        compare(job, &task, false, expected);
    }
}

static void substitutable_learners_are_algorithm_1(void **state) {
    agree(*state, "substitutable", 1, 5, 24);
    agree(*state, "substitutable-dual", 1, 5, 24);
    agree(*state, "substitutable-merged", 1, 5, 24);
}

static void primal_is_algorithm_2(void **state) {
    agree(*state, "primal", 1, 4, 18);
    agree(*state, "primal", 2, 3, 12);
}

static void dual_is_algorithm_4(void **state) {
    agree(*state, "dual", 1, 4, 18);
    agree(*state, "dual", 2, 3, 9);
}

static void combined_has_both_kinds_of_nonterminal(void **state) {
    agree(*state, "combined", 1, 4, 12);
    agree(*state, "combined", 2, 2, 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(substitutable_learners_are_algorithm_1),
        JOB_TEST(primal_is_algorithm_2),
        JOB_TEST(dual_is_algorithm_4),
        JOB_TEST(combined_has_both_kinds_of_nonterminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
