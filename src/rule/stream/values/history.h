/* The events that each key has had, as far as they can still change a count.
 *
 * A count that only asks "are there k?" needs no event that k others dominate: ones that are
 * nearer, no earlier in time, and pass whenever it does. So a list stays at about k entries, and
 * stays exact however times step back. Positions and times here grow in the direction of the pass.
 */
#ifndef STREAM_VALUES_HISTORY_H
#define STREAM_VALUES_HISTORY_H

#include "rule/stream/program/tape.h"
#include "rule/stream/values/keys.h"

#define HISTORY_UNLIMITED UINT64_MAX

enum {
    HISTORY_SIZE_CLASSES = 27 /* a list has room for 2^class entries */
};

typedef struct {
    uint64_t ceiling; /* counting may end here */
    uint64_t within;  /* no query looks more positions back; 0 for no bound */
    bool has_positions, has_times, has_ordinals;
    bool distinct; /* entries count once for each value */
    /* An entry passes if each of its compared values has its relation to the query's, or else, if
     * `negated`, if not. Unless it is negated, the relations are all `!=`. */
    size_t match_count;
    formula_relation relations[KEYED_MAX_FIELDS];
    bool negated;
} history_shape;

typedef struct {
    stream_value key;  /* of its list */
    uint64_t position; /* from 1 */
    int64_t time;
    uint64_t ordinal;
    stream_value counted; /* for `distinct` */
    stream_value compared[KEYED_MAX_FIELDS];
} history_event;

/* All the lists of one kind of event. Each list is one word, which the caller keeps; 0 is empty. */
typedef struct {
    history_shape shape;
    /* In words of an entry. Its values lie together, from `counted` on. */
    size_t time, ordinal, struck, counted, compared, width;
    vec_u64 pool;
    uint64_t vacant[HISTORY_SIZE_CLASSES]; /* chains of unused blocks: an entry's number plus one */
    int64_t latest;
    uint64_t lateness; /* no event's time was more than this before that of an earlier event */
    bool repeats;      /* some list has a counted value twice */
    key_table seen;
    key_table places; /* of the values in long lists; see long_lists.h */
    size_t swept_places;
    VEC(const uint64_t *) found;
} history;

void history_init(history *events, const history_shape *shape);
void history_release(history *events);
/* Every list must then be taken as empty. */
void history_clear(history *events);

MUST_USE educe_status history_add(educe_job *job, history *events, uint64_t *list,
                                  const history_event *event);

typedef struct {
    uint64_t after;   /* a position */
    int64_t earliest; /* a time */
    stream_value compared[KEYED_MAX_FIELDS];
    size_t
        listed; /* at least so many of the counted entries are left in `found`, the nearest first */
} history_query;

/* The count may end at the ceiling, or past it. */
MUST_USE educe_status history_count(educe_job *job, history *events, uint64_t list,
                                    const history_query *query, uint64_t *count);

/* Starts to fetch a list's nearest entry into the cache. */
void history_prefetch(const history *events, uint64_t list);

/* Drops the oldest entries, as long as their times are before this one. Each is appended to
 * `attic` after the key. */
MUST_USE educe_status history_forget(educe_job *job, history *events, uint64_t *list,
                                     int64_t horizon, stream_value key, tape *attic);
/* Adds such an entry again. */
MUST_USE educe_status history_restore(educe_job *job, history *events, uint64_t *list,
                                      stream_value key, const uint64_t *entry);

#endif
