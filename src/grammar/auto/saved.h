/* Continues from a saved grammar that is too large for the table to take over. A network that is
 * learned from its strings seldom has all of its language, so it is kept beside that network. */
#ifndef GRAMMAR_AUTO_SAVED_H
#define GRAMMAR_AUTO_SAVED_H

#include "grammar/auto/learner.h"

/* Adds valid strings of the grammar to the samples. */
MUST_USE educe_status auto_adopt_strings(learner *l, const educe_grammar *saved);

/* Gives the union of both, or NULL if the learned one has nearly all strings of the saved one. */
MUST_USE educe_status auto_keep_saved(educe_job *job, const educe_grammar *saved,
                                      const educe_grammar *learned, educe_grammar **out);

#endif
