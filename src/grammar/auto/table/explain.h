/* Grows the model until it parses a valid word. */
#ifndef GRAMMAR_AUTO_EXPLAIN_H
#define GRAMMAR_AUTO_EXPLAIN_H

#include "grammar/auto/table/learner.h"

/* Adds one rule or cell for a short valid word that cannot be shrunk. False if none will do. */
bool auto_explain(learner *l, word w);

/* Draws the consequences of a change: fills the table, opens slots, repairs and prunes. */
void auto_settle(learner *l);

/* Shrinks and explains until the word is parsed. False if that was given up. */
bool auto_cover(learner *l, word w);

/* Covers the evidence that is not parsed, shortest first. */
void auto_recover(learner *l);

#endif
