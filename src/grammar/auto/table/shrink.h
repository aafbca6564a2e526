/* Reduces a valid word that the model misses to one that shows a single new thing. */
#ifndef GRAMMAR_AUTO_SHRINK_H
#define GRAMMAR_AUTO_SHRINK_H

#include "grammar/auto/table/learner.h"

/* Appends ever simpler valid words that the model misses, down to one that no edit simplifies.
 * Words that have had all their attempts are avoided. */
void auto_shrink(learner *l, word w, word_list *trail);

#endif
