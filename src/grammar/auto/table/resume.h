/* Continues from a grammar that was saved, and perhaps edited since. */
#ifndef GRAMMAR_AUTO_RESUME_H
#define GRAMMAR_AUTO_RESUME_H

#include "grammar/auto/table/learner.h"

/* Builds a model of the grammar's language without asking the oracle. */
MUST_USE educe_status auto_resume(learner *l, const educe_grammar *start);

#endif
