/* What the tests of the grammar learners share. */
#ifndef TESTS_SUPPORT_LEARNING_FIXTURES_H
#define TESTS_SUPPORT_LEARNING_FIXTURES_H

#include "grammar/form/grammar.h"
#include "support/testing.h"

#include <educe/grammar_learn.h>

/* For AUTO. */
void fixture_release_result(educe_grammar_result **result);
void fixture_release_samples(educe_samples **samples);
void fixture_release_oracle(educe_oracle **oracle);

educe_grammar *fixture_grammar(educe_job *job, const char *text);

/* The samples are separated by `;`. */
MUST_USE educe_status fixture_samples(educe_job *job, const char *list, educe_samples **out);
MUST_USE educe_status fixture_learn(educe_job *job, const char *list,
                                    educe_grammar_learn_options options,
                                    educe_grammar_result **out);

bool fixture_accepts(educe_job *job, const educe_grammar *grammar, const char *input);

educe_samples *fixture_strings(educe_job *job, const educe_grammar *grammar,
                               educe_generate_options options);
size_t fixture_count_rejected(educe_job *job, const educe_grammar *grammar,
                              const educe_samples *inputs);

/* An oracle that asks a checker, and may cancel a job. */
typedef struct {
    educe_job *job;
    educe_checker *checker;
    size_t queries_left; /* until the job is cancelled, or 0 */
} fixture_judge;

educe_status fixture_ask_judge(void *user, const char *bytes, size_t size, bool *accepted);

/* Fails the test, with the string and the second grammar, if they differ up to that length. */
void fixture_assert_same(educe_job *job, const educe_grammar *expected, const educe_grammar *found,
                         size_t max_length);

#endif
