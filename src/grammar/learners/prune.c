/* Finds the few rules of a draft that its language needs.
 *
 * Whether a rule is redundant is undecidable, so this goes by tests: the draft's shortest strings,
 * a string through every rule, and random strings. Shortest first, each test that the chosen rules
 * miss brings in the derivation with the fewest new rules. Then every rule that the tests can spare
 * is dropped, and new random strings are tried until a whole round passes. If that does not come
 * about, all the rules stay. Rules are only ever left out, so no string is gained. */
#include "grammar/learners/hypothesis.h"

enum {
    SHORT_TESTS = 1000,
    SHORT_TESTS_STORED = 20000, /* the effort for those, in strings of all nonterminals */
    RANDOM_TESTS = 150,         /* in a round */
    MAX_ROUNDS = 8,
    MAX_RULES_TO_SPARE = 400,
    TESTS_TO_SPARE = 200 /* the first tests, on which a rule is dropped until all are tried again */
};

typedef struct {
    hypothesis *guess;
    educe_grammar *whole;
    grammar_sampler *sampler; /* NULL if it finds no string */
    size_t max_length;
    size_t tests_done;
    vec_u32 decisive; /* the tests that brought in rules */
    vec_u32 object;
    bool failed; /* a test is too long to derive */
} pruning;

static void pruning_release(pruning *work) {
    grammar_release(&work->whole);
    grammar_sampler_release(&work->sampler);
    free(work->decisive.items);
    free(work->object.items);
}

/* Generating may give up on a large or conjunctive grammar, which only means fewer tests. */
static educe_status unless_given_up(educe_status status) {
    return status == EDUCE_LIMIT || status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
}

static educe_status add_test(educe_job *job, pruning *work, token_string input) {
    TRY(job_progress(job, "pruning the grammar", work->guess->tests.keys.count, 0));
    TRY(signature_import(job, work->guess->grammar.sig, input, &work->object));
    if (!hypothesis_can_derive(work->guess, work->object.count))
        return EDUCE_OK;
    return intern_tokens(job, &work->guess->tests, tokens_of(&work->object), &(uint32_t){0});
}

static educe_status add_short_tests(educe_job *job, pruning *work) {
    AUTO(grammar_enumerator_release) grammar_enumerator *strings = NULL;
    size_t effort = signature_traits_of(work->guess->grammar.sig).partial ? 5 : 1;
    TRY(grammar_enumerator_new(job, work->whole, work->max_length, effort * SHORT_TESTS_STORED,
                               &strings));
    bool found = true;
    for (size_t count = 0; found && count < SHORT_TESTS; count++) {
        token_string string;
        TRY(grammar_enumerator_next(job, strings, &string, &found));
        if (found)
            TRY(add_test(job, work, string));
    }
    return EDUCE_OK;
}

static educe_status add_test_for_each_rule(educe_job *job, pruning *work) {
    TRY(grammar_sampler_new(job, work->whole, 1, work->max_length, &work->sampler));
    for (bool found = true; found;) {
        token_string string;
        TRY(grammar_sampler_cover(job, work->sampler, &string, &found));
        if (found)
            TRY(add_test(job, work, string));
    }
    return EDUCE_OK;
}

/* Random derivations seldom satisfy a conjunction, so there the short tests go further instead. */
static educe_status add_random_tests(educe_job *job, pruning *work) {
    if (signature_traits_of(work->guess->grammar.sig).partial)
        return EDUCE_OK;
    for (size_t count = 0; work->sampler && count < RANDOM_TESTS; count++) {
        token_string string;
        TRY(grammar_sampler_next(job, work->sampler, &string));
        TRY(add_test(job, work, string));
    }
    return EDUCE_OK;
}

