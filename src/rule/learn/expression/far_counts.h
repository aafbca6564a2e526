/* Counts that reach beyond the excerpt, from the index. */
#ifndef RULE_LEARN_FAR_COUNTS_H
#define RULE_LEARN_FAR_COUNTS_H

#include "rule/learn/expression/expression.h"

/* Counts without a window, as they were made on the excerpt. */
typedef struct {
    const learn_node *atom;
    learn_places events, probes;
    const int32_t *to_stop; /* by probe, as a distance in the excerpt; NULL without a stop */
    int32_t *values;
} excerpt_counts;

/* Adds the events that the excerpt leaves out. Where the event is no term, and positions are left
 * out, the count is not known and becomes LEARN_FAR. */
MUST_USE educe_status learn_index_complete_counts(const educe_learn_index *index,
                                                  learn_space *space, excerpt_counts counts);

#endif
