/* What the index tells a learner of the data that its excerpt leaves out. */
#ifndef RULE_LEARN_INDEX_FAR_H
#define RULE_LEARN_INDEX_FAR_H

#include "rule/learn/expression/expression.h"
#include "rule/learn/index/index.h"

/* Appends up to `room` ordinals: the first and the last occurrence of terms in each gap between the
 * windows, which ascend and lie apart. */
MUST_USE educe_status learn_index_sightings(educe_job *job, const educe_learn_index *index,
                                            const learn_stretch *windows, size_t window_count,
                                            uint64_t room, vec_u64 *ordinals);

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
