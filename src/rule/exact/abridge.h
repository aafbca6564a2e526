/* A short word that the exact search cannot tell from the data, found in an index.
 *
 * The type of rank 1 of a stretch is its set of letters. That of rank 2 is the set of its splits:
 * a letter, with the sets before and after it. Those sets change only at the first and the last
 * occurrence of a letter, its landmarks. So a stretch keeps its type of rank 2 if it keeps its
 * landmarks, and between each two of them one of every letter that occurs there. Keeping both the
 * first and the last such also keeps every way to cut it at rank 1. From rank 3 on a formula can
 * see neighbours, which no such selection preserves. */
#ifndef RULE_EXACT_ABRIDGE_H
#define RULE_EXACT_ABRIDGE_H

#include "rule/learn/index/index.h"

#include <educe/exact.h>

static inline bool abridge_keeps_types(const educe_exact_options *options) {
    return options->rank + (options->parameters > 0) <= 2;
}

/* `points` are the labelled ordinals, ascending and without repeats. `kept` gets those of the word,
 * ascending, and `record_starts` the place among them where each record starts. Of the records
 * without labels one position is kept for each run, since that is all a parameter can use. */
MUST_USE educe_status abridge(educe_job *job, const educe_learn_index *index,
                              const term_list *letters, const vec_u64 *points, vec_u64 *kept,
                              vec_u64 *record_starts);

#endif
