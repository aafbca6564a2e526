/* Keywords: runs of letters none of which can be changed. */
#ifndef GRAMMAR_AUTO_KEYWORDS_H
#define GRAMMAR_AUTO_KEYWORDS_H

#include "grammar/auto/table/learner.h"

/* Tries the names that recur in the samples, and the stretches that recur within names. */
void auto_find_keywords(learner *l);

/* Tries each letter of the remaining names in a short valid word. */
void auto_find_keywords_in(learner *l, word w);

/* Lists the word if there is room, and returns its number or MAX_KEYWORDS. */
size_t auto_add_keyword(learner *l, keyword added);

/* Another letter of the same family, next to this one. */
uint8_t auto_neighbour(uint8_t letter);

#endif
