/* The learners against the paper's constructions, written out, on seeded random languages. */
#include "base/random.h"
#include "support/learning_fixtures.h"
#include "support/literal_learners.h"

enum {
    STATES = 3,
    MAX_SAMPLES = 4,
    MAX_SIZE = 7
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
    bool trees; /* then `next` is for g and, by the sum of the children's states, for f */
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

static uint8_t state_of_tree(const random_language *language, const char **at) {
    char label = *(*at)++;
    if (label == 'a')
        return 0;
    uint8_t left = state_of_tree(language, at);
    return label == 'g' ? language->next[left][0]
                        : language->next[(left + 2 * state_of_tree(language, at)) % STATES][1];
}

static bool is_member(const void *opaque, const char *string) {
    const random_language *language = opaque;
    if (!*string || strspn(string, language->trees ? "afg" : "ab") != strlen(string))
        return false;
    if (language->trees) {
        const char *at = string;
        bool balanced = language->also == ANY_STRING || !strstr(string, "gg");
        return language->accepting[state_of_tree(language, &at)] && balanced;
    }
    uint8_t state = 0;
    for (const char *letter = string; *letter; letter++)
        state = language->next[state][*letter - 'a'];
    bool regular = language->accepting[state], other = has_property(language->also, string);
    return language->joined ? regular || other : regular && other;
}

static educe_status answer(void *language, const char *bytes, size_t size, bool *accepted) {
    char *polish = calloc(size + 1, 1);
    assert_non_null(polish);
    for (size_t i = 0, count = 0; i < size; i++)
        if (!((random_language *)language)->trees || !strchr("(), ", bytes[i]))
            polish[count++] = bytes[i];
    *accepted = is_member(language, polish);
    free(polish);
    return EDUCE_OK;
}

/* As the library writes it. It recurses along the tree. */
static const char *write_object(const char *object, bool tree, text_buffer *text) {
    if (!tree) {
        text_add_string(text, object);
        return object;
    }
    char label = *object++;
    text_add_char(text, label);
    for (int child = 0; child < (label == 'f') + (label != 'a'); child++) {
        text_add_char(text, child ? ',' : '(');
        object = write_object(object, true, text);
    }
    text_add_string(text, label == 'a' ? "" : ")");
    return object;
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

/* A uniform choice of the members that it is shown, in a random order. */
typedef struct {
    rng *random;
    char samples[MAX_SAMPLES][MAX_SIZE + 1];
    size_t wanted, members;
} sample_draw;

static void offer_sample(void *user, const char *object, bool member) {
    sample_draw *draw = user;
    if (!member)
        return;
    size_t place = rng_below(draw->random, ++draw->members);
    if (draw->members <= draw->wanted)
        memmove(draw->samples[draw->members - 1], draw->samples[place], MAX_SIZE + 1);
    if (place < draw->wanted)
        memcpy(draw->samples[place], object, strlen(object) + 1);
}

/* The library's grammars for one task. */
typedef struct {
    educe_job *job;
    const literal_task *task;
    text_buffer samples;
    educe_grammar_result *results[2];
    educe_checker *checkers[2], *teacher;
} comparison;

static void comparison_release(comparison *work) {
    free(work->samples.bytes);
    educe_checker_free(work->checkers[0]);
    educe_checker_free(work->checkers[1]);
    educe_checker_free(work->teacher);
    educe_grammar_result_free(work->results[0]);
    educe_grammar_result_free(work->results[1]);
}

static bool is_of_trees(const literal_task *task) {
    return strstr(task->formalism, "tree") != NULL;
}

static void compare_verdicts(void *user, const char *object, bool derived) {
    comparison *work = user;
    AUTO_FREE text_buffer text = {0};
    write_object(object, is_of_trees(work->task), &text);
    for (size_t i = 0; i < COUNT_OF(work->checkers); i++) {
        educe_verdict verdict;
        assert_ok(work->job, educe_checker_check(work->job, work->checkers[i], text.bytes,
                                                 text.size, &verdict, NULL));
        if (verdict.accepted != derived)
            fail_msg("run %zu of %s -k %zu as %s from %s %s %s", i, work->task->learner,
                     work->task->k, work->task->formalism, work->samples.bytes,
                     verdict.accepted ? "derives" : "misses", text.bytes);
    }
}

static void learn_into(comparison *work, size_t slot, educe_grammar_learn_options options) {
    educe_job *job = work->job;
    educe_grammar_result **result = &work->results[slot];
    options.learner = work->task->learner;
    options.formalism = work->task->formalism;
    assert_ok(job, options.teacher ? educe_grammar_learn(job, NULL, &options, result)
                                   : fixture_learn(job, work->samples.bytes, options, result));
    assert_ok(job, educe_checker_new(job, (*result)->grammar, &work->checkers[slot]));
}

/* With all the rules, and pruned. */
static void compare(educe_job *job, const literal_task *task) {
    AUTO(fixture_release_oracle) educe_oracle *oracle = NULL;
    AUTO(comparison_release) comparison work = {.job = job, .task = task};
    educe_oracle_options source = {.query = answer, .user = (void *)task->language};
    assert_ok(job, educe_oracle_new(job, &source, &oracle));
    for (size_t i = 0; i < task->sample_count; i++) {
        text_add_string(&work.samples, i ? ";" : "");
        write_object(task->samples[i], is_of_trees(task), &work.samples);
    }
    unsigned k = (unsigned)task->k, l = strcmp(task->learner, "combined") ? 1 : k;
    for (size_t i = 0; i < COUNT_OF(work.checkers); i++)
        learn_into(&work, i,
                   (educe_grammar_learn_options){
                       .k = k, .l = l, .oracle = oracle, .all_rules = !i, .exhaustive = true});
    literal_learn(task, compare_verdicts, &work);
}

/* EDUCE_TEST_ROUNDS multiplies the number of cases. */
static size_t multiplied(size_t cases) {
    const char *rounds = getenv("EDUCE_TEST_ROUNDS");
    return cases * (rounds ? strtoul(rounds, NULL, 10) : 1);
}

static void agree_in(educe_job *job, const char *formalism, const char *learner, size_t k,
                     size_t max_sample, size_t cases) {
    for (uint64_t seed = 0; seed < multiplied(cases); seed++) {
        rng random = {seed * 256 + 16 * strlen(formalism) + strlen(learner)};
        random_language language = draw_language(&random);
        language.trees = strstr(formalism, "tree") != NULL;
        sample_draw draw = {&random, .wanted = 1 + rng_below(&random, MAX_SAMPLES)};
        const char *samples[] = {draw.samples[0], draw.samples[1], draw.samples[2],
                                 draw.samples[3]};
        literal_task task = {learner,   formalism, k,          samples, 0,
                             is_member, &language, max_sample, 0};
        literal_list(&task, offer_sample, &draw);
        task.sample_count = MIN(draw.wanted, draw.members);
        task.max_size = strstr(formalism, "mcfg") ? MAX_SIZE - 2 : MAX_SIZE - language.trees;
        if (task.sample_count)
            compare(job, &task);
    }
}

static void agree(educe_job *job, const char *learner, size_t k, size_t max_sample, size_t cases) {
    static const char *const formalisms[] = {"cfg:binary", "cfg", "regular"};
    for (size_t i = 0; i < COUNT_OF(formalisms); i++)
        agree_in(job, formalisms[i], learner, k, max_sample, cases / COUNT_OF(formalisms));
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

static void tuples_and_trees_have_the_same_constructions(void **state) {
    static const char *const learners[] = {
        "substitutable", "substitutable-dual", "substitutable-merged", "primal", "dual",
        "combined"};
    for (size_t i = 0; i < COUNT_OF(learners); i++) {
        agree_in(*state, "mcfg:2", learners[i], 1, i < 3 ? 4 : 3, 4);
        agree_in(*state, "tree:0", learners[i], 1, 5, 6);
        agree_in(*state, "tree:1", learners[i], 1, 4, 6);
    }
}

static bool is_taught(const void *language, const char *object) {
    const comparison *work = language;
    AUTO_FREE text_buffer text = {0};
    write_object(object, is_of_trees(work->task), &text);
    educe_verdict verdict;
    assert_ok(work->job,
              educe_checker_check(work->job, work->teacher, text.bytes, text.size, &verdict, NULL));
    return verdict.accepted;
}

/* The twin gets only small counterexamples, and must generalise from them as the library does, both
 * with the table and by sifting. */
static void agree_with_a_teacher(educe_job *job, const char *learner, const char *formalism,
                                 const char *language, size_t max_counterexample) {
    AUTO(grammar_release) educe_grammar *target = fixture_grammar(job, language);
    AUTO(comparison_release) comparison work = {.job = job};
    literal_task task = {learner,  formalism,         1, NULL, 0, is_taught, &work,
                         MAX_SIZE, max_counterexample};
    task.max_size -= strstr(formalism, "mcfg") || strstr(formalism, "tree");
    work.task = &task;
    text_add_string(&work.samples, language);
    assert_ok(job, educe_checker_new(job, target, &work.teacher));
    for (size_t i = 0; i < COUNT_OF(work.checkers); i++)
        learn_into(&work, i, (educe_grammar_learn_options){.teacher = target, .exhaustive = !i});
    literal_learn(&task, compare_verdicts, &work);
}

static void the_teacher_learners_are_algorithms_3_and_5(void **state) {
    static const char *const learners[] = {"congruential", "context-deterministic",
                                           "combined-teacher"};
    static const char *const cases[][2] = {
        {"cfg:binary", "S = (\"a\" S? \"b\")+"},
        {"cfg", "S = \"a\" S? \"b\""},
        {"mcfg:2", "S = \"a\" \"b\"* \"a\""},
        {"tree:0", "%unit tree\nS -> f(A, S) | a\nA -> g(A) | g(a)"},
        {"tree:1", "%unit tree\nS -> A(a)\nA(x) -> g(x) | A(f(x, a))"}};
    for (size_t i = 0; i < COUNT_OF(learners) * COUNT_OF(cases); i++)
        agree_with_a_teacher(*state, learners[i % 3], cases[i / 3][0], cases[i / 3][1], 6);
    for (uint64_t seed = 0; seed < multiplied(18); seed++) {
        rng random = {seed};
        random_language machine = draw_language(&random);
        AUTO_FREE text_buffer text = {0};
        text_format(&text, "S = \"a\" Q%d | \"b\" Q%d\n", machine.next[0][0], machine.next[0][1]);
        for (int q = 0; q < STATES; q++)
            text_format(&text, "Q%d = \"a\" Q%d | \"b\" Q%d%s\n", q, machine.next[q][0],
                        machine.next[q][1], machine.accepting[q] ? " | \"\"" : "");
        agree_with_a_teacher(*state, learners[seed % 3], "regular", text.bytes, 6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(substitutable_learners_are_algorithm_1),
        JOB_TEST(primal_is_algorithm_2),
        JOB_TEST(dual_is_algorithm_4),
        JOB_TEST(combined_has_both_kinds_of_nonterminal),
        JOB_TEST(tuples_and_trees_have_the_same_constructions),
        JOB_TEST(the_teacher_learners_are_algorithms_3_and_5),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
