/* The order in which the steps of learning are taken. */
#ifndef GRAMMAR_AUTO_SEARCH_H
#define GRAMMAR_AUTO_SEARCH_H

#include "grammar/auto/table/learner.h"

/* Finds the white space and the keywords. */
void auto_study_samples(learner *l);

/* Grows, explores and tests a model from nothing, until no more is found or the budget for that is
 * spent. A learner that may give up does so on a hard language that has white space. */
void auto_search(learner *l);

/* The same with the model as it is. */
void auto_carry_on(learner *l);

/* Repairs the model for an invalid word of any size, and wins back what that loses. */
void auto_reject(learner *l, word w);

/* Tests and repairs until a run of generated words is valid whose length suits the trouble so far.
 */
void auto_stabilise(learner *l);

#endif
