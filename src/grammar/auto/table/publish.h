/* Writes the model as a grammar that a person can read. */
#ifndef GRAMMAR_AUTO_PUBLISH_H
#define GRAMMAR_AUTO_PUBLISH_H

#include "grammar/auto/table/learner.h"

/* The grammar has the model's language. It is not tidied yet, and only its tokens have names. */
MUST_USE educe_status auto_publish(educe_job *job, const learner *l, educe_grammar **out);

#endif