static educe_status pass_new_tests(educe_job *job, pruning *work) {
    hypothesis *guess = work->guess;
    AUTO_FREE vec_u64 order = {0};
    for (; work->tests_done < guess->tests.keys.count; work->tests_done++) {
        uint32_t length = (uint32_t)interned_tokens(&guess->tests, work->tests_done).count;
        TRY(VEC_PUSH(job, order, map_pair(length, (uint32_t)work->tests_done)));
    }
    VEC_SORT(order, compare_u64);
    for (size_t i = 0; i < order.count && !work->failed; i++) {
        token_string test = interned_tokens(&guess->tests, (uint32_t)order.items[i]);
        size_t chosen = guess->chosen_count;
        bool passed;
        TRY(hypothesis_recognises(job, guess, test, &passed));
        work->failed = !passed && !hypothesis_can_derive(guess, test.count);
        if (!passed && !work->failed)
            TRY(hypothesis_derive(job, guess, test, &passed));
        if (guess->chosen_count > chosen)
            TRY(VEC_PUSH(job, work->decisive, (uint32_t)order.items[i]));
        TRY(job_progress(job, "pruning the grammar", i, order.count));
    }
    return EDUCE_OK;
}

/* The decisive tests go first, and one that fails joins them. */
static educe_status passes_all(educe_job *job, pruning *work, bool *passed) {
    hypothesis *guess = work->guess;
    size_t decisive = work->decisive.count;
    *passed = true;
    for (size_t i = 0; *passed && i < decisive + MIN(work->tests_done, TESTS_TO_SPARE); i++) {
        uint32_t test = i < decisive ? work->decisive.items[i] : (uint32_t)(i - decisive);
        TRY(hypothesis_recognises(job, guess, interned_tokens(&guess->tests, test), passed));
        if (!*passed && i >= decisive)
            TRY(VEC_PUSH(job, work->decisive, test));
    }
    return EDUCE_OK;
}

static educe_status drop_spare_rules(educe_job *job, pruning *work) {
    hypothesis *guess = work->guess;
    if (guess->chosen_count > MAX_RULES_TO_SPARE)
        return EDUCE_OK;
    for (uint32_t rule = (uint32_t)guess->grammar.rules.count; rule--;) {
        if (!guess->grammar.rules.items[rule].chosen)
            continue;
        hypothesis_choose(guess, rule, false);
        bool passed = false;
        educe_status status = passes_all(job, work, &passed);
        hypothesis_choose(guess, rule, status != EDUCE_OK || !passed);
        TRY(status);
        TRY(job_progress(job, "pruning the grammar", guess->chosen_count, 0));
    }
    return EDUCE_OK;
}

/* A rule joins two values and a context, none longer than the longest test. */
static size_t test_length(const hypothesis *guess) {
    size_t longest = 0;
    for (size_t i = 0; i < guess->tests.keys.count; i++)
        longest = MAX(longest, interned_tokens(&guess->tests, i).count);
    size_t length = 0;
    while (length < 3 * longest + 8 && hypothesis_can_derive(guess, length + 1))
        length++;
    return length;
}

static educe_status choose_by_tests(educe_job *job, pruning *work) {
    hypothesis *guess = work->guess;
    TRY(draft_lower(job, &guess->grammar, guess->letters, false, &work->whole));
    TRY(unless_given_up(add_short_tests(job, work)));
    TRY(unless_given_up(add_test_for_each_rule(job, work)));
    TRY(unless_given_up(add_random_tests(job, work)));
    hypothesis_choose_all(guess, false);
    TRY(pass_new_tests(job, work));
    size_t greedy = guess->chosen_count;
    if (!work->failed)
        TRY(drop_spare_rules(job, work));
    if (guess->chosen_count < greedy) {
        work->tests_done = 0;
        TRY(pass_new_tests(job, work));
    }
    for (size_t round = 0; round < MAX_ROUNDS && !work->failed; round++) {
        size_t chosen = guess->chosen_count;
        TRY(unless_given_up(add_random_tests(job, work)));
        TRY(pass_new_tests(job, work));
        if (guess->chosen_count == chosen)
            return EDUCE_OK;
    }
    work->failed = true;
    return EDUCE_OK;
}

educe_status hypothesis_prune(educe_job *job, hypothesis *guess) {
    if (guess->pruned == guess->grammar.fingerprint)
        return EDUCE_OK;
    AUTO(pruning_release) pruning work = {.guess = guess, .max_length = test_length(guess)};
    TRY(choose_by_tests(job, &work));
    if (work.failed)
        hypothesis_choose_all(guess, true);
    guess->pruned = guess->grammar.fingerprint;
    return EDUCE_OK;
}
