#include "rule/stream/values/long_lists.h"

static stream_value place_key(const history *events, stream_value key, const uint64_t *entry) {
    return value_pair(key, value_read(entry + events->counted));
}

size_t long_list_find(const history *events, entry_list list, stream_value key,
                      const uint64_t *entry) {
    const uint64_t *place = key_table_find(&events->places, place_key(events, key, entry));
    return place && *place ? *place - 1 : list.count;
}

/* Node n of the tree, from 1, counts the struck among the (n & -n) entries that end with it. */
static uint64_t *node_at(const history *events, entry_list list, size_t node) {
    return entry_at(events, list, node - 1) + events->struck;
}

void long_list_strike(history *events, entry_list list, size_t index) {
    value_write(entry_at(events, list, index) + events->counted, VALUE_EMPTY);
    for (size_t node = index + 1; node <= list.count; node += node & -node)
        ++*node_at(events, list, node);
}

size_t long_list_count_struck(const history *events, entry_list list, size_t count) {
    size_t struck = 0;
    for (size_t node = count; node; node &= node - 1)
        struck += *node_at(events, list, node);
    return struck;
}

educe_status long_list_enter(educe_job *job, history *events, entry_list list, stream_value key,
                             size_t from) {
    for (size_t node = from + 1; node <= list.count; node++) {
        uint64_t *place, struck = 0;
        for (size_t part = node - 1; part > (node & (node - 1)); part &= part - 1)
            struck += *node_at(events, list, part);
        *node_at(events, list, node) = struck;
        TRY(key_table_get(job, &events->places,
                          place_key(events, key, entry_at(events, list, node - 1)), &place));
        *place = node;
    }
    if (events->places.count > 2 * events->swept_places + LONG_LIST) {
        key_table_sweep(&events->places);
        events->swept_places = events->places.count;
    }
    return EDUCE_OK;
}

void long_list_withdraw(history *events, entry_list *list, stream_value key) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const uint64_t *entry = entry_at(events, *list, i);
        if (entry_is_struck(events, entry))
            continue;
        *key_table_find(&events->places, place_key(events, key, entry)) = 0;
        memmove(entry_at(events, *list, kept++), entry, events->width * sizeof *entry);
    }
    list->count = kept;
}
