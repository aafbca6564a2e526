#include "base/arena.h"

enum {
    ALIGNMENT = 16,
    SMALLEST_SLAB = 4096,
    LARGEST_SLAB = 1 << 20
};

struct arena_slab {
    struct arena_slab *previous;
    _Alignas(ALIGNMENT) char room[];
};

educe_status arena_allocate(educe_job *job, arena *pool, void *slot, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return job_no_memory(job);
    bytes = (MAX(bytes, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > pool->left) {
        size_t usual = MIN(pool->bytes + SMALLEST_SLAB, LARGEST_SLAB);
        size_t room = MAX(bytes, usual);
        struct arena_slab *slab;
        TRY(memory_allocate(job, &slab, 1, sizeof *slab + room));
        slab->previous = pool->slabs;
        *pool = (arena){slab, slab->room, room, pool->bytes + room};
    }
    memcpy(slot, &pool->next, sizeof pool->next);
    pool->next += bytes;
    pool->left -= bytes;
    return EDUCE_OK;
}

educe_status arena_copy(educe_job *job, arena *pool, void *slot, const void *from, size_t size) {
    char *copy;
    TRY(ARENA_ALLOCATE(job, pool, copy, size + 1));
    if (size)
        memcpy(copy, from, size);
    memcpy(slot, &copy, sizeof copy);
    return EDUCE_OK;
}

void arena_release(arena *pool) {
    while (pool->slabs) {
        struct arena_slab *slab = pool->slabs;
        pool->slabs = slab->previous;
        free(slab);
    }
    *pool = (arena){0};
}
