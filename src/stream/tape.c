#include "stream/tape.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LINE_WORDS = 8,
    MEMORY_WORDS = 4 << 20,
    LEAST_SHARE_WORDS = 64 << 10
};
static const char NAME[] = "a temporary file";

size_t tape_share(size_t tapes) {
    return MAX(MEMORY_WORDS / tapes, (size_t)LEAST_SHARE_WORDS);
}

static void release_words(const tape *queue, bool mapped) {
    if (mapped)
        munmap(queue->words, queue->capacity * sizeof *queue->words);
    else
        free(queue->words);
}

/* The space is claimed first, so that a full disk is an error here and not a signal later. */
static educe_status map_file(educe_job *job, int fd, size_t bytes, uint64_t **words) {
    errno = posix_fallocate(fd, 0, (off_t)bytes);
    if (errno)
        return job_fail_errno(job, "write", NAME);
    *words = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return *words == MAP_FAILED ? job_fail_errno(job, "map", NAME) : EDUCE_OK;
}

educe_status tape_reserve(educe_job *job, tape *queue, size_t words) {
    size_t used = (size_t)(queue->end - queue->begin), wanted = used + words + 1;
    if (wanted <= queue->capacity)
        return EDUCE_OK;
    size_t capacity = MAX(wanted + wanted / 8, 2 * queue->capacity);
    bool spills = !queue->spilled && queue->memory_words && capacity > queue->memory_words;
    AUTO(file_close) int new_fd = -1;
    uint64_t *moved;
    if (spills)
        TRY(file_open_temporary(job, &new_fd));
    if (spills || queue->spilled)
        TRY(map_file(job, spills ? new_fd : queue->fd, capacity * sizeof *moved, &moved));
    else
        TRY(memory_allocate_aligned(job, &moved, capacity * sizeof *moved));
    if (used && !queue->spilled)
        memcpy(moved, queue->words, used * sizeof *moved);
    release_words(queue, queue->spilled);
    queue->words = moved;
    queue->capacity = capacity;
    if (spills) {
        queue->spilled = true;
        queue->fd = new_fd;
        new_fd = -1;
    }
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

/* Moves no more than it drops, and leaves the end on a cache line. */
void tape_drop(tape *queue, int64_t word) {
    int64_t kept = (queue->end - MIN(word, queue->end) + LINE_WORDS - 1) / LINE_WORDS * LINE_WORDS;
    if (2 * kept > queue->end - queue->begin || !queue->words)
        return;
    memmove(queue->words, tape_at(queue, queue->end - kept), (size_t)kept * sizeof *queue->words);
    queue->begin = queue->end - kept;
}

void tape_release(tape *queue) {
    release_words(queue, queue->spilled);
    if (queue->spilled)
        close(queue->fd);
    *queue = (tape){0};
}
