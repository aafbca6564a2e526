/* A stretch of a mapped file whose pages have checksums. Each page is checked when first read, so
 * opening costs nothing and damage is never believed. Threads may share a region. */
#ifndef BASE_REGION_H
#define BASE_REGION_H

#include "base/job.h"

enum {
    REGION_PAGE = 1024
};

typedef struct {
    const char *name; /* for messages */
    const uint8_t *bytes;
    uint64_t size;
    const uint32_t *sums; /* one for each page */
    atomic_uchar *checked;
} region_pages;

typedef struct {
    const uint8_t *bytes;
    uint64_t size;
    const region_pages *pages; /* NULL for memory that needs no checking */
} region;

static inline region region_of(const void *bytes, uint64_t size) {
    return (region){bytes, size, NULL};
}

uint32_t region_page_sum(uint64_t page, const void *bytes, size_t size);

/* Points `slot`, the address of a const pointer, at `size` checked bytes. Bytes that are damaged
 * or outside the region are EDUCE_STALE. */
MUST_USE educe_status region_get(educe_job *job, const region *from, uint64_t offset, uint64_t size,
                                 void *slot);

/* A part of a region, not yet checked. */
MUST_USE educe_status region_slice(educe_job *job, const region *from, uint64_t offset,
                                   uint64_t size, region *part);

/* For a reader that finds checked bytes inconsistent. */
educe_status region_fail(educe_job *job, const region *damaged);

#endif
