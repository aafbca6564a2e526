/* Evaluates expressions at chosen positions only. An event is the sorted list of its positions, and
 * every measure comes from the ranks of a few numbers in such lists, so the cost hardly depends on
 * the size of the data. `probes` ascend, and results have an entry for each. */
#ifndef RULE_LEARN_MEASURE_H
#define RULE_LEARN_MEASURE_H

#include "rule/learn/expression/expression.h"

/* Where an expression holds. The list lasts until it is forgotten or the space is tidied. */
MUST_USE educe_status learn_places_of(learn_space *space, learn_id id, learn_places *places);
/* Spares that call its work, for an expression whose list is not known yet. */
MUST_USE educe_status learn_remember(learn_space *space, learn_id id, const int32_t *at,
                                     int32_t count);
void learn_forget(learn_space *space, learn_id id);
/* Forgets all lists if they have grown large. */
void learn_tidy(learn_space *space);

/* The atom's number, whatever its test. */
MUST_USE educe_status learn_measure_at(learn_space *space, const learn_node *atom,
                                       learn_places probes, int32_t *values);

/* Leaves 0 or 1 in space->values. */
MUST_USE educe_status learn_truth_at(learn_space *space, learn_id id, learn_places probes);

/* ranks[i] is the number of events before probes.at[i] + shift. It needs one entry to spare. */
void learn_rank(learn_space *space, learn_places events, learn_places probes, int32_t shift,
                int32_t *ranks);

/* measure_keyed.c */

/* Turns distances in positions of the excerpt into the numbers of MEASURE_ELAPSED. */
void learn_time_distances(learn_space *space, bool ahead, learn_places probes, int32_t *values);
void learn_count_keyed(learn_space *space, const learn_node *atom, learn_places events,
                       learn_places probes, int32_t *values);

#endif
