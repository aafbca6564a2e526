/* An append-only store that moves to a temporary file when it outgrows a few megabytes, so that
 * memory does not grow with the data. {0} is empty. */
#ifndef BASE_SPOOL_H
#define BASE_SPOOL_H

#include "base/memory.h"
#include "base/spill.h"

typedef struct {
    vec_u8 pending;
    uint64_t size;
    spill_file file;
    size_t memory_bytes; /* may be set at the start, to keep more than the usual in memory */
} spool;

MUST_USE educe_status spool_append(educe_job *job, spool *store, const void *bytes, size_t size);

/* All the bytes, writable and aligned for any type, until the release. Appending ends here. */
MUST_USE educe_status spool_view(educe_job *job, spool *store, void **bytes);
/* The same for an empty spool that is to hold `size` zeros. */
MUST_USE educe_status spool_zeroed(educe_job *job, spool *store, uint64_t size, void **bytes);
void spool_release(spool *store);

#endif
