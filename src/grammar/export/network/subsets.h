/* One attempt at a network: the subset construction over stacks. */
#ifndef GRAMMAR_EXPORT_NETWORK_SUBSETS_H
#define GRAMMAR_EXPORT_NETWORK_SUBSETS_H

#include "grammar/export/network/stacks.h"

typedef struct {
    bool joins;     /* without this, each state has one stack */
    uint32_t depth; /* a phrase is written in place only on stacks of less than this depth */
    size_t effort;  /* at most: items of stacks, over all states */
    const uint64_t *goes_on; /* by phrase, a set: what can continue a whole string of it */
} subset_limits;

/* `phrases` gets, by state, the outermost phrase that begins there, or GRAMMAR_NONE. `out` stays
 * empty if the effort does not suffice. `was_stopped` tells whether more depth would make a
 * difference. */
MUST_USE educe_status subsets_explore(stack_table *table, subset_limits limits, fsm *out,
                                      vec_u32 *phrases, bool *was_stopped);

#endif
