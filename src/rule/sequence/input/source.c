#include "rule/sequence/input/source.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum {
    PULL_BYTES = 64 << 10,
    PIPE_BYTES = 1 << 20
};

/* In seconds. A match is due within 0.1 of its line. */
static const double PEEK_TIME = 0.025, FOLLOW_INTERVAL = 0.015, LONGEST_WAIT = 0.1;

void seq_source_from_memory(const void *bytes, size_t size, const char *name, seq_source *source) {
    *source = (seq_source){.kind = SEQ_SOURCE_MEMORY,
                           .name = name,
                           .memory = bytes,
                           .fd = -1,
                           .stamp.size = size,
                           .decoding = PTHREAD_MUTEX_INITIALIZER,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
}

static bool promises_compression(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && (strcasecmp(ending, ".gz") == 0 || strcasecmp(ending, ".bgz") == 0 ||
                      strcasecmp(ending, ".zst") == 0);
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
    source->compressed = compressed;
    source->kind = compressed ? SEQ_SOURCE_ARCHIVE : SEQ_SOURCE_FILE;
    if (!compressed && promises_compression(path))
        return job_fail_at(job, EDUCE_BAD_INPUT, name, 0, 0,
                           "not a gzip or zstd archive: it is truncated, corrupt or misnamed");
    return EDUCE_OK;
}

void seq_source_share(const seq_source *source, seq_source *other) {
    seq_source_from_memory(source->memory, 0, source->name, other);
    other->kind = source->compressed ? SEQ_SOURCE_ARCHIVE
                  : source->fd >= 0  ? SEQ_SOURCE_FILE
                                     : SEQ_SOURCE_MEMORY;
    other->fd = source->fd;
    other->standard_input = source->standard_input;
    other->compressed = source->compressed;
    other->stamp = source->stamp;
    other->shared = true;
}

educe_status seq_source_follow(educe_job *job, seq_source *source) {
    if (source->kind == SEQ_SOURCE_PIPE)
        return EDUCE_OK;
    if (source->kind != SEQ_SOURCE_FILE)
        return job_fail(job, EDUCE_BAD_INPUT, "--follow needs a file that is not compressed");
    TRY(ALLOCATE(job, source->follower, 1));
    *source->follower = (seq_follower){.path = source->name, .fd = source->fd};
    source->fd = -1;
    source->kind = SEQ_SOURCE_PIPE;
    source->stamp = (seq_stamp){0};
    return EDUCE_OK;
}

static void end_decoding(seq_source *source) {
    seq_stream_free(TAKE(source->stream));
    seq_xes_free(TAKE(source->xes));
}

static void reset_stream(seq_source *source) {
    end_decoding(source);
    seq_backlog_release(&source->backlog);
    if (source->resumed)
        seq_backlog_skip(&source->backlog, source->frames.size);
    source->ended = false;
    source->consumed = 0;
    source->failure.status = EDUCE_OK;
}

educe_status seq_source_read_as_xes(educe_job *job, seq_source *source) {
    if (source->is_xes)
        return EDUCE_OK;
    if (source->kind == SEQ_SOURCE_PIPE && source->backlog.size)
        return job_fail(job, EDUCE_BAD_INPUT, "to read XES from a pipe, give --data-format xes");
    reset_stream(source);
    source->is_xes = true;
    source->kind = source->kind == SEQ_SOURCE_PIPE ? SEQ_SOURCE_PIPE : SEQ_SOURCE_ARCHIVE;
    return EDUCE_OK;
}

void seq_source_rest(seq_source *source) {
    if (source->kind == SEQ_SOURCE_ARCHIVE)
        reset_stream(source);
}

educe_status seq_source_attach(educe_job *job, seq_source *source, const region *copy,
                               uint64_t size, uint64_t raw_size) {
    TRY(seq_frames_attach(job, &source->frames, copy, size));
    source->resumed = raw_size < source->stamp.size ? raw_size : 0;
    reset_stream(source);
    return EDUCE_OK;
}

void seq_source_detach(seq_source *source) {
    bool was_resumed = source->resumed;
    seq_frames_release(&source->frames);
    source->resumed = 0;
    if (was_resumed)
        reset_stream(source);
}

void seq_source_release(seq_source *source) {
    reset_stream(source);
    seq_frames_release(&source->frames);
    seq_follower_free(TAKE(source->follower));
    if (!source->shared)
        file_close(&source->fd);
}

/* How much of the content is read from the stored copy. */
static uint64_t stored_size(const seq_source *source) {
    return source->frames.attached ? source->frames.size : 0;
}

static bool is_all_stored(const seq_source *source) {
    return source->frames.attached && !source->resumed;
}

static bool has_dropped(const seq_source *source) {
    return !is_all_stored(source) && source->backlog.forgotten > stored_size(source);
}

bool seq_source_is_kept(seq_source *source) {
    pthread_mutex_lock(&source->lock);
    bool kept = is_all_stored(source) || (source->ended && !has_dropped(source));
    pthread_mutex_unlock(&source->lock);
    return kept;
}

educe_status seq_source_restart(educe_job *job, seq_source *source) {
    if (has_dropped(source) || source->failure.status != EDUCE_OK)
        seq_source_rest(source);
    if (has_dropped(source))
        return job_fail_at(job, EDUCE_BAD_INPUT, source->name, 0, 0,
                           "a pipe can be read only once; save it to a file");
    return EDUCE_OK;
}

educe_status seq_source_wait(educe_job *job, const seq_source *source, double seconds) {
    double limit = source->follower ? FOLLOW_INTERVAL : LONGEST_WAIT;
    poll(&(struct pollfd){.fd = source->fd, .events = POLLIN}, 1,
         (int)(MIN(seconds, limit) * 1000) + 1);
    return job_progress(job, "waiting for input", 0, 0);
}

static educe_status run_decoders(educe_job *job, seq_source *source, uint8_t *bytes, size_t size,
                                 size_t *got, bool *ended) {
    seq_raw_input raw = {
        source->name,    source->fd,
        source->memory,  source->follower,
        source->resumed, source->kind == SEQ_SOURCE_PIPE ? UINT64_MAX : source->stamp.size};
    if (!source->stream)
        TRY(seq_stream_new(job, &raw, &source->stream));
    if (!source->is_xes)
        return seq_stream_read(job, source->stream, bytes, size, got, ended);
    if (!source->xes)
        TRY(seq_xes_new(job, source->name, &source->xes));
    return seq_xes_read(job, source->xes, source->stream, bytes, size, got, ended);
}

static educe_status note_decoded(educe_job *job, seq_source *source, bool keep,
                                 const uint8_t *bytes, size_t size, bool ended) {
    if (!keep)
        seq_backlog_skip(&source->backlog, size);
    else if (size)
        TRY(seq_backlog_append(job, &source->backlog, bytes, size));
    source->consumed = seq_stream_consumed(source->stream, &source->fingerprint);
    source->ended = ended;
    if (ended && source->kind == SEQ_SOURCE_PIPE)
        source->stamp.size = source->consumed;
    if (ended)
        end_decoding(source);
    return EDUCE_OK;
}

/* What follows the backlog, as far as it is there. The caller holds `decoding`. */
static educe_status decode(educe_job *job, seq_source *source, bool keep, uint8_t *bytes,
                           size_t size, size_t *got) {
    *got = 0;
    if (source->failure.status != EDUCE_OK) {
        job->error = source->failure;
        return job->error.status;
    }
    if (source->ended)
        return EDUCE_OK;
    bool ended;
    educe_status status = run_decoders(job, source, bytes, size, got, &ended);
    pthread_mutex_lock(&source->lock);
    if (status == EDUCE_OK)
        status = note_decoded(job, source, keep, bytes, *got, ended);
    pthread_mutex_unlock(&source->lock);
    if (status != EDUCE_OK)
        source->failure = job->error;
    return status;
}

/* Fills the backlog up to `end`, but waits for a pipe only up to `needed`, or while it has just
 * begun. The caller holds `decoding`. */
static educe_status pull(educe_job *job, seq_source *source, uint64_t needed, uint64_t end) {
    AUTO_FREE uint8_t *bytes = NULL;
    while (source->backlog.size < end && !source->ended) {
        size_t got;
        if (!bytes)
            TRY(memory_allocate_aligned(job, &bytes, PULL_BYTES));
        TRY(decode(job, source, true, bytes, PULL_BYTES, &got));
        if (got && !source->peek_deadline)
            source->peek_deadline = clock_seconds() + PEEK_TIME;
        if (got || source->ended)
            continue;
        double patience =
            source->backlog.size < needed ? LONGEST_WAIT : source->peek_deadline - clock_seconds();
        if (patience <= 0)
            break;
        TRY(seq_source_wait(job, source, patience));
    }
    return EDUCE_OK;
}

static size_t available(uint64_t total, uint64_t offset, size_t size) {
    return offset < total ? MIN(size, total - offset) : 0;
}

/* Copies what is decoded and not dropped. `ended` tells if the content ends there. */
static educe_status copy_decoded(educe_job *job, seq_source *source, uint64_t offset,
                                 uint8_t *bytes, size_t size, size_t *got, bool *ended) {
    pthread_mutex_lock(&source->lock);
    size_t stored = available(stored_size(source), offset, size), recent = 0;
    educe_status status = seq_frames_read(job, &source->frames, offset, bytes, stored);
    if (!is_all_stored(source) && offset + stored >= source->backlog.forgotten)
        recent = available(source->backlog.size, offset + stored, size - stored);
    if (recent && status == EDUCE_OK)
        status = seq_backlog_read(job, &source->backlog, offset + stored, bytes + stored, recent);
    *got = stored + recent;
    *ended = *got < size &&
             (is_all_stored(source) || (source->ended && offset + *got >= source->backlog.size));
    pthread_mutex_unlock(&source->lock);
    return status;
}

/* The caller holds `decoding`. */
static educe_status decode_and_copy(educe_job *job, seq_source *source, uint64_t offset,
                                    size_t at_least, uint8_t *bytes, size_t size, size_t *got,
                                    bool *ended) {
    pthread_mutex_lock(&source->lock);
    bool dropped = has_dropped(source) && offset < source->backlog.forgotten;
    bool gives_up = dropped && !at_least && source->kind == SEQ_SOURCE_PIPE;
    educe_status status = dropped && !gives_up ? seq_source_restart(job, source) : EDUCE_OK;
    pthread_mutex_unlock(&source->lock);
    TRY(status);
    TRY(pull(job, source, offset + at_least, gives_up ? 0 : offset + size));
    return copy_decoded(job, source, offset, bytes, size, got, ended);
}

static educe_status read_content(educe_job *job, seq_source *source, uint64_t offset,
                                 size_t at_least, uint8_t *bytes, size_t size, size_t *got,
                                 bool *ended) {
    if (!seq_source_is_stream(source)) {
        *got = available(source->stamp.size, offset, size);
        *ended = *got < size;
        if (source->kind == SEQ_SOURCE_FILE)
            return file_read_at(job, source->fd, source->name, offset, bytes, *got);
        if (*got && source->whole)
            return seq_source_read(job, source->whole, offset, bytes, *got, got);
        if (*got)
            memcpy(bytes, source->memory + offset, *got);
        return EDUCE_OK;
    }
    TRY(copy_decoded(job, source, offset, bytes, size, got, ended));
    if (*got == size || *ended)
        return EDUCE_OK;
    pthread_mutex_lock(&source->decoding);
    educe_status status = decode_and_copy(job, source, offset, at_least, bytes, size, got, ended);
    pthread_mutex_unlock(&source->decoding);
    return status;
}

educe_status seq_source_read(educe_job *job, seq_source *source, uint64_t offset, uint8_t *bytes,
                             size_t size, size_t *got) {
    return read_content(job, source, offset, size, bytes, size, got, &(bool){false});
}

educe_status seq_source_peek(educe_job *job, seq_source *source, size_t at_least, uint8_t *bytes,
                             size_t size, size_t *got, bool *whole) {
    return read_content(job, source, 0, at_least, bytes, size, got, whole);
}

/* Decodes straight into the caller's memory. The caller holds `decoding`. */
static educe_status take(educe_job *job, seq_source *source, uint64_t offset, bool keep,
                         uint8_t *bytes, size_t size, size_t *got, bool *ended) {
    if (!is_all_stored(source))
        TRY(pull(job, source, offset, offset));
    TRY(copy_decoded(job, source, offset, bytes, size, got, ended));
    if (*got == size || *ended)
        return EDUCE_OK;
    size_t more;
    TRY(decode(job, source, keep, bytes + *got, size - *got, &more));
    *got += more;
    *ended = source->ended && *got < size;
    return EDUCE_OK;
}

educe_status seq_source_take(educe_job *job, seq_source *source, uint64_t offset, bool keep,
                             uint8_t *bytes, size_t size, size_t *got, bool *ended) {
    pthread_mutex_lock(&source->decoding);
    educe_status status = take(job, source, offset, keep, bytes, size, got, ended);
    pthread_mutex_unlock(&source->decoding);
    return status;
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
    if (!seq_source_is_stream(source) || is_all_stored(source))
        return EDUCE_OK;
    TRY(seq_source_restart(job, source));
    while (!source->ended) {
        uint64_t end = source->backlog.size + PIPE_BYTES;
        TRY(pull(job, source, end, end));
        TRY(job_progress(job, "reading", source->consumed, source->stamp.size));
    }
    *size = source->backlog.size;
    return EDUCE_OK;
}
