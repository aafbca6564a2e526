#include "support/learning_fixtures.h"

void fixture_release_result(educe_grammar_result **result) {
    educe_grammar_result_free(*result);
}

void fixture_release_samples(educe_samples **samples) {
    educe_samples_free(*samples);
}

void fixture_release_oracle(educe_oracle **oracle) {
    educe_oracle_free(*oracle);
}

educe_grammar *fixture_grammar(educe_job *job, const char *text) {
    educe_grammar *grammar = NULL;
    assert_ok(job, educe_grammar_read(job, NULL, text, strlen(text), &grammar));
    return grammar;
}

educe_status fixture_samples(educe_job *job, const char *list, educe_samples **out) {
    TRY(educe_samples_new(job, EDUCE_ENCODING_TEXT, out));
    for (const char *at = list; at; at = *at ? at + 1 : NULL) {
        size_t size = strcspn(at, ";");
        TRY(educe_samples_add(job, *out, at, size));
        at += size;
    }
    return EDUCE_OK;
}

educe_status fixture_learn(educe_job *job, const char *list, educe_grammar_learn_options options,
                           educe_grammar_result **out) {
    AUTO(fixture_release_samples) educe_samples *samples = NULL;
    TRY(fixture_samples(job, list, &samples));
    return educe_grammar_learn(job, samples, &options, out);
}

bool fixture_accepts(educe_job *job, const educe_grammar *grammar, const char *input) {
    educe_checker *checker = NULL;
    educe_verdict verdict = {0};
    assert_ok(job, educe_checker_new(job, grammar, &checker));
    assert_ok(job, educe_checker_check(job, checker, input, strlen(input), &verdict, NULL));
    educe_checker_free(checker);
    return verdict.accepted;
}

void fixture_assert_same(educe_job *job, const educe_grammar *expected, const educe_grammar *found,
                         size_t max_length) {
    educe_compare_options options = {
        .max_length = max_length, .max_strings = 2000, .random_length = 2 * max_length};
    educe_comparison comparison = {0};
    assert_ok(job, educe_grammar_compare(job, expected, found, &options, &comparison));
    if (!comparison.difference)
        return;
    text_buffer text = {0};
    assert_ok(job, educe_grammar_write(job, found, text_writer(&text)));
    fail_msg("\"%s\" is %s by\n%s", comparison.difference,
             comparison.in_first ? "missed" : "wrongly derived", text.bytes);
}

typedef struct {
    educe_job *job;
    educe_samples *samples;
} collector;

static bool collect(void *user, const char *bytes, size_t size) {
    collector *into = user;
    return educe_samples_add(into->job, into->samples, bytes, size) == EDUCE_OK;
}

educe_samples *fixture_strings(educe_job *job, const educe_grammar *grammar,
                               educe_generate_options options) {
    collector into = {job, NULL};
    assert_ok(job, educe_samples_new(job, educe_grammar_encoding(grammar), &into.samples));
    assert_ok(job, educe_grammar_generate(job, grammar, &options, (educe_writer){collect, &into}));
    return into.samples;
}

size_t fixture_count_rejected(educe_job *job, const educe_grammar *grammar,
                              const educe_samples *inputs) {
    educe_checker *checker = NULL;
    size_t rejected = 0;
    assert_ok(job, educe_checker_new(job, grammar, &checker));
    for (size_t i = 0; i < educe_samples_count(inputs); i++) {
        educe_string input = educe_samples_get(inputs, i);
        educe_verdict answer;
        assert_ok(job, educe_checker_check(job, checker, input.bytes, input.size, &answer, NULL));
        rejected += !answer.accepted;
    }
    educe_checker_free(checker);
    return rejected;
}

educe_status fixture_ask_judge(void *user, const char *bytes, size_t size, bool *accepted) {
    fixture_judge *asked = user;
    educe_job *quiet = educe_job_new();
    educe_verdict answer;
    assert_ok(quiet, educe_checker_check(quiet, asked->checker, bytes, size, &answer, NULL));
    educe_job_free(quiet);
    *accepted = answer.accepted;
    if (asked->queries_left && !--asked->queries_left)
        educe_job_cancel(asked->job);
    return EDUCE_OK;
}
