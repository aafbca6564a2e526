/* How the table takes in the decompositions of objects. */
#ifndef GRAMMAR_LEARNERS_GROWTH_H
#define GRAMMAR_LEARNERS_GROWTH_H

#include "grammar/learners/observations.h"

typedef struct {
    size_t from, to; /* objects */
    bool naming;     /* the items are to name nonterminals, and not only to be tests */
    size_t allowance;
    /* If there are more new items than the allowance, take the smallest, and not none. */
    bool partly;
} growth_request;

/* Adds the items that the learner takes from objects in that role: values as kernels and contexts
 * as their tests, or the other way round, or both. A new nonterminal always gets the other half of
 * one of its decompositions as a test. `fitted` says whether the allowance was enough. */
MUST_USE educe_status growth_add(educe_job *job, observations *table, growth_request request,
                                 bool *fitted);

/* shrink.c. Looks for a shorter member that the hypothesis misses as it does the object, and adds
 * that to the run's objects. The table must be presuming. */
MUST_USE educe_status growth_shrink(educe_job *job, observations *table, token_string object,
                                    bool *found);

#endif
