#include "sequence/input/stream.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    INPUT_BYTES = 4 * SEQ_HASH_PAGE,
    GZIP_WINDOW = 15 + 16
};

struct seq_stream {
    int fd;
    const char *name;
    uint64_t limit, consumed;
    seq_fingerprint fingerprint;
    bool started, input_ended;
    seq_compression compression;
    bool inside_member; /* so the input must not end here */
    z_stream gzip;
    ZSTD_DCtx *zstd;
    size_t next, filled;
    uint8_t input[INPUT_BYTES];
};

typedef struct {
    uint8_t *bytes;
    size_t size, filled;
} output;

seq_compression seq_compression_of(const uint8_t *bytes, size_t size) {
    if (size >= 3 && memcmp(bytes, "\x1f\x8b\x08", 3) == 0)
        return SEQ_GZIP;
    if (size < 4)
        return SEQ_UNCOMPRESSED;
    bool skippable_frame = bytes[0] >> 4 == 5 && memcmp(bytes + 1, "\x2a\x4d\x18", 3) == 0;
    return skippable_frame || memcmp(bytes, "\x28\xb5\x2f\xfd", 4) == 0 ? SEQ_ZSTD
                                                                        : SEQ_UNCOMPRESSED;
}

educe_status seq_stream_new(educe_job *job, int fd, const char *name, uint64_t limit,
                            seq_stream **out) {
    TRY(ALLOCATE(job, *out, 1));
    (*out)->fd = fd;
    (*out)->name = name;
    (*out)->limit = limit;
    return EDUCE_OK;
}

void seq_stream_free(seq_stream *stream) {
    if (!stream)
        return;
    if (stream->compression == SEQ_GZIP)
        inflateEnd(&stream->gzip);
    ZSTD_freeDCtx(stream->zstd);
    free(stream);
}

uint64_t seq_stream_consumed(const seq_stream *stream, seq_fingerprint *sum) {
    *sum = stream->fingerprint;
    return stream->consumed;
}

static educe_status read_pipe(educe_job *job, seq_stream *stream) {
    while (stream->filled < INPUT_BYTES) {
        TRY(job_check(job));
        ssize_t got =
            read(stream->fd, stream->input + stream->filled, INPUT_BYTES - stream->filled);
        if (got == 0)
            break;
        if (got > 0)
            stream->filled += (size_t)got;
        else if (errno != EINTR)
            return job_fail_errno(job, "read", stream->name);
    }
    return EDUCE_OK;
}

static educe_status refill(educe_job *job, seq_stream *stream) {
    stream->next = stream->filled = 0;
    if (stream->limit == UINT64_MAX) {
        TRY(read_pipe(job, stream));
    } else {
        stream->filled = MIN(INPUT_BYTES, stream->limit - stream->consumed);
        TRY(file_read_at(job, stream->fd, stream->name, stream->consumed, stream->input,
                         stream->filled));
    }
    seq_fingerprint_add(&stream->fingerprint, SEQ_HASH_PAGE, stream->consumed, stream->input,
                        stream->filled);
    stream->consumed += stream->filled;
    stream->input_ended = stream->filled < INPUT_BYTES;
    return job_check(job);
}

static educe_status start(educe_job *job, seq_stream *stream) {
    TRY(refill(job, stream));
    stream->started = true;
    stream->compression = seq_compression_of(stream->input, stream->filled);
    if (stream->compression == SEQ_GZIP && inflateInit2(&stream->gzip, GZIP_WINDOW) != Z_OK)
        return job_no_memory(job);
    if (stream->compression == SEQ_ZSTD) {
        stream->zstd = ZSTD_createDCtx();
        if (!stream->zstd)
            return job_no_memory(job);
    }
    return EDUCE_OK;
}

static educe_status fail_archive(educe_job *job, const seq_stream *stream, const char *fault,
                                 const char *detail) {
    return job_fail_at(job, EDUCE_BAD_INPUT, stream->name, 0, 0, "the %s archive is %s: %s",
                       stream->compression == SEQ_GZIP ? "gzip" : "zstd", fault, detail);
}

static educe_status step_gzip(educe_job *job, seq_stream *stream, output *out) {
    z_stream *gzip = &stream->gzip;
    if (!stream->inside_member) {
        /* Tape and block devices pad an archive with zeros. */
        while (stream->next < stream->filled && stream->input[stream->next] == 0)
            stream->next++;
        if (stream->next == stream->filled)
            return EDUCE_OK;
        inflateReset(gzip);
    }
    gzip->next_in = stream->input + stream->next;
    gzip->avail_in = (uInt)(stream->filled - stream->next);
    gzip->next_out = out->bytes + out->filled;
    gzip->avail_out = (uInt)(out->size - out->filled);
    int result = inflate(gzip, Z_NO_FLUSH);
    stream->next = stream->filled - gzip->avail_in;
    out->filled = out->size - gzip->avail_out;
    stream->inside_member = result != Z_STREAM_END;
    if (result == Z_MEM_ERROR)
        return job_no_memory(job);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        return fail_archive(job, stream, "corrupt", gzip->msg ? gzip->msg : zError(result));
    return EDUCE_OK;
}

static educe_status step_zstd(educe_job *job, seq_stream *stream, output *out) {
    ZSTD_inBuffer from = {stream->input, stream->filled, stream->next};
    ZSTD_outBuffer to = {out->bytes, out->size, out->filled};
    size_t result = ZSTD_decompressStream(stream->zstd, &to, &from);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return job_no_memory(job);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        return job_fail_at(job, EDUCE_LIMIT, stream->name, 0, 0,
                           "the zstd archive's window is over the limit of 128 MiB; "
                           "pipe it through zstd -dc --long=31");
    if (ZSTD_isError(result))
        return fail_archive(job, stream, "corrupt", ZSTD_getErrorName(result));
    stream->next = from.pos;
    out->filled = to.pos;
    stream->inside_member = result != 0;
    return EDUCE_OK;
}

static educe_status step(educe_job *job, seq_stream *stream, output *out) {
    if (stream->compression == SEQ_GZIP)
        return step_gzip(job, stream, out);
    if (stream->compression == SEQ_ZSTD)
        return step_zstd(job, stream, out);
    size_t size = MIN(out->size - out->filled, stream->filled - stream->next);
    memcpy(out->bytes + out->filled, stream->input + stream->next, size);
    stream->next += size;
    out->filled += size;
    return EDUCE_OK;
}

educe_status seq_stream_read(educe_job *job, seq_stream *stream, uint8_t *bytes, size_t size,
                             size_t *got) {
    if (!stream->started)
        TRY(start(job, stream));
    output out = {bytes, size, 0};
    while (out.filled < size) {
        if (stream->next == stream->filled && !stream->input_ended)
            TRY(refill(job, stream));
        bool dry = stream->next == stream->filled;
        if (dry && !stream->inside_member)
            break;
        size_t before = out.filled;
        TRY(step(job, stream, &out));
        if (dry && stream->inside_member && out.filled == before)
            return fail_archive(job, stream, "truncated", "it ends in the middle of its data");
    }
    *got = out.filled;
    return EDUCE_OK;
}
