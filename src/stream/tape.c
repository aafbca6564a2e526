#include "stream/tape.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LINE_WORDS = 8,
    SHORT_WORDS = 512,
    MOST_ALIGNED_WORDS = 32 << 10, /* beyond, growing without a copy matters more */
    MEMORY_WORDS = 4 << 20,
    LEAST_SHARE_WORDS = 64 << 10
};
static const char NAME[] = "a temporary file";

size_t tape_share(size_t tapes) {
    return MAX(MEMORY_WORDS / tapes, (size_t)LEAST_SHARE_WORDS);
}

static void release_words(const tape *queue) {
    if (queue->spilled)
        munmap(queue->words, queue->capacity * sizeof *queue->words);
    else
        free(queue->words);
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

/* The space is claimed first, so that a full disk is an error here and not a signal later. */
static educe_status grow_in_file(educe_job *job, tape *queue, size_t capacity) {
    AUTO(file_close) int opened = -1;
    if (!queue->spilled) {
        TRY(file_open_temporary(job, &opened));
        queue->fd = opened;
        TRY(file_write_all(job, opened, NAME, queue->words,
                           (size_t)(queue->end - queue->begin) * sizeof *queue->words));
    }
    size_t bytes = capacity * sizeof *queue->words;
    errno = posix_fallocate(queue->fd, 0, (off_t)bytes);
    if (errno)
        return job_fail_errno(job, "write", NAME);
    uint64_t *words = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, queue->fd, 0);
    if (words == MAP_FAILED)
        return job_fail_errno(job, "map", NAME);
    release_words(queue);
    queue->words = words;
    queue->spilled = true;
    opened = -1;
    return EDUCE_OK;
}

educe_status tape_reserve(educe_job *job, tape *queue, size_t words) {
    size_t wanted = (size_t)(queue->end - queue->begin) + words + 1;
    if (wanted <= queue->capacity)
        return EDUCE_OK;
    size_t capacity = MAX(wanted + wanted / 8, 2 * queue->capacity);
    bool spills = !queue->spilled && queue->memory_words && capacity > queue->memory_words;
    if (spills || queue->spilled)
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
        (queue->spilled && (size_t)kept > queue->memory_words))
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
    if (queue->spilled)
        madvise(queue->words, queue->capacity * sizeof *queue->words, MADV_DONTNEED);
}

void tape_release(tape *queue) {
    release_words(queue);
    if (queue->spilled)
        close(queue->fd);
    *queue = (tape){0};
}
