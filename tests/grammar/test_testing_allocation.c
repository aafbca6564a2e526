/* The calls that make test inputs, with each of their allocations failing in turn. */
#include "grammar/generate/mixer.h"
#include "support/testing.h"

static const char *const texts[] = {
    "%skip ' '; %apart [a-z] [a-z]; S = N ('+' N | '(' S ')')*; %token N = [a-c]+",
    "%unit word; S = ('a' | 'b+c' | 'ab(c)')+"};

static educe_grammar *grammar;
static educe_samples *samples;

static bool discard(void *user, const char *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return true;
}

static educe_status generate(educe_job *job) {
    static const educe_generate_mode modes[] = {EDUCE_GENERATE_NEAR_MISSES, EDUCE_GENERATE_FUZZ};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        TRY(educe_grammar_generate_like(
            job, grammar, samples,
            &(educe_generate_options){
                .mode = modes[i], .count = 8, .has_max_length = true, .max_length = 12},
            (educe_writer){discard, NULL}));
    return EDUCE_OK;
}

static educe_status mutate(educe_job *job) {
    AUTO(mixer_release) educe_mutator *mutator = NULL;
    TRY(educe_mutator_new(job, grammar, 0, &mutator));
    TRY(educe_mutator_add(job, mutator, "ab(c)", 5));
    for (size_t i = 0; i < 8; i++) {
        educe_string mutant;
        TRY(educe_mutator_mutate(job, mutator, "b+c\xff", 3 + i % 2, 9, &mutant));
        assert_in_range(mutant.size, 0, 9);
    }
    return EDUCE_OK;
}

static educe_status has_a_plus(void *user, const char *bytes, size_t size, bool *accepted) {
    (void)user;
    *accepted = memchr(bytes, '+', size);
    return EDUCE_OK;
}

static educe_status check_oracle(educe_job *job) {
    educe_oracle *oracle = NULL;
    educe_disagreements *found = NULL;
    TRY(educe_oracle_new(job, &(educe_oracle_options){.query = has_a_plus}, &oracle));
    educe_status status = educe_grammar_check_oracle(
        job, grammar, oracle, &(educe_check_oracle_options){.count = 6, .shown = 1}, &found);
    assert_true(status != EDUCE_OK || found->count);
    educe_disagreements_free(found);
    educe_oracle_free(oracle);
    return status;
}

static void every_failure_is_reported(void **state) {
    educe_job *job = *state;
    assert_ok(job, educe_samples_new(job, EDUCE_ENCODING_TEXT, &samples));
    assert_ok(job, educe_samples_add(job, samples, "b+c", 3));
    assert_ok(job, educe_samples_add(job, samples, "ab(c)", 5));
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_ok(job, educe_grammar_read(job, NULL, texts[i], strlen(texts[i]), &grammar));
        testing_fail_each_allocation(job, generate);
        testing_fail_each_allocation(job, mutate);
        testing_fail_each_allocation(job, check_oracle);
        educe_grammar_free(grammar);
    }
    educe_samples_free(samples);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(every_failure_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
