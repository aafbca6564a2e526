#include "base/memory.h"

enum {
    CACHE_LINE = 64
};

static void *load(const void *slot) {
    void *memory;
    memcpy(&memory, slot, sizeof memory);
    return memory;
}

static educe_status store(educe_job *job, void *slot, void *memory) {
    if (!memory)
        return job_no_memory(job);
    memcpy(slot, &memory, sizeof memory);
    return EDUCE_OK;
}

educe_status memory_allocate(educe_job *job, void *slot, size_t count, size_t size) {
    return store(job, slot, calloc(MAX(count, 1), size));
}

educe_status memory_resize(educe_job *job, void *slot, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(MAX(count, 1), size, &bytes))
        return job_no_memory(job);
    return store(job, slot, realloc(load(slot), bytes));
}

educe_status memory_copy(educe_job *job, void *slot, const void *from, size_t size) {
    char *copy = malloc(size + 1);
    if (copy && size)
        memcpy(copy, from, size);
    if (copy)
        copy[size] = '\0';
    return store(job, slot, copy);
}

educe_status memory_allocate_aligned(educe_job *job, void *slot, size_t size) {
    return store(job, slot, aligned_alloc(CACHE_LINE, (size / CACHE_LINE + 1) * CACHE_LINE));
}

educe_status memory_grow(educe_job *job, void *slot, size_t *capacity, size_t wanted, size_t size) {
    size_t grown = MAX(wanted, MAX(*capacity * 2, 8));
    TRY(memory_resize(job, slot, grown, size));
    *capacity = grown;
    return EDUCE_OK;
}

void memory_release(void *slot) {
    free(load(slot));
}

void educe_free(void *memory) {
    free(memory);
}

int compare_u32(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

int compare_u64(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void vec_u64_sort_unique(vec_u64 *values) {
    VEC_SORT(*values, compare_u64);
    size_t kept = 0;
    for (size_t i = 0; i < values->count; i++)
        if (!kept || values->items[i] != values->items[kept - 1])
            values->items[kept++] = values->items[i];
    values->count = kept;
}
