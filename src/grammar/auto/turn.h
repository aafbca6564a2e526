/* One turn of one method, from the samples to a grammar that is measured. */
#ifndef GRAMMAR_AUTO_TURN_H
#define GRAMMAR_AUTO_TURN_H

#include "grammar/auto/contest.h"
#include "grammar/auto/core/method.h"

typedef struct {
    const auto_method *method;
    const contest_task *task; /* whose samples are distinct, and shortest first */
    uint64_t budget;          /* in queries */
    inquiry asking;
    void *state;
    arena adopted; /* strings of the saved grammar */
    contest_entry entry;
} turn;

void turn_release(turn *t);

/* The caller sets the first three fields, and `has_rival`. The entry's grammar stays NULL if the
 * method does not suit the samples. With EDUCE_LIMIT or EDUCE_CANCELLED it may be the best so far.
 */
MUST_USE educe_status turn_take(educe_job *job, turn *t);

#endif
