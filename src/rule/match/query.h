/* A rule made ready for one piece of data. */
#ifndef RULE_MATCH_QUERY_H
#define RULE_MATCH_QUERY_H

#include "rule/match/tracks.h"
#include "rule/stream/stream.h"

/* It must not move, and is evaluated once. {0} may be released. */
typedef struct {
    educe_data *data;                 /* read as the rule says */
    educe_data *reopened, *ungrouped; /* what it may be, instead of the caller's */
    formula_store store;
    const formula *body; /* of the variables below `arity`, without parameters; the first track's */
    uint32_t arity;      /* at least 1 */
    track_list tracks;   /* one for tuples */
    bool has_hits;       /* both strands, or each hit, were asked for */
    bool has_parameters;
    case_list cases; /* the rule's, ready like the body; only to explain */
    stream_program program;
} match_query;

/* `options` and `style` may be NULL. Release the query even after a failure. */
MUST_USE educe_status match_query_open(educe_job *job, const educe_rule *rule, educe_data *data,
                                       const educe_match_options *options,
                                       const educe_match_style *style, match_query *query);
/* Before listing: on live input, takes the place of grouping by a rule that needs none, if there is
 * one. `data` may change. */
MUST_USE educe_status match_query_go_live(educe_job *job, match_query *query, bool explains);
void match_query_release(match_query *query);

#endif
