/* Learns what each gap of a rule allows. */
#ifndef GRAMMAR_AUTO_GAPS_H
#define GRAMMAR_AUTO_GAPS_H

#include "grammar/auto/table/learner.h"

/* Finds the gaps of a new rule, and turns its literal white space into gaps where it can. */
void auto_learn_gaps(learner *l, size_t rule_number);

/* The same for both ends of the input, at the root's site. */
void auto_learn_outer_gaps(learner *l);

/* Closes the rule's gaps whose white space a token beside them would take anyway. */
void auto_close_idle_gaps(learner *l, size_t rule_number);

/* The word with a space at each of the places. */
word auto_with_spaces(word_room *room, word w, byteset places);

/* The places of a short valid word, outside keywords and quotes, at which no gap may stand. Empty
 * if the language has no common gap. */
byteset auto_find_tight_places(learner *l, word w);

/* Tries to explain a short valid word by allowing more in one gap. */
bool auto_widen_gap(learner *l, word w);

#endif
