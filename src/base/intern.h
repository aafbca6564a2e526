/* Numbers byte strings 0, 1, 2... in order of first appearance. With an array indexed by those
 * numbers it is a map from any key. {0} is empty. */
#ifndef BASE_INTERN_H
#define BASE_INTERN_H

#include "base/arena.h"

#define INTERN_NONE UINT32_MAX

typedef struct {
    const void *bytes; /* aligned for any type, followed by a zero byte, and never moved */
    uint32_t size, hash;
} interned;

typedef struct {
    VEC(interned) keys;
    uint32_t *slots; /* number + 1, or 0 */
    size_t slot_count;
    arena pool;
} interner;

/* The key is new if its number equals the count of keys before the call. */
MUST_USE educe_status intern(educe_job *job, interner *table, const void *bytes, size_t size,
                             uint32_t *number);
uint32_t intern_find(const interner *table, const void *bytes, size_t size);
size_t interner_bytes(const interner *table);
void interner_release(interner *table);

#endif
