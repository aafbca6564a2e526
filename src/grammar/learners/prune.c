/* Finds the few rules of a draft that its language needs.
 *
 * Tests suggest which: the draft's shortest strings, a string through every rule, and random
 * strings. Shortest first, each test that the chosen rules miss brings in the derivation with the
 * fewest new rules. Then every rule that the tests can spare is dropped. No test shows that nothing
 * is lost, so the rules that cannot be proved redundant come back in (proof.c), unless a teacher
 * finds that the choice is its language.
 *
 * A learner that checks its hypothesis has no use for a test that is not in the language. Leaving
 * those out leaves out most incorrect rules, which then need not be refuted one by one. */
#include "grammar/learners/hypothesis.h"

enum {
    SHORT_TESTS = 1000,
    SHORT_TESTS_STORED = 20000, /* the effort for those, in strings of all nonterminals */
    RANDOM_TESTS = 240,         /* in a round */
    MAX_ROUNDS = 8,
    CONJUNCTIVE_EFFORT = 5,
    MAX_RULES_TO_TEST = 300000, /* generating from more takes long, and the proof finds the rest */
    MAX_RULES_TO_SPARE = 400,
    TESTS_TO_SPARE = 200 /* the first tests, on which a rule is dropped until all are tried again */
};

typedef struct {
    hypothesis *guess;
    hypothesis_judge judge;
    educe_grammar *whole;
    /* Of long strings, and of ones about as long as the samples; NULL if there are none. */
    grammar_sampler *sampler, *short_sampler;
    size_t max_length, short_length;
    size_t tests_done;
    vec_u32 passed;   /* the tests that the chosen rules derive */
    vec_u32 decisive; /* the tests that brought in rules */
    vec_u32 object;
    bool failed; /* a test is too long to derive */
} pruning;

static void pruning_release(pruning *work) {
    grammar_release(&work->whole);
    grammar_sampler_release(&work->sampler);
    grammar_sampler_release(&work->short_sampler);
    free(work->passed.items);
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

static educe_status add_short_tests(educe_job *job, pruning *work, size_t effort) {
    AUTO(grammar_enumerator_release) grammar_enumerator *strings = NULL;
    TRY(grammar_enumerator_new(job, work->whole, work->max_length, effort * SHORT_TESTS_STORED,
                               &strings));
    bool found = true;
    for (size_t count = 0; found && count < effort * SHORT_TESTS; count++) {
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
    return grammar_sampler_new(job, work->whole, 2, work->short_length, &work->short_sampler);
}

/* Random derivations seldom satisfy a conjunction, so there the short tests go further instead. */
static educe_status add_random_tests(educe_job *job, pruning *work) {
    if (signature_traits_of(work->guess->grammar.sig).partial)
        return EDUCE_OK;
    for (size_t count = 0; work->sampler && count < RANDOM_TESTS; count++) {
        token_string string;
        bool short_one = work->short_sampler && count % 3;
        TRY(grammar_sampler_next(job, short_one ? work->short_sampler : work->sampler, &string));
        TRY(add_test(job, work, string));
    }
    return EDUCE_OK;
}

static educe_status pass_test(educe_job *job, pruning *work, uint32_t number) {
    hypothesis *guess = work->guess;
    token_string test = interned_tokens(&guess->tests, number);
    size_t chosen = guess->chosen_count;
    bool passed, member = true;
    TRY(hypothesis_recognises(job, guess, test, &passed));
    if (!passed && work->judge.accepts)
        TRY(work->judge.accepts(job, work->judge.user, test, &member));
    work->failed = !passed && member && !hypothesis_can_derive(guess, test.count);
    if (!passed && member && !work->failed)
        TRY(hypothesis_derive(job, guess, test, &passed));
    if (guess->chosen_count > chosen)
        TRY(VEC_PUSH(job, work->decisive, number));
    return passed ? VEC_PUSH(job, work->passed, number) : EDUCE_OK;
}

static educe_status pass_new_tests(educe_job *job, pruning *work) {
    const interner *tests = &work->guess->tests;
    AUTO_FREE vec_u64 order = {0};
    TRY(hypothesis_order_by_length(job, tests, work->tests_done, tests->keys.count, &order));
    work->tests_done = tests->keys.count;
    for (size_t i = 0; i < order.count && !work->failed; i++) {
        TRY(pass_test(job, work, (uint32_t)order.items[i]));
        TRY(job_progress(job, "pruning the grammar", i, order.count));
    }
    return EDUCE_OK;
}

/* The decisive tests go first, and one that fails joins them. */
static educe_status passes_all(educe_job *job, pruning *work, bool *passed) {
    hypothesis *guess = work->guess;
    size_t decisive = work->decisive.count;
    *passed = true;
    for (size_t i = 0; *passed && i < decisive + MIN(work->passed.count, TESTS_TO_SPARE); i++) {
        uint32_t test = i < decisive ? work->decisive.items[i] : work->passed.items[i - decisive];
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
static void set_lengths(pruning *work) {
    const hypothesis *guess = work->guess;
    size_t longest = 0;
    for (size_t i = 0; i < guess->tests.keys.count; i++)
        longest = MAX(longest, interned_tokens(&guess->tests, i).count);
    size_t length = 0;
    while (length < 3 * longest + 8 && hypothesis_can_derive(guess, length + 1))
        length++;
    work->max_length = length;
    work->short_length = MIN(longest + 3, length);
}

static educe_status choose_by_tests(educe_job *job, pruning *work) {
    hypothesis *guess = work->guess;
    if (work->judge.accepts || guess->grammar.rules.count <= MAX_RULES_TO_TEST) {
        TRY(draft_lower(job, &guess->grammar, guess->letters, false, &work->whole));
        bool partial = signature_traits_of(guess->grammar.sig).partial;
        TRY(unless_given_up(add_short_tests(job, work, partial ? CONJUNCTIVE_EFFORT : 1)));
        TRY(unless_given_up(add_test_for_each_rule(job, work)));
        TRY(unless_given_up(add_random_tests(job, work)));
    }
    hypothesis_choose_all(guess, false);
    TRY(pass_new_tests(job, work));
    size_t greedy = guess->chosen_count;
    if (!work->failed)
        TRY(drop_spare_rules(job, work));
    if (guess->chosen_count < greedy) {
        work->tests_done = 0;
        TRY(pass_new_tests(job, work));
    }
    for (size_t round = 0; work->judge.accepts && round < MAX_ROUNDS && !work->failed; round++) {
        size_t chosen = guess->chosen_count;
        TRY(unless_given_up(add_random_tests(job, work)));
        TRY(pass_new_tests(job, work));
        if (guess->chosen_count == chosen)
            return EDUCE_OK;
    }
    return EDUCE_OK;
}

educe_status hypothesis_prune(educe_job *job, hypothesis *guess, const hypothesis_judge *judge) {
    if (guess->pruned == guess->grammar.fingerprint)
        return EDUCE_OK;
    AUTO(pruning_release)
    pruning work = {.guess = guess, .judge = judge ? *judge : (hypothesis_judge){0}};
    set_lengths(&work);
    TRY(choose_by_tests(job, &work));
    bool confirmed = false;
    if (work.judge.confirms)
        TRY(work.judge.confirms(job, work.judge.user, &confirmed));
    if (!work.judge.accepts && !confirmed)
        TRY(hypothesis_prove_choice(job, guess));
    else if (work.failed && !confirmed)
        hypothesis_choose_all(guess, true);
    guess->pruned = guess->grammar.fingerprint;
    return EDUCE_OK;
}
