/* Given the first variables of a formula, finds the positions that its last one can take. */
#ifndef RULE_MATCH_TUPLE_SEARCH_H
#define RULE_MATCH_TUPLE_SEARCH_H

#include "rule/stream/stored.h"

typedef struct tuple_search tuple_search;

/* For a formula of the variables below `arity`, which is at least 2. Adds outputs to the program.
 * Free `out` even after a failure. */
MUST_USE educe_status tuple_search_new(educe_job *job, stream_program *program,
                                       const formula *searched, uint32_t arity, tuple_search **out);
void tuple_search_free(tuple_search *search);

/* Borrows the program's outputs, and makes a pass over them in each direction. */
MUST_USE educe_status tuple_search_attach(educe_job *job, tuple_search *search,
                                          const stored_planes *planes);

typedef struct {
    educe_status (*visit)(educe_job *job, void *context, uint64_t ordinal);
    void *context;
    const bool *stopped; /* the search ends once this is set */
} tuple_visitor;

/* Visits in ascending order. `given` has the ordinals of the other variables, all in one record.
 * The visitor must not use the same search. */
MUST_USE educe_status tuple_search_run(educe_job *job, tuple_search *search, const uint64_t *given,
                                       tuple_visitor visitor);

#endif
