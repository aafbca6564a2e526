/* Budgets. A learner works under a job of its own, whose progress callback watches the clock and
 * the memory and cancels that job alone. So every loop that reports progress obeys the budgets. */
#ifndef GRAMMAR_LEARN_SUPERVISOR_H
#define GRAMMAR_LEARN_SUPERVISOR_H

#include "grammar/learners/learning.h"

typedef struct {
    educe_job job;
    educe_job *caller;
    learning *run;
    double deadline; /* on the clock, or infinity */
    educe_learning_end stopped_for;
} supervisor;

void supervisor_init(supervisor *watch, educe_job *caller, learning *run, double deadline);

/* Gives the run's oracle what is left of the budgets. */
void supervisor_limit_oracle(const supervisor *watch);

/* Puts into the run's report why it stopped with EDUCE_LIMIT or EDUCE_CANCELLED. */
void supervisor_explain(const supervisor *watch, educe_status status);

#endif
