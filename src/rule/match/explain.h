/* Says why a formula of one variable holds at a position, by the other positions that witness it.
 */
#ifndef RULE_MATCH_EXPLAIN_H
#define RULE_MATCH_EXPLAIN_H

#include "stream/stored.h"

enum {
    EXPLAIN_MOST_WITNESSES = 16
};

typedef struct match_explainer match_explainer;

/* Adds outputs to the program. Free `out` even after a failure. */
MUST_USE educe_status explainer_new(educe_job *job, stream_program *program,
                                    const formula *explained, match_explainer **out);
void explainer_free(match_explainer *explainer);

/* Borrows the program's outputs. */
MUST_USE educe_status explainer_attach(educe_job *job, match_explainer *explainer,
                                       const stored_planes *planes);

/* Replaces `witnesses` by ascending places. The formula holds at `place`. */
MUST_USE educe_status explain_match(educe_job *job, match_explainer *explainer, uint64_t place,
                                    vec_u64 *witnesses);

#endif
