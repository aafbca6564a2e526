/* From a run's hypothesis to the grammar that users get. */
#ifndef GRAMMAR_LEARN_FINISH_H
#define GRAMMAR_LEARN_FINISH_H

#include "grammar/learners/learning.h"

/* Pruned and tidied. */
MUST_USE educe_status finish_grammar(educe_job *job, learning *run, educe_grammar **out);

/* After learning was stopped, and even if the job is cancelled: the last hypothesis, made as
 * readable as part of a second allow, and beside it the samples that it is not seen to derive. */
MUST_USE educe_status finish_early(educe_job *job, learning *run, const educe_samples *samples,
                                   educe_grammar **out);

#endif
