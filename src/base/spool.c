#include "base/spool.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MEMORY_BYTES = 8 << 20
};
static const char NAME[] = "a temporary file";

static size_t memory_limit(const spool *store) {
    return store->spilled ? MEMORY_BYTES : MAX(store->memory_bytes, MEMORY_BYTES);
}

static educe_status flush(educe_job *job, spool *store) {
    if (!store->spilled)
        TRY(file_open_temporary(job, &store->fd));
    store->spilled = true;
    TRY(file_write_all(job, store->fd, NAME, store->pending.items, store->pending.count));
    store->pending.count = 0;
    return EDUCE_OK;
}

educe_status spool_append(educe_job *job, spool *store, const void *bytes, size_t size) {
    if (store->pending.count + size > memory_limit(store))
        TRY(flush(job, store));
    if (size > memory_limit(store))
        TRY(file_write_all(job, store->fd, NAME, bytes, size));
    else
        TRY(VEC_APPEND(job, store->pending, bytes, size));
    store->size += size;
    return EDUCE_OK;
}

educe_status spool_view(educe_job *job, spool *store, void **bytes) {
    if (store->spilled && !store->mapping) {
        TRY(flush(job, store));
        free(store->pending.items);
        store->pending = (vec_u8){0};
        void *mapping = mmap(NULL, store->size, PROT_READ | PROT_WRITE, MAP_SHARED, store->fd, 0);
        if (mapping == MAP_FAILED)
            return job_fail_errno(job, "map", NAME);
        store->mapping = mapping;
    }
    *bytes = store->spilled ? store->mapping : store->pending.items;
    return EDUCE_OK;
}

educe_status spool_zeroed(educe_job *job, spool *store, uint64_t size, void **bytes) {
    if (size <= memory_limit(store)) {
        TRY(ALLOCATE(job, store->pending.items, size));
    } else {
        TRY(flush(job, store));
        /* Reserved now, so that a full disk is an error and not a signal later. */
        errno = posix_fallocate(store->fd, 0, (off_t)size);
        if (errno)
            return job_fail_errno(job, "write", NAME);
    }
    store->size = size;
    return spool_view(job, store, bytes);
}

void spool_release(spool *store) {
    if (store->mapping)
        munmap(store->mapping, store->size);
    if (store->spilled)
        close(store->fd);
    free(store->pending.items);
    *store = (spool){0};
}
