/* Says why a formula of one variable holds at a position, by the other positions that witness it.
 */
#ifndef RULE_MATCH_EXPLAIN_H
#define RULE_MATCH_EXPLAIN_H

#include "rule/match/query.h"
#include "rule/stream/stored.h"

enum {
    EXPLAIN_MOST_WITNESSES = 16
};

typedef struct match_explainer match_explainer;

/* For the query's tracks and cases. Adds outputs to its program, which must be one that explains.
 * Free `out` even after a failure. */
MUST_USE educe_status explainer_new(educe_job *job, match_query *query, match_explainer **out);
void explainer_free(match_explainer *explainer);

/* Whether it can be attached again as the planes grow. The values of a quantifier need them all. */
bool explainer_is_incremental(const match_explainer *explainer);

/* Borrows the program's outputs. */
MUST_USE educe_status explainer_attach(educe_job *job, match_explainer *explainer,
                                       const stored_planes *planes);

/* Replaces `witnesses` by ascending places. The track's formula holds at `place`. */
MUST_USE educe_status explain_match(educe_job *job, match_explainer *explainer,
                                    const match_track *track, uint64_t place, vec_u64 *witnesses);

bool explain_case_holds(const match_explainer *explainer, const rule_case *asked, uint64_t place);

#endif
