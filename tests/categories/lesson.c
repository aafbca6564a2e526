#include "categories/lesson.h"

#include "grammar/auto/categories/method.h"

enum {
    QUERIES = 50000
};

educe_samples *lesson_programs(educe_job *job, const dialect *speech, size_t count, uint64_t seed) {
    educe_samples *samples = NULL;
    assert_ok(job, educe_samples_new(job, EDUCE_ENCODING_TEXT, &samples));
    for (rng random = {seed}; count--;) {
        AUTO_FREE text_buffer text = {0};
        bool is_valid = false;
        dialect_write(speech, &random, &text);
        assert_ok(job, dialect_ask((void *)speech, text.bytes, text.size, &is_valid));
        assert_true(is_valid);
        assert_ok(job, educe_samples_add(job, samples, text.bytes, text.size));
    }
    return samples;
}

void lesson_add(educe_job *job, educe_samples *samples, const char *const *texts) {
    for (; *texts; texts++)
        assert_ok(job, educe_samples_add(job, samples, *texts, strlen(*texts)));
}

educe_status lesson_begin(educe_job *job, const lesson *given, inquiry *asking) {
    *asking = (inquiry){.job = job, .growth.queries = QUERIES, .testing.queries = QUERIES};
    TRY(strings_add_samples(job, &asking->corpus, given->samples));
    strings_sort_distinct(&asking->corpus);
    educe_oracle_options options = {.query = given->ask, .user = given->user, .thread_safe = true};
    return educe_oracle_new(job, &options, &asking->oracle);
}

void lesson_end(inquiry *asking) {
    educe_oracle_free(asking->oracle);
    free(asking->corpus.items);
    inquiry_release(asking);
}

static educe_status teach(inquiry *asking, const char *negative, void **state) {
    TRY(categories_method.start(asking, state));
    TRY(categories_method.learn(*state, &asking->corpus));
    if (!negative)
        return EDUCE_OK;
    educe_string text = {negative, strlen(negative)};
    return categories_method.reject(*state, &(string_list){.items = &text, .count = 1}, true);
}

educe_status lesson_learn(educe_job *job, const lesson *given, educe_grammar **out) {
    AUTO(lesson_end) inquiry asking = {0};
    void *state = NULL;
    TRY(lesson_begin(job, given, &asking));
    educe_status status = teach(&asking, given->negative, &state);
    if (!state)
        return status;
    educe_job uncancelled = {.threads = 1};
    educe_status published = categories_method.publish(&uncancelled, state, out);
    categories_method.free(state);
    return status == EDUCE_OK ? published : status;
}

void lesson_assert_verdicts(educe_job *job, const lesson *given, const educe_grammar *grammar,
                            bool expected, const char *const *texts) {
    size_t wrong = 0;
    for (; *texts; texts++) {
        bool is_valid = false;
        assert_ok(job, given->ask(given->user, *texts, strlen(*texts), &is_valid));
        if (is_valid != expected)
            fail_msg("the test is wrong about \"%s\"", *texts);
        if (fixture_accepts(job, grammar, *texts) != expected) {
            print_error("wrongly %s: \"%s\"\n", expected ? "rejected" : "accepted", *texts);
            wrong++;
        }
    }
    if (!wrong)
        return;
    AUTO_FREE text_buffer text = {0};
    assert_ok(job, educe_grammar_write(job, grammar, text_writer(&text)));
    fail_msg("by\n%s", text.bytes);
}
