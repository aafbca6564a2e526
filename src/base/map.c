#include "base/map.h"

static educe_status grow(educe_job *job, map64 *map) {
    map64 grown = {.count = map->count, .capacity = MAX(map->capacity * 2, 16)};
    TRY(ALLOCATE(job, grown.slots, grown.capacity));
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].stored)
            *map_probe(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return EDUCE_OK;
}

educe_status map_put(educe_job *job, map64 *map, uint64_t key, uint32_t value) {
    if (map->count * 2 >= map->capacity)
        TRY(grow(job, map));
    map_slot *slot = map_probe(map, key);
    map->count += !slot->stored;
    *slot = (map_slot){key, value + 1};
    return EDUCE_OK;
}

void map_clear(map64 *map) {
    if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void map_release(map64 *map) {
    free(map->slots);
    *map = (map64){0};
}
