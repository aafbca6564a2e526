/* The `nesting` learner, for files of text without an oracle. It guesses their tokens and brackets,
 * and then allows within each kind of bracket what the samples show to follow what.
 *
 *   quoting    which comments and quotes the corpus has
 *   pieces     the samples as tokens
 *   vocabulary their keywords and brackets
 *   follows    what may follow in which context
 *   spelling   the tokens and gaps as rules
 *   automaton  the contexts as rules
 *   nesting    how much context the held-back samples bear out */
#ifndef GRAMMAR_NESTING_NESTING_H
#define GRAMMAR_NESTING_NESTING_H

#include "grammar/auto/contest/contest.h"

/* Like contest_run. It uses only the task's samples, encoding and seed. */
MUST_USE educe_status nesting_learn(educe_job *job, const contest_task *task,
                                    contest_outcome *outcome);

#endif
