/* What `auto` does without an oracle: it picks one of the learners that need only samples. */
#ifndef GRAMMAR_AUTO_CHOOSE_H
#define GRAMMAR_AUTO_CHOOSE_H

#include "base/job.h"

#include <educe/grammar_learn.h>

/* Whether the options ask for `auto` and give it nothing to ask. */
bool auto_must_choose(const educe_grammar_learn_options *options);

/* Sets the learner of the options, and the formalism unless they have one. A notice tells of the
 * choice. */
MUST_USE educe_status auto_choose(educe_job *job, const educe_samples *samples,
                                  educe_grammar_learn_options *options);

#endif
