/* Shows the user what a grammar lacks, by a small input. */
#ifndef GRAMMAR_AUTO_CONTEST_MISSED_H
#define GRAMMAR_AUTO_CONTEST_MISSED_H

#include "base/text.h"
#include "grammar/auto/core/inquiry.h"

/* Cuts pieces out of a valid text that the grammar rejects, for as long as it stays such a text and
 * the inquiry may test. It is still one after a failure. */
MUST_USE educe_status auto_shrink_missed(inquiry *asking, const educe_grammar *grammar,
                                         text_buffer *missed);

#endif
