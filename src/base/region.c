#include "base/region.h"

#include "base/hash.h"

#include <string.h>

uint32_t region_page_sum(uint64_t page, const void *bytes, size_t size) {
    return (uint32_t)(hash_bytes(bytes, size) ^ hash_u64(page));
}

educe_status region_fail(educe_job *job, const region *damaged) {
    return job_fail_at(job, EDUCE_STALE, damaged->pages ? damaged->pages->name : NULL, 0, 0,
                       "the index is damaged; build it again");
}

educe_status region_slice(educe_job *job, const region *from, uint64_t offset, uint64_t size,
                          region *part) {
    if (offset > from->size || size > from->size - offset)
        return region_fail(job, from);
    *part = (region){offset ? from->bytes + offset : from->bytes, size, from->pages};
    return EDUCE_OK;
}

static bool page_is_intact(const region_pages *pages, uint64_t page) {
    if (atomic_load_explicit(&pages->checked[page], memory_order_relaxed))
        return true;
    uint64_t start = page * REGION_PAGE;
    size_t size = MIN(pages->size - start, REGION_PAGE);
    if (region_page_sum(page, pages->bytes + start, size) != pages->sums[page])
        return false;
    atomic_store_explicit(&pages->checked[page], 1, memory_order_relaxed);
    return true;
}

educe_status region_get(educe_job *job, const region *from, uint64_t offset, uint64_t size,
                        void *slot) {
    region part = {0};
    TRY(region_slice(job, from, offset, size, &part));
    if (part.pages && size) {
        uint64_t start = (uint64_t)(part.bytes - part.pages->bytes);
        for (uint64_t page = start / REGION_PAGE; page * REGION_PAGE < start + size; page++)
            if (!page_is_intact(part.pages, page))
                return region_fail(job, from);
    }
    memcpy(slot, &part.bytes, sizeof part.bytes);
    return EDUCE_OK;
}
