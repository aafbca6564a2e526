#include "base/intern.h"

#include "base/hash.h"

static uint32_t *probe(const interner *table, const void *bytes, size_t size, uint32_t hash) {
    for (size_t i = hash;; i++) {
        uint32_t *slot = &table->slots[i & (table->slot_count - 1)];
        if (!*slot)
            return slot;
        const interned *key = &table->keys.items[*slot - 1];
        if (key->hash == hash && key->size == size &&
            (!size || memcmp(key->bytes, bytes, size) == 0))
            return slot;
    }
}

static educe_status grow(educe_job *job, interner *table) {
    size_t count = MAX(table->slot_count * 2, 16);
    uint32_t *slots;
    TRY(ALLOCATE(job, slots, count));
    for (uint32_t number = 0; number < table->keys.count; number++) {
        size_t i = table->keys.items[number].hash;
        while (slots[i & (count - 1)])
            i++;
        slots[i & (count - 1)] = number + 1;
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    return EDUCE_OK;
}

educe_status intern(educe_job *job, interner *table, const void *bytes, size_t size,
                    uint32_t *number) {
    if (size > UINT32_MAX || table->keys.count >= INT32_MAX)
        return job_fail(job, EDUCE_LIMIT, "a table passed 2^31 entries, or an entry 4 GiB");
    if (table->keys.count * 2 >= table->slot_count)
        TRY(grow(job, table));
    interned key = {.size = (uint32_t)size, .hash = (uint32_t)hash_bytes(bytes, size)};
    uint32_t *slot = probe(table, bytes, size, key.hash);
    if (!*slot) {
        TRY(arena_copy(job, &table->pool, &key.bytes, bytes, size));
        TRY(VEC_PUSH(job, table->keys, key));
        *slot = (uint32_t)table->keys.count;
    }
    *number = *slot - 1;
    return EDUCE_OK;
}

uint32_t intern_find(const interner *table, const void *bytes, size_t size) {
    if (!table->slots)
        return INTERN_NONE;
    return *probe(table, bytes, size, (uint32_t)hash_bytes(bytes, size)) - 1;
}

size_t interner_bytes(const interner *table) {
    return table->pool.bytes + table->keys.capacity * sizeof(interned) +
           table->slot_count * sizeof(uint32_t);
}

void interner_release(interner *table) {
    free(table->keys.items);
    free(table->slots);
    arena_release(&table->pool);
    *table = (interner){0};
}
