/* Runs the method of categories by itself, so that no other method can hide its faults. */
#ifndef TESTS_CATEGORIES_LESSON_H
#define TESTS_CATEGORIES_LESSON_H

#include "categories/dialect.h"
#include "grammar/auto/core/inquiry.h"
#include "support/learning_fixtures.h"

/* A list that ends with NULL. */
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    educe_query_fn ask;
    void *user;
    const educe_samples *samples;
    const char *negative; /* or NULL */
} lesson;

educe_samples *lesson_programs(educe_job *job, const dialect *speech, size_t count, uint64_t seed);
void lesson_add(educe_job *job, educe_samples *samples, const char *const *texts);

MUST_USE educe_status lesson_begin(educe_job *job, const lesson *given, inquiry *asking);
void lesson_end(inquiry *asking);

/* If the job is cancelled, that is the status, and there may be a draft. */
MUST_USE educe_status lesson_learn(educe_job *job, const lesson *given, educe_grammar **out);

/* The oracle and the grammar both give this verdict on each text. */
void lesson_assert_verdicts(educe_job *job, const lesson *given, const educe_grammar *grammar,
                            bool expected, const char *const *texts);

#endif
