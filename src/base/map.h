/* A hash map from 64-bit keys to 32-bit values, for memos. {0} is empty. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/hash.h"
#include "base/memory.h"

#define MAP_NONE UINT32_MAX

typedef struct {
    uint64_t key;
    uint32_t stored; /* value + 1, or 0 in a free slot */
} map_slot;

typedef struct {
    map_slot *slots;
    size_t count, capacity;
} map64;

static inline uint64_t map_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

static inline map_slot *map_probe(const map64 *map, uint64_t key) {
    for (size_t i = hash_u64(key);; i++) {
        map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->stored || slot->key == key)
            return slot;
    }
}

/* The key's value, or MAP_NONE. */
static inline uint32_t map_get(const map64 *map, uint64_t key) {
    return map->slots ? map_probe(map, key)->stored - 1 : MAP_NONE;
}

/* `value` must not be MAP_NONE. */
MUST_USE educe_status map_put(educe_job *job, map64 *map, uint64_t key, uint32_t value);
void map_clear(map64 *map);
void map_release(map64 *map);

#endif
