/* From users' options to a learning run, and from their samples to its objects. */
#ifndef GRAMMAR_LEARN_SETUP_H
#define GRAMMAR_LEARN_SETUP_H

#include "grammar/learners/learning.h"

struct educe_grammar_learner {
    learning run; /* it has no signature until the unit is known */
    char *formalism;
    educe_samples *samples;
    educe_samples *usable; /* NULL, or those of the samples that the oracle accepts */
    bool trusted;          /* the oracle has rejected something */
    bool stale;            /* the learner was stopped half way, and must start over */
    bool settled;          /* there is nothing new since it last finished */
    vec_u32 object;
};

/* For AUTO. */
void setup_release(educe_grammar_learner **learner);

/* Like educe_grammar_learner_new. If `kind` is not NULL, it stands for the options' learner. */
MUST_USE educe_status setup_new(educe_job *job, const educe_grammar_learn_options *options,
                                const learner_kind *kind, educe_grammar_learner **out);

/* The one that shows the samples' notation best. There must be one. */
educe_string setup_longest_sample(const educe_samples *samples);

/* Settles the unit by a sample, which may be empty, and makes the signature and the
 * teacher. Later calls do nothing. */
MUST_USE educe_status setup_prepare(educe_job *job, educe_grammar_learner *learner,
                                    educe_string sample);

/* Replaces the signature with a fresh one, which knows of the empty string if that is a sample. */
MUST_USE educe_status setup_signature(educe_job *job, learning *run);

/* Makes objects of the samples. A malformed one is an error with its place. */
MUST_USE educe_status setup_read_samples(educe_job *job, educe_grammar_learner *learner,
                                         const educe_samples *samples);

/* Leaves out the samples that the oracle rejects. If there are any, `samples` is replaced by a list
 * that the learner owns. */
MUST_USE educe_status setup_screen(educe_job *job, educe_grammar_learner *learner,
                                   const educe_samples **samples);

/* The start-up check: the oracle must accept the samples, and at least once reject something. */
MUST_USE educe_status setup_vet(educe_job *job, educe_grammar_learner *learner,
                                const educe_samples *samples);

#endif
