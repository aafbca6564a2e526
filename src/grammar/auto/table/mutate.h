/* The last search for valid words that the model misses. It is blind, and so finds what the
 * guesses of explore.c do not foresee, at a far higher price. */
#ifndef GRAMMAR_AUTO_TABLE_MUTATE_H
#define GRAMMAR_AUTO_TABLE_MUTATE_H

#include "grammar/auto/table/learner.h"

/* Asks about generated words after one edit, until so many queries in a row have found nothing. */
void auto_explore_mutants(learner *l, size_t failure_limit);

#endif
