/* One run of one of the two methods, from the samples to a grammar whose precision is measured. */
#ifndef GRAMMAR_AUTO_ATTEMPT_H
#define GRAMMAR_AUTO_ATTEMPT_H

#include "base/job.h"

#include <educe/grammar_learn.h>

enum {
    USUAL_QUERIES = 100000 /* the search winds down here if there is no budget */
};

typedef enum {
    ATTEMPT_TABLE_BRIEFLY, /* it gives up early on a hard language that has white space */
    ATTEMPT_NETWORK,
    ATTEMPT_TABLE
} attempt_kind;

typedef struct {
    const educe_samples *samples;
    educe_oracle *oracle;
    const educe_grammar_learn_options *options;
    double started;
    uint64_t spent;   /* queries, by other attempts */
    uint64_t allowed; /* queries, if it should use fewer than the budget leaves; else 0 */
} attempt_request;

/* Fills the grammar, coverage, precision, history and end, and `queries` with all that it asked.
 * The grammar stays NULL if the method does not suit the samples. With EDUCE_LIMIT or
 * EDUCE_CANCELLED it may be the best so far. */
MUST_USE educe_status auto_attempt(educe_job *job, const attempt_request *request,
                                   attempt_kind kind, educe_grammar_result *result, bool *gave_up);

#endif
