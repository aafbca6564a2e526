#include "base/spool.h"

enum {
    MEMORY_BYTES = 8 << 20
};

static size_t memory_limit(const spool *store) {
    return store->file.in_use ? MEMORY_BYTES : MAX(store->memory_bytes, MEMORY_BYTES);
}

static educe_status flush(educe_job *job, spool *store) {
    vec_u8 *pending = &store->pending;
    TRY(spill_write(job, &store->file, store->size - pending->count, pending->items,
                    pending->count));
    pending->count = 0;
    return EDUCE_OK;
}

educe_status spool_append(educe_job *job, spool *store, const void *bytes, size_t size) {
    if (store->pending.count + size > memory_limit(store))
        TRY(flush(job, store));
    if (size > memory_limit(store))
        TRY(spill_write(job, &store->file, store->size, bytes, size));
    else
        TRY(VEC_APPEND(job, store->pending, bytes, size));
    store->size += size;
    return EDUCE_OK;
}

educe_status spool_view(educe_job *job, spool *store, void **bytes) {
    if (store->file.in_use && !store->file.mapping) {
        TRY(flush(job, store));
        free(store->pending.items);
        store->pending = (vec_u8){0};
        TRY(spill_map(job, &store->file, store->size));
    }
    *bytes = store->file.in_use ? store->file.mapping : store->pending.items;
    return EDUCE_OK;
}

educe_status spool_zeroed(educe_job *job, spool *store, uint64_t size, void **bytes) {
    TRY(size <= memory_limit(store) ? ALLOCATE(job, store->pending.items, size)
                                    : spill_map(job, &store->file, size));
    store->size = size;
    return spool_view(job, store, bytes);
}

void spool_release(spool *store) {
    spill_release(&store->file);
    free(store->pending.items);
    *store = (spool){0};
}
