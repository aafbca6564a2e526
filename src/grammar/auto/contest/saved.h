/* Continues from a saved grammar that is too large for the table to take over. A grammar that is
 * learned from its strings seldom has all of its language, so it is kept beside that one. */
#ifndef GRAMMAR_AUTO_CONTEST_SAVED_H
#define GRAMMAR_AUTO_CONTEST_SAVED_H

#include "grammar/auto/core/inquiry.h"

/* Appends valid strings of the grammar to the list. The pool holds them. */
MUST_USE educe_status auto_adopt_strings(inquiry *asking, const educe_grammar *saved, arena *pool,
                                         string_list *strings);

/* Gives the union of both, or NULL if the learned one has nearly all strings of the saved one. */
MUST_USE educe_status auto_keep_saved(educe_job *job, const educe_grammar *saved,
                                      const educe_grammar *learned, educe_grammar **out);

#endif
