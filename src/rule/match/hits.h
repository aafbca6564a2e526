/* The matches of a query: their number, their plane, or their places in file order. */
#ifndef RULE_MATCH_HITS_H
#define RULE_MATCH_HITS_H

#include "rule/match/explain.h"
#include "rule/match/tuple_count.h"

MUST_USE educe_status match_count(educe_job *job, match_query *query, match_total *total);

/* For a rule of one variable, on data that is read as it says: stored_plane(planes, 0) has a bit
 * for each ordinal. */
MUST_USE educe_status match_plane(educe_job *job, const educe_rule *rule, educe_data *data,
                                  stored_planes *planes);

typedef struct {
    const uint64_t *places; /* `arity` for each match */
    size_t count, arity;
    /* All matches that begin before this place have now been given, and the reader can read up to
     * it. In the last batch, which may be empty, it is the number of positions. */
    uint64_t decided;
    bool last, pauses; /* live input does, so someone is waiting for these */
    sequence_reader *reader;
    match_explainer *explainer; /* if it was asked for */
    const match_query *query;
    const uint32_t *track_of; /* for each match if the query has hits, or NULL */
} match_batch;

static inline const match_track *match_track_of(const match_batch *batch, size_t match) {
    return &batch->query->tracks.items[batch->track_of ? batch->track_of[match] : 0];
}

/* `needed` comes as batch->decided. A sink that will read earlier places lowers it. */
typedef struct {
    educe_status (*take)(educe_job *job, void *context, const match_batch *batch, uint64_t *needed);
    void *context;
    bool explain;
} match_sink;

MUST_USE educe_status match_each(educe_job *job, match_query *query, match_sink sink);

#endif
