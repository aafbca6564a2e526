/* The splits that matter to a parse, found from the bottom up.
 *
 * An object has a high power of its length in tuples, and a higher one in splits, yet a draft
 * derives few of them. So the rules are applied to the values that are derived so far, and a
 * product is kept if its components occur in the object. That takes the square of those few. */
#ifndef GRAMMAR_LEARNERS_ASCENT_H
#define GRAMMAR_LEARNERS_ASCENT_H

#include "grammar/learners/draft.h"

/* Fills the empty `splits` with each once: a value, a function and its arguments. `usable` has a
 * flag for each function. `finished` is false if they take over `max_steps`. */
MUST_USE educe_status ascent_find_splits(educe_job *job, const draft *grammar,
                                         const uint8_t *usable, token_string object,
                                         double max_steps, vec_u32 *splits, bool *finished);

#endif
