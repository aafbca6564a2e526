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
    educe_compare_options options = {.max_length = max_length, .max_strings = 2000};
    educe_comparison comparison = {0};
    assert_ok(job, educe_grammar_compare(job, expected, found, &options, &comparison));
    if (!comparison.difference)
        return;
    text_buffer text = {0};
    assert_ok(job, educe_grammar_write(job, found, text_writer(&text)));
    fail_msg("\"%s\" is %s by\n%s", comparison.difference,
             comparison.in_first ? "missed" : "wrongly derived", text.bytes);
}
