#include "sequence/input/source.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    PULL_BYTES = 64 << 10,
    PIPE_BYTES = 1 << 20
};

void seq_source_from_memory(const void *bytes, size_t size, const char *name, seq_source *source) {
    *source = (seq_source){.kind = SEQ_SOURCE_MEMORY,
                           .name = name,
                           .memory = bytes,
                           .fd = -1,
                           .stamp.size = size,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
}

static bool promises_compression(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && (strcasecmp(ending, ".gz") == 0 || strcasecmp(ending, ".zst") == 0);
}

educe_status seq_source_open(educe_job *job, const char *path, const char *name,
                             seq_source *source) {
    seq_source_from_memory(NULL, 0, name, source);
    source->standard_input = strcmp(path, "-") == 0;
    source->fd = source->standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (source->fd < 0 || fstat(source->fd, &status) != 0)
        return job_fail_errno(job, "open", name);
    if (S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return job_fail_errno(job, "read", name);
    }
    uint8_t first[4];
    ssize_t got = S_ISREG(status.st_mode) ? pread(source->fd, first, sizeof first, 0) : -1;
    /* Files in /proc have content but no size, and standard input may have been read in part. */
    if (got < 0 || got > status.st_size || lseek(source->fd, 0, SEEK_CUR) != 0) {
        source->kind = SEQ_SOURCE_PIPE;
        (void)fcntl(source->fd, F_SETPIPE_SZ, PIPE_BYTES);
        return EDUCE_OK;
    }
    source->stamp = seq_stamp_of(&status);
    bool compressed = seq_compression_of(first, (size_t)got) != SEQ_UNCOMPRESSED;
    source->kind = compressed ? SEQ_SOURCE_ARCHIVE : SEQ_SOURCE_FILE;
    if (!compressed && promises_compression(path))
        return job_fail_at(job, EDUCE_BAD_INPUT, name, 0, 0,
                           "not a gzip or zstd archive: it is truncated, corrupt or misnamed");
    return EDUCE_OK;
}

static void reset_stream(seq_source *source) {
    seq_stream_free(TAKE(source->stream));
    seq_backlog_release(&source->backlog);
    source->ended = false;
    source->consumed = 0;
    source->failure.status = EDUCE_OK;
}

void seq_source_rest(seq_source *source) {
    if (source->kind == SEQ_SOURCE_ARCHIVE)
        reset_stream(source);
}

void seq_source_release(seq_source *source) {
    reset_stream(source);
    seq_frames_release(&source->frames);
    file_close(&source->fd);
}

educe_status seq_source_restart(educe_job *job, seq_source *source) {
    bool spoiled = source->backlog.forgotten || source->failure.status != EDUCE_OK;
    if (spoiled)
        seq_source_rest(source);
    if (source->backlog.forgotten && !source->frames.attached)
        return job_fail_at(job, EDUCE_BAD_INPUT, source->name, 0, 0,
                           "a pipe can be read only once; save it to a file");
    return EDUCE_OK;
}

static educe_status pull_once(educe_job *job, seq_source *source) {
    if (!source->stream)
        TRY(seq_stream_new(job, source->fd, source->name,
                           source->kind == SEQ_SOURCE_PIPE ? UINT64_MAX : source->stamp.size,
                           &source->stream));
    uint8_t *room;
    size_t got;
    TRY(seq_backlog_reserve(job, &source->backlog, PULL_BYTES, &room));
    TRY(seq_stream_read(job, source->stream, room, PULL_BYTES, &got));
    seq_backlog_grow(&source->backlog, got);
    source->consumed = seq_stream_consumed(source->stream, &source->fingerprint);
    source->ended = got < PULL_BYTES;
    if (source->ended) {
        seq_stream_free(TAKE(source->stream));
        source->stamp.size = source->consumed;
    }
    return EDUCE_OK;
}

static educe_status pull(educe_job *job, seq_source *source, uint64_t end) {
    while (source->backlog.size < end && !source->ended) {
        if (source->failure.status != EDUCE_OK) {
            job->error = source->failure;
            return job->error.status;
        }
        if (pull_once(job, source) != EDUCE_OK)
            source->failure = job->error;
    }
    return EDUCE_OK;
}

static size_t available(uint64_t total, uint64_t offset, size_t size) {
    return offset < total ? MIN(size, total - offset) : 0;
}

static educe_status read_stream(educe_job *job, seq_source *source, uint64_t offset, uint8_t *bytes,
                                size_t size, size_t *got) {
    if (source->frames.attached) {
        *got = available(source->frames.size, offset, size);
        return seq_frames_read(job, &source->frames, offset, bytes, *got);
    }
    if (offset < source->backlog.forgotten)
        TRY(seq_source_restart(job, source));
    TRY(pull(job, source, offset + size));
    *got = available(source->backlog.size, offset, size);
    return seq_backlog_read(job, &source->backlog, offset, bytes, *got);
}

educe_status seq_source_read(educe_job *job, seq_source *source, uint64_t offset, uint8_t *bytes,
                             size_t size, size_t *got) {
    if (seq_source_is_stream(source)) {
        pthread_mutex_lock(&source->lock);
        educe_status status = read_stream(job, source, offset, bytes, size, got);
        pthread_mutex_unlock(&source->lock);
        return status;
    }
    *got = available(source->stamp.size, offset, size);
    if (source->kind == SEQ_SOURCE_FILE)
        return file_read_at(job, source->fd, source->name, offset, bytes, *got);
    if (*got)
        memcpy(bytes, source->memory + offset, *got);
    return EDUCE_OK;
}

uint64_t seq_source_progress(seq_source *source, uint64_t offset) {
    if (!seq_source_is_stream(source))
        return offset;
    pthread_mutex_lock(&source->lock);
    double ratio = (double)source->consumed / (double)MAX(source->backlog.size, 1);
    pthread_mutex_unlock(&source->lock);
    return (uint64_t)((double)offset * ratio);
}

void seq_source_forget(seq_source *source, uint64_t before) {
    if (!seq_source_is_stream(source))
        return;
    pthread_mutex_lock(&source->lock);
    seq_backlog_forget(&source->backlog, before);
    pthread_mutex_unlock(&source->lock);
}

educe_status seq_source_settle(educe_job *job, seq_source *source) {
    return seq_backlog_settle(job, &source->backlog);
}

educe_status seq_source_keep_all(educe_job *job, seq_source *source, uint64_t *size) {
    *size = source->frames.attached ? source->frames.size : source->stamp.size;
    if (!seq_source_is_stream(source) || source->frames.attached)
        return EDUCE_OK;
    TRY(seq_source_restart(job, source));
    while (!source->ended) {
        TRY(pull(job, source, source->backlog.size + PIPE_BYTES));
        TRY(job_progress(job, "reading", source->consumed, source->stamp.size));
    }
    *size = source->backlog.size;
    return EDUCE_OK;
}
