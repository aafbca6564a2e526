/* The lists of a history, and what keeps the long ones of `distinct` fast.
 *
 * A value that comes again leaves its earlier entry. In a long list it would cost too much to
 * search for that entry and to close the gap. So a table has the place of each value, the entry is
 * only struck out, and a Fenwick tree in the entries counts those that are. */
#ifndef STREAM_VALUES_LONG_LISTS_H
#define STREAM_VALUES_LONG_LISTS_H

#include "rule/stream/values/history.h"

enum {
    LONG_LIST = 128 /* up to here, searching and moving are faster */
};

typedef union {
    uint64_t word;
    struct {
        uint64_t first : 32; /* the number of an entry in the pool */
        uint64_t count : HISTORY_SIZE_CLASSES;
        uint64_t size_class : 5;
    };
} entry_list;

static inline uint64_t *entry_at(const history *events, entry_list list, size_t index) {
    return events->pool.items + (list.first + index) * events->width;
}

static inline bool list_is_long(const history *events, entry_list list) {
    return events->struck < events->counted && (size_t)1 << list.size_class > LONG_LIST;
}

static inline bool entry_is_struck(const history *events, const uint64_t *entry) {
    return events->shape.distinct && value_is_empty(value_read(entry + events->counted));
}

/* The index of the nearest entry with the counted value of this one, or the list's count. */
size_t long_list_find(const history *events, entry_list list, stream_value key,
                      const uint64_t *entry);
void long_list_strike(history *events, entry_list list, size_t index);
/* How many of the first `count` entries are struck. */
size_t long_list_count_struck(const history *events, entry_list list, size_t count);

/* After entries were added, from this index on. */
MUST_USE educe_status long_list_enter(educe_job *job, history *events, entry_list list,
                                      stream_value key, size_t from);
/* Before entries move. Removes those that are struck; the others must then be entered again. */
void long_list_withdraw(history *events, entry_list *list, stream_value key);

#endif
