/* The method of categories under stress: threads, cancelling, size, and lack of memory. */
#include "categories/lesson.h"

enum {
    SAMPLES = 12,
    HUGE_SAMPLE = 70 << 10,
    ALLOCATION_STRIDE = 11
};

static dialect speech = {.line_comment = "#", .has_escapes = true, .has_break = true};

/* No sample and no random string is likely to show this exception. */
static const char exception[] = "print (1) * (2) + 'a';";

static educe_status ask_with_exception(void *user, const char *bytes, size_t size, bool *accepted) {
    AUTO_FREE text_buffer marks = {0};
    for (size_t i = 0; i < size; i++)
        if (bytes[i] && strchr("()*+';={}", bytes[i]))
            text_add_char(&marks, bytes[i]);
    TRY(dialect_ask(user, bytes, size, accepted));
    *accepted &=
        marks.size != strlen("()*()+'';") || memcmp(marks.bytes, "()*()+'';", marks.size) != 0;
    return EDUCE_OK;
}

static void heeds_a_negative_example(void **state) {
    educe_job *job = *state;
    AUTO(fixture_release_samples)
    educe_samples *samples = lesson_programs(job, &speech, SAMPLES, 1);
    AUTO(grammar_release) educe_grammar *unwarned = NULL;
    AUTO(grammar_release) educe_grammar *warned = NULL;
    lesson given = {ask_with_exception, &speech, samples, NULL};
    assert_ok(job, lesson_learn(job, &given, &unwarned));
    assert_true(fixture_accepts(job, unwarned, exception));
    given.negative = exception;
    assert_ok(job, lesson_learn(job, &given, &warned));
    lesson_assert_verdicts(job, &given, warned, false, TEXTS(exception));
    for (size_t i = 0; i < SAMPLES; i++)
        lesson_assert_verdicts(job, &given, warned, true,
                               TEXTS(educe_samples_get(samples, i).bytes));
}

static void gives_one_grammar_with_any_number_of_threads(void **state) {
    educe_job *job = *state;
    AUTO(fixture_release_samples)
    educe_samples *samples = lesson_programs(job, &speech, SAMPLES, 2);
    text_buffer texts[2] = {0};
    for (unsigned i = 0; i < COUNT_OF(texts); i++) {
        AUTO(grammar_release) educe_grammar *grammar = NULL;
        educe_job_set_threads(job, i + 1);
        assert_ok(job, lesson_learn(job, &(lesson){dialect_ask, &speech, samples, NULL}, &grammar));
        assert_ok(job, educe_grammar_write(job, grammar, text_writer(&texts[i])));
    }
    assert_string_equal(texts[0].bytes, texts[1].bytes);
    free(texts[0].bytes);
    free(texts[1].bytes);
}

typedef struct {
    educe_job *job;
    size_t queries_left;
} fuse;

static educe_status ask_and_cancel(void *user, const char *bytes, size_t size, bool *accepted) {
    fuse *burning = user;
    if (!--burning->queries_left)
        educe_job_cancel(burning->job);
    return dialect_ask(&speech, bytes, size, accepted);
}

static void leaves_a_valid_draft_or_none_when_cancelled(void **state) {
    educe_job *job = *state;
    AUTO(fixture_release_samples)
    educe_samples *samples = lesson_programs(job, &speech, SAMPLES, 3);
    size_t drafts = 0;
    educe_status status = EDUCE_CANCELLED;
    for (size_t queries = 1; status == EDUCE_CANCELLED; queries += 1 + queries / 3) {
        AUTO(grammar_release) educe_grammar *draft = NULL;
        fuse burning = {educe_job_new(), queries};
        educe_job_set_threads(burning.job, 1);
        status =
            lesson_learn(burning.job, &(lesson){ask_and_cancel, &burning, samples, NULL}, &draft);
        educe_job_free(burning.job);
        if (!draft)
            continue;
        AUTO_FREE text_buffer text = {0};
        assert_ok(job, educe_grammar_write(job, draft, text_writer(&text)));
        AUTO(grammar_release) educe_grammar *read = fixture_grammar(job, text.bytes);
        assert_true(fixture_count_rejected(job, read, samples) < SAMPLES / 2);
        assert_false(fixture_accepts(job, read, "x = (1;"));
        drafts += status == EDUCE_CANCELLED;
    }
    assert_int_equal(status, EDUCE_OK);
    assert_true(drafts > 0);
}

/* Through the public learner, which cuts such a sample into excerpts. */
static void learns_from_one_huge_sample(void **state) {
    educe_job *job = *state;
    AUTO(fixture_release_samples) educe_samples *samples = lesson_programs(job, &speech, 0, 0);
    AUTO(fixture_release_samples) educe_samples *others = lesson_programs(job, &speech, SAMPLES, 5);
    AUTO(fixture_release_oracle) educe_oracle *oracle = NULL;
    AUTO(fixture_release_result) educe_grammar_result *result = NULL;
    AUTO_FREE text_buffer text = {0};
    for (rng random = {4}; text.size < HUGE_SAMPLE;)
        dialect_write(&speech, &random, &text);
    assert_ok(job, educe_samples_add(job, samples, text.bytes, text.size));
    assert_ok(job,
              educe_oracle_new(job, &(educe_oracle_options){.query = dialect_ask, .user = &speech},
                               &oracle));
    assert_ok(job, educe_grammar_learn(job, samples,
                                       &(educe_grammar_learn_options){.oracle = oracle}, &result));
    assert_int_equal(fixture_count_rejected(job, result->grammar, samples), 0);
    assert_int_equal(fixture_count_rejected(job, result->grammar, others), 0);
    lesson_assert_verdicts(job, &(lesson){.ask = dialect_ask, .user = &speech}, result->grammar,
                           false, TEXTS("x = (1;", "x = 1 +;", "if x { y = 1;", "break;"));
}

static educe_samples *tiny_samples;

static educe_status learn_tiny(educe_job *job) {
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    TRY(lesson_learn(job, &(lesson){dialect_ask, &speech, tiny_samples, "x = ;"}, &grammar));
    assert_non_null(grammar);
    return EDUCE_OK;
}

static void survives_failing_allocations(void **state) {
    educe_job *job = *state;
    educe_job_set_threads(job, 1);
    tiny_samples = lesson_programs(job, &speech, 0, 0);
    lesson_add(
        job, tiny_samples,
        TEXTS("x = 'a b';", "# c d\ny = x + z;", "while x { break; }", "while y { z = x; }"));
    testing_fail_allocations(job, learn_tiny, ALLOCATION_STRIDE);
    educe_samples_free(tiny_samples);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(heeds_a_negative_example),
        JOB_TEST(gives_one_grammar_with_any_number_of_threads),
        JOB_TEST(leaves_a_valid_draft_or_none_when_cancelled),
        JOB_TEST(learns_from_one_huge_sample),
        JOB_TEST(survives_failing_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
