/* Makes the model stop deriving invalid words. Repairs only take away. What is valid and gets lost
 * is still evidence, and is explained afresh by a rule with a site of its own. */
#ifndef GRAMMAR_AUTO_REPAIR_H
#define GRAMMAR_AUTO_REPAIR_H

#include "grammar/auto/table/learner.h"

/* Removes one cause of a short invalid word being parsed. False if it is not parsed. */
bool auto_repair(learner *l, word w);

/* Makes a long invalid word short if it can, by simplifying its phrases. */
word auto_shorten_invalid(learner *l, word w);

/* Repairs until none of these invalid words is parsed. The list may grow meanwhile. */
void auto_repair_all(learner *l, const word_list *invalid);

/* Tests and repairs until so many generated words in a row are valid, or one has
 * been repaired. True if none was. `size` bounds the rules with slots in each. */
bool auto_self_test(learner *l, size_t streak, size_t size);

#endif
