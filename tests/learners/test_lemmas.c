/* Lemmas 2 and 3 of the paper, and the teacher learners' theorems, on seeded random grammars.
 *
 * Each rule of a random grammar has letters of its own around its children. So a substring shows
 * which nonterminals it is made of, and the language is substitutable and congruential. */
#include "base/random.h"
#include "support/learning_fixtures.h"

enum {
    NONTERMINALS = 3,
    RULES = 7,
    MAX_TEXT = 128,
    CASES = 12
};

static const char *const SUBSTITUTABLE[] = {"substitutable", "substitutable-dual",
                                            "substitutable-merged"};

typedef struct {
    size_t head, arity, children[2];
} bracket_rule;

/* Rule X is the letter that nonterminal X derives, and the next rules make each reachable. */
typedef struct {
    bracket_rule rules[RULES];
} bracket_grammar;

static bracket_grammar draw_grammar(rng *random) {
    bracket_grammar grammar = {0};
    for (size_t i = 0; i < RULES; i++) {
        bracket_rule *rule = &grammar.rules[i];
        rule->head = i < NONTERMINALS ? i : rng_below(random, NONTERMINALS);
        rule->arity = i < NONTERMINALS ? 0 : 1 + rng_below(random, 2);
        rule->children[0] = rng_below(random, NONTERMINALS);
        rule->children[1] = rng_below(random, NONTERMINALS);
        if (i >= NONTERMINALS && i < 2 * NONTERMINALS - 1) {
            rule->children[0] = i - NONTERMINALS + 1;
            rule->head = rng_below(random, rule->children[0]);
        }
    }
    return grammar;
}

static educe_grammar *read_grammar(educe_job *job, const bracket_grammar *grammar) {
    AUTO_FREE text_buffer text = {0};
    for (size_t i = 0; i < RULES; i++) {
        const bracket_rule *rule = &grammar->rules[i];
        text_format(&text, "N%zu = \"%c\"", rule->head, (int)('a' + i));
        for (size_t j = 0; j < rule->arity; j++)
            text_format(&text, " N%zu", rule->children[j]);
        text_format(&text, rule->arity ? " \"%c\"\n" : "\n", (int)('A' + i));
    }
    return fixture_grammar(job, text.bytes);
}

/* The rule over the children's letters, with `first` for its first child if that is not NULL. */
static void yield(const bracket_grammar *grammar, size_t number, const char *first, char *string) {
    const bracket_rule *rule = &grammar->rules[number];
    *string++ = (char)('a' + number);
    for (size_t j = 0; j < rule->arity; j++) {
        char letter[] = {(char)('a' + rule->children[j]), '\0'};
        string = stpcpy(string, first && !j ? first : letter);
    }
    if (rule->arity)
        *string++ = (char)('A' + number);
    *string = '\0';
}

/* The paper's D*: each rule, over fixed substructures and in a fixed context. */
static void characteristic_sample(const bracket_grammar *grammar, text_buffer *list) {
    for (size_t i = 0; i < RULES; i++) {
        char string[MAX_TEXT], inner[MAX_TEXT];
        yield(grammar, i, NULL, string);
        for (size_t at = grammar->rules[i].head; at;) {
            memcpy(inner, string, sizeof inner);
            yield(grammar, at + NONTERMINALS - 1, inner, string);
            at = grammar->rules[at + NONTERMINALS - 1].head;
        }
        text_format(list, "%s%s", i ? ";" : "", string);
    }
}

static bool add_to_list(void *list, const char *bytes, size_t size) {
    text_format(list, "%s%.*s", ((text_buffer *)list)->size ? ";" : "", (int)size, bytes);
    return true;
}

static void generate(educe_job *job, const educe_grammar *grammar, uint64_t seed, uint64_t count,
                     uint64_t max_length, text_buffer *list) {
    educe_generate_options options = {.mode = EDUCE_GENERATE_RANDOM,
                                      .count = count,
                                      .seed = seed,
                                      .has_max_length = true,
                                      .max_length = max_length};
    assert_ok(job,
              educe_grammar_generate(job, grammar, &options, (educe_writer){add_to_list, list}));
}

static void any_sample_gives_a_part_of_the_language(void **state) {
    educe_job *job = *state;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        bracket_grammar drawn = draw_grammar(&(rng){seed});
        AUTO(grammar_release) educe_grammar *target = read_grammar(job, &drawn);
        AUTO_FREE text_buffer samples = {0};
        generate(job, target, seed, 6, 14, &samples);
        for (size_t i = 0; i < COUNT_OF(SUBSTITUTABLE); i++) {
            AUTO(fixture_release_result) educe_grammar_result *result = NULL;
            educe_grammar_learn_options options = {.learner = SUBSTITUTABLE[i],
                                                   .teacher = target,
                                                   .all_rules = true,
                                                   .precision_trials = 100};
            assert_ok(job, fixture_learn(job, samples.bytes, options, &result));
            assert_int_equal(result->samples_covered, 6);
            assert_int_equal(result->precision_trials, 100);
            assert_int_equal(result->precision_accepted, 100);
        }
    }
}

static void a_characteristic_sample_gives_all_of_it(void **state) {
    educe_job *job = *state;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        bracket_grammar drawn = draw_grammar(&(rng){seed});
        AUTO(grammar_release) educe_grammar *target = read_grammar(job, &drawn);
        AUTO_FREE text_buffer samples = {0};
        characteristic_sample(&drawn, &samples);
        generate(job, target, seed, seed % 3 + 1, 14, &samples);
        for (size_t i = 0; i < COUNT_OF(SUBSTITUTABLE); i++) {
            AUTO(fixture_release_result) educe_grammar_result *result = NULL;
            educe_grammar_learn_options options = {.learner = SUBSTITUTABLE[i]};
            assert_ok(job, fixture_learn(job, samples.bytes, options, &result));
            fixture_assert_same(job, target, result->grammar, 16);
        }
    }
}

static void a_teacher_is_enough(void **state) {
    static const char *const learners[] = {"congruential", "context-deterministic",
                                           "combined-teacher"};
    educe_job *job = *state;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        bracket_grammar drawn = draw_grammar(&(rng){seed});
        AUTO(grammar_release) educe_grammar *target = read_grammar(job, &drawn);
        AUTO(fixture_release_result) educe_grammar_result *result = NULL;
        educe_grammar_learn_options options = {.learner = learners[seed % COUNT_OF(learners)],
                                               .formalism = "cfg:binary",
                                               .teacher = target};
        assert_ok(job, educe_grammar_learn(job, NULL, &options, &result));
        assert_int_equal(result->end, EDUCE_LEARNING_FINISHED);
        fixture_assert_same(job, target, result->grammar, 16);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(any_sample_gives_a_part_of_the_language),
        JOB_TEST(a_characteristic_sample_gives_all_of_it),
        JOB_TEST(a_teacher_is_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
