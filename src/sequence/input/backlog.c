#include "sequence/input/backlog.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    MEMORY_BYTES = 8 << 20,
    LITTLE_BYTES = 256 << 10
};
static const char NAME[] = "a temporary file";

static uint64_t recent_start(const seq_backlog *log) {
    return log->size - log->recent.count;
}

static educe_status spill(educe_job *job, seq_backlog *log) {
    if (!log->spilled) {
        TRY(file_open_temporary(job, &log->fd));
        log->spilled = true;
        log->file_origin = recent_start(log);
    }
    if (lseek(log->fd, (off_t)(recent_start(log) - log->file_origin), SEEK_SET) < 0)
        return job_fail_errno(job, "write", NAME);
    TRY(file_write_all(job, log->fd, NAME, log->recent.items, log->recent.count));
    log->recent.count = 0;
    return EDUCE_OK;
}

educe_status seq_backlog_reserve(educe_job *job, seq_backlog *log, size_t size, uint8_t **room) {
    if (log->recent.count && log->recent.count + size > MEMORY_BYTES)
        TRY(spill(job, log));
    TRY(VEC_RESERVE(job, log->recent, log->recent.count + size));
    *room = log->recent.items + log->recent.count;
    return EDUCE_OK;
}

void seq_backlog_grow(seq_backlog *log, size_t size) {
    log->recent.count += size;
    log->size += size;
}

educe_status seq_backlog_append(educe_job *job, seq_backlog *log, const void *bytes, size_t size) {
    uint8_t *room;
    TRY(seq_backlog_reserve(job, log, size, &room));
    memcpy(room, bytes, size);
    seq_backlog_grow(log, size);
    return EDUCE_OK;
}

educe_status seq_backlog_read(educe_job *job, const seq_backlog *log, uint64_t offset, void *bytes,
                              size_t size) {
    uint64_t start = recent_start(log);
    size_t older = offset < start ? MIN(size, start - offset) : 0;
    if (older)
        TRY(file_read_at(job, log->fd, NAME, offset - log->file_origin, bytes, older));
    if (size > older)
        memcpy((char *)bytes + older, log->recent.items + (offset + older - start), size - older);
    return EDUCE_OK;
}

void seq_backlog_forget(seq_backlog *log, uint64_t before) {
    before = MIN(before, log->size);
    if (before <= log->forgotten)
        return;
    log->forgotten = before;
    uint64_t start = recent_start(log);
    if (before < start) {
        /* Only saves space, so a file system that cannot do it is no error. */
        (void)fallocate(log->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                        (off_t)(before - log->file_origin));
        return;
    }
    if (log->spilled)
        close(log->fd);
    log->spilled = false;
    size_t dead = before - start, live = log->recent.count - dead;
    if (dead && dead >= live) {
        memmove(log->recent.items, log->recent.items + dead, live);
        log->recent.count = live;
    }
}

void seq_backlog_skip(seq_backlog *log, uint64_t size) {
    seq_backlog_forget(log, log->size);
    log->forgotten = log->size += size;
}

educe_status seq_backlog_settle(educe_job *job, seq_backlog *log) {
    if (log->recent.count > LITTLE_BYTES)
        TRY(spill(job, log));
    if (!log->recent.count) {
        free(log->recent.items);
        log->recent = (vec_u8){0};
    }
    return EDUCE_OK;
}

void seq_backlog_release(seq_backlog *log) {
    if (log->spilled)
        close(log->fd);
    free(log->recent.items);
    *log = (seq_backlog){0};
}
