/* A rule made ready for one piece of data. */
#ifndef RULE_MATCH_QUERY_H
#define RULE_MATCH_QUERY_H

#include "logic/rule.h"
#include "stream/stream.h"

#include <educe/match.h>

/* It must not move, and is evaluated once. {0} may be released. */
typedef struct {
    educe_data *data;
    formula_store store;
    const formula *body; /* of the variables below `arity`, without parameters */
    uint32_t arity;      /* at least 1 */
    stream_program program;
} match_query;

/* `options` may be NULL. Release the query even after a failure. */
MUST_USE educe_status match_query_open(educe_job *job, const educe_rule *rule, educe_data *data,
                                       const educe_match_options *options, match_query *query);
void match_query_release(match_query *query);

#endif
