#include "rule/sequence/input/backlog.h"

enum {
    MEMORY_BYTES = 8 << 20,
    LITTLE_BYTES = 256 << 10
};

static uint64_t recent_start(const seq_backlog *log) {
    return log->size - log->recent.count;
}

static educe_status spill(educe_job *job, seq_backlog *log) {
    if (!log->file.in_use)
        log->file_origin = recent_start(log);
    TRY(spill_write(job, &log->file, recent_start(log) - log->file_origin, log->recent.items,
                    log->recent.count));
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
        TRY(spill_read(job, &log->file, offset - log->file_origin, bytes, older));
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
        spill_forget(&log->file, before - log->file_origin);
        return;
    }
    spill_release(&log->file);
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
    spill_release(&log->file);
    free(log->recent.items);
    *log = (seq_backlog){0};
}
