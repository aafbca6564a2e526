/* Test inputs: strings like some samples, near misses, and a mix for fuzzing. All are made by
 * splicing generated strings and samples, and by editing the result. */
#ifndef GRAMMAR_GENERATE_MIXER_H
#define GRAMMAR_GENERATE_MIXER_H

#include "grammar/generate/generate.h"

/* The library's name for an educe_mutator. What it gives lasts until its next call. */
typedef educe_mutator mixer;

/* `like` may be NULL, and `max_length` SIZE_MAX. The grammar must outlive it. */
MUST_USE educe_status mixer_new(educe_job *job, const educe_grammar *grammar,
                                const educe_samples *like, uint64_t seed, size_t max_length,
                                mixer **out);
/* For AUTO. */
void mixer_release(mixer **work);

typedef educe_status (*mixer_fn)(educe_job *job, mixer *work, educe_string *text);

/* A member: one like the samples if there are any, and otherwise first those that cover the rules.
 */
MUST_USE educe_status mixer_member(educe_job *job, mixer *work, educe_string *text);
/* Such a member after one edit that takes it out of the language. */
MUST_USE educe_status mixer_near_miss(educe_job *job, mixer *work, educe_string *text);
MUST_USE educe_status mixer_fuzz(educe_job *job, mixer *work, educe_string *text);

#endif
