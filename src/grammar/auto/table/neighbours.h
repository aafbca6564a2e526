/* Where two slots meet with no literal between them, a text may fit into one only because of what
 * the other happens to hold: `> 0` seems to be a statement after the statement `x = 1`. */
#ifndef GRAMMAR_AUTO_NEIGHBOURS_H
#define GRAMMAR_AUTO_NEIGHBOURS_H

#include "grammar/auto/table/learner.h"

/* Whether the text, which fits the slot's site, still does with other rules in the slots beside it.
 */
bool auto_fits_any_neighbour(learner *l, size_t slot_number, word text);

#endif
