/* One turn of one method, from the samples to a grammar that is measured. */
#ifndef GRAMMAR_AUTO_CONTEST_TURN_H
#define GRAMMAR_AUTO_CONTEST_TURN_H

#include "grammar/auto/contest/contest.h"
#include "grammar/auto/core/method.h"

typedef struct {
    const auto_method *method;
    const contest_task *task;   /* whose samples are distinct, and shortest first */
    string_list reserve;        /* those that are held back at first, in their order */
    string_list probes;         /* those by which coverage is judged */
    allowance budget;           /* its time is 0 for no limit */
    bool has_rival;             /* see inquiry */
    const contest_entry *ahead; /* the best entry so far, or NULL */
} turn_plan;

/* The outcome starts as zero. Its grammar stays NULL if the method does not suit the samples. With
 * EDUCE_LIMIT or EDUCE_CANCELLED it may be the best so far. */
MUST_USE educe_status turn_take(educe_job *job, const turn_plan *plan, contest_outcome *outcome);

#endif
