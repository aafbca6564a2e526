/* Algorithm 1 of the MSO paper: traces placements down the forest to a position. It follows a whole
 * set of acceptable placements at once, and so finds the first or last position that any allows. */
#ifndef INDEX_LOCATE_H
#define INDEX_LOCATE_H

#include "rule/index/cursor.h"

#define LOCATE_NOWHERE UINT64_MAX

/* Where may `variable` go, if what happens in the range must be one of the `wanted` placements? */
typedef struct {
    uint64_t from, to;
    variable_set variable;
    placement_list wanted; /* in any order */
} location_query;

void location_query_release(location_query *query);

/* The lowest such position from `bound` on, or LOCATE_NOWHERE. */
MUST_USE educe_status locate_first(educe_job *job, index_cursor *cursor,
                                   const location_query *query, uint64_t bound, uint64_t *position);

/* The highest one before `bound`, or LOCATE_NOWHERE. */
MUST_USE educe_status locate_last(educe_job *job, index_cursor *cursor, const location_query *query,
                                  uint64_t bound, uint64_t *position);

/* The nearer of two such results; the lower if they are equally near. */
static inline uint64_t locate_nearer(uint64_t target, uint64_t before, uint64_t after) {
    if (before == LOCATE_NOWHERE || after == LOCATE_NOWHERE)
        return MIN(before, after);
    return target - before <= after - target ? before : after;
}

#endif
