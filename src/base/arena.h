/* Many small allocations that never move and are released together. {0} is an empty arena. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/memory.h"

typedef struct {
    struct arena_slab *slabs;
    char *next;
    size_t left;
    size_t bytes; /* held in all, for budgets */
} arena;

MUST_USE educe_status arena_allocate(educe_job *job, arena *pool, void *slot, size_t count,
                                     size_t size);
MUST_USE educe_status arena_copy(educe_job *job, arena *pool, void *slot, const void *from,
                                 size_t size);
void arena_release(arena *pool);

/* Like ALLOCATE and DUPLICATE. */
#define ARENA_ALLOCATE(job, pool, pointer, count)                                                  \
    arena_allocate(job, pool, &(pointer), count, sizeof *(pointer))
#define ARENA_DUPLICATE(job, pool, pointer, from, count)                                           \
    arena_copy(job, pool, &(pointer), from, (count) * sizeof *(pointer))

#endif
