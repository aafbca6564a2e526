/* Tells the user how good the winner of a contest is, and what it lacks. */
#ifndef GRAMMAR_AUTO_CONTEST_ACCOUNT_H
#define GRAMMAR_AUTO_CONTEST_ACCOUNT_H

#include "grammar/auto/contest/contest.h"

/* Moves the grammar and its figures into the result, and says there if learning failed. The job may
 * be cancelled. The task's samples are those of the list. */
MUST_USE educe_status auto_account(educe_job *job, const educe_samples *samples,
                                   const contest_task *task, contest_outcome *outcome,
                                   educe_grammar_result *result);

#endif
