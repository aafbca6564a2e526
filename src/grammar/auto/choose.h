/* Where `auto` hands over to one of the paper's learners: without an oracle, and with a teacher
 * that is an automaton. */
#ifndef GRAMMAR_AUTO_CHOOSE_H
#define GRAMMAR_AUTO_CHOOSE_H

#include "base/job.h"

#include <educe/grammar_learn.h>

/* Whether the options ask for `auto` and give it nothing to ask, or an automaton. */
bool auto_must_choose(const educe_grammar_learn_options *options);

/* What the chosen learner did on samples that it had not seen, and the time that choosing took. */
typedef struct {
    uint64_t accepted, trials;
    double seconds;
} auto_choice;

/* Sets the learner of the options, and the formalism unless they have one. A notice tells of the
 * choice. */
MUST_USE educe_status auto_choose(educe_job *job, const educe_samples *samples,
                                  educe_grammar_learn_options *options, auto_choice *choice);

#endif
