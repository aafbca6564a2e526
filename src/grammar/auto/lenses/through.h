/* Learning through a view. */
#ifndef GRAMMAR_AUTO_LENSES_THROUGH_H
#define GRAMMAR_AUTO_LENSES_THROUGH_H

#include "grammar/auto/contest/contest.h"
#include "grammar/auto/lenses/view.h"

/* What makes cores of samples. It leaves each in its `draft`. */
typedef struct {
    bool (*read)(void *reader, educe_string sample);
    void *reader;
    const vec_u32 *draft;
    /* Or NULL. Cores of a closed view that it refuses are invalid, and cost no query. */
    bool (*is_canonical)(void *reader, token_run core, const map64 *pairs);
} core_maker;

/* Makes cores within the inquiry's allowance for growth, and learns from them within that for
 * testing. The outcome is of inputs. It has no grammar if too few samples have a core. */
MUST_USE educe_status learn_through(view *v, const core_maker *maker, contest_outcome *outcome);

#endif
