/* The order in which the steps of learning are taken. */
#ifndef GRAMMAR_AUTO_SEARCH_H
#define GRAMMAR_AUTO_SEARCH_H

#include "grammar/auto/learner.h"

/* Finds the layout and the keywords. */
void auto_study_samples(learner *l);

/* Grows, explores and tests the model until nothing more is found or the budget for that is spent.
 */
void auto_search(learner *l);

/* Repairs the model for an invalid word of any size, and wins back what that loses. */
void auto_reject(learner *l, word w);

/* Tests and repairs until a run of generated words is valid whose length suits the trouble so far.
 */
void auto_stabilise(learner *l);

#endif
