/* Looks for valid words that the model misses and no sample shows, and covers them. */
#ifndef GRAMMAR_AUTO_EXPLORE_H
#define GRAMMAR_AUTO_EXPLORE_H

#include "grammar/auto/table/learner.h"

/* Varies the example of each rule and slot that has not been varied yet. */
void auto_explore_examples(learner *l);

/* Generates words through the cells that fit their query but are not allowed, until so many queries
 * in a row have found nothing. */
void auto_explore_cells(learner *l, size_t failure_limit);

#endif
