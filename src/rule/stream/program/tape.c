#include "rule/stream/program/tape.h"

#include <sys/mman.h>

enum {
    LINE_WORDS = 8,
    SHORT_WORDS = 512,
    MOST_ALIGNED_WORDS = 32 << 10, /* beyond, growing without a copy matters more */
    MEMORY_WORDS = 4 << 20,
    LEAST_SHARE_WORDS = 64 << 10
};

size_t tape_share(size_t tapes) {
    return MAX(MEMORY_WORDS / tapes, (size_t)LEAST_SHARE_WORDS);
}

static educe_status grow_aligned(educe_job *job, tape *queue, size_t capacity) {
    uint64_t *words;
    TRY(memory_allocate_aligned(job, &words, capacity * sizeof *words));
    if (queue->words)
        memcpy(words, queue->words, (size_t)(queue->end - queue->begin) * sizeof *words);
    free(queue->words);
    queue->words = words;
    return EDUCE_OK;
}

static educe_status grow_in_file(educe_job *job, tape *queue, size_t capacity) {
    uint64_t *in_memory = queue->file.mapping ? NULL : queue->words;
    if (in_memory)
        TRY(spill_write(job, &queue->file, 0, in_memory,
                        (size_t)(queue->end - queue->begin) * sizeof *queue->words));
    TRY(spill_map(job, &queue->file, capacity * sizeof *queue->words));
    free(in_memory);
    queue->words = queue->file.mapping;
    return EDUCE_OK;
}

educe_status tape_reserve(educe_job *job, tape *queue, size_t words) {
    size_t wanted = (size_t)(queue->end - queue->begin) + words + 1;
    if (wanted <= queue->capacity)
        return EDUCE_OK;
    size_t capacity = MAX(wanted + wanted / 8, 2 * queue->capacity);
    bool spills = !queue->file.mapping && queue->memory_words && capacity > queue->memory_words;
    if (spills || queue->file.mapping)
        TRY(grow_in_file(job, queue, capacity));
    else if (queue->end > queue->begin + MOST_ALIGNED_WORDS)
        TRY(RESIZE(job, queue->words, capacity));
    else
        TRY(grow_aligned(job, queue, capacity));
    queue->capacity = capacity;
    return EDUCE_OK;
}

educe_status tape_append(educe_job *job, tape *queue, const uint64_t *words, size_t count) {
    TRY(tape_reserve(job, queue, count));
    if (words)
        memcpy(tape_at(queue, queue->end), words, count * sizeof *words);
    else
        memset(tape_at(queue, queue->end), 0, count * sizeof *words);
    queue->end += (int64_t)count;
    return EDUCE_OK;
}

/* Moves no more than it drops or than memory would hold, and leaves the end on a cache line. */
void tape_drop(tape *queue, int64_t word) {
    int64_t kept = (queue->end - MIN(word, queue->end) + LINE_WORDS - 1) / LINE_WORDS * LINE_WORDS;
    if (2 * kept > queue->end - queue->begin || !queue->words ||
        (queue->file.mapping && (size_t)kept > queue->memory_words))
        return;
    memmove(queue->words, tape_at(queue, queue->end - kept), (size_t)kept * sizeof *queue->words);
    queue->begin = queue->end - kept;
}

educe_status tape_rehouse(educe_job *job, tape *queue, tape *vacant, tape *vacated) {
    if (queue->end - queue->begin > SHORT_WORDS || queue->capacity > MOST_ALIGNED_WORDS)
        return EDUCE_OK;
    vacant->begin = vacant->end = queue->begin;
    vacant->memory_words = queue->memory_words;
    TRY(tape_append(job, vacant, queue->words, (size_t)(queue->end - queue->begin)));
    tape_release(vacated);
    *vacated = *queue;
    *queue = *vacant;
    *vacant = (tape){0};
    return EDUCE_OK;
}

void tape_rest(const tape *queue) {
    if (queue->file.mapping)
        madvise(queue->words, queue->capacity * sizeof *queue->words, MADV_DONTNEED);
}

void tape_release(tape *queue) {
    if (!queue->file.mapping)
        free(queue->words);
    spill_release(&queue->file);
    *queue = (tape){0};
}
