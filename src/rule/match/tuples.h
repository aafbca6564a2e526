/* Lists the tuples that satisfy a formula and begin with a given position. */
#ifndef RULE_MATCH_TUPLES_H
#define RULE_MATCH_TUPLES_H

#include "rule/match/tuple_search.h"

/* {0} may be released. */
typedef struct {
    const educe_data *data;
    uint32_t arity;
    bool in_file_order;                         /* rather than by ordinals; set it after planning */
    tuple_search *searches[FORMULA_MAX_LOCALS]; /* for each variable but the first */
} tuple_lister;

/* For a formula of the variables below `arity`. Adds outputs to the program. `firsts` is the
 * formula of the positions that begin some tuple. */
MUST_USE educe_status tuples_plan(educe_job *job, stream_program *program, const formula *listed,
                                  uint32_t arity, tuple_lister *lister, const formula **firsts);
MUST_USE educe_status tuples_attach(educe_job *job, tuple_lister *lister,
                                    const stored_planes *planes);
void tuples_release(tuple_lister *lister);

/* Gets a tuple of ordinals, and may set `stop`. */
typedef educe_status (*tuple_fn)(educe_job *job, void *context, const uint64_t *tuple, bool *stop);

/* In lexicographic order. `first` is an ordinal at which `firsts` holds. */
MUST_USE educe_status tuples_list(educe_job *job, tuple_lister *lister, uint64_t first,
                                  tuple_fn receive, void *context);

#endif
