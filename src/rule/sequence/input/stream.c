#include "rule/sequence/input/stream.h"

#include "base/file.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <poll.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    INPUT_BYTES = 4 * SEQ_HASH_PAGE,
    MAGIC_BYTES = 4
};

struct seq_stream {
    seq_raw_input raw;
    uint64_t consumed;
    seq_fingerprint fingerprint;
    bool started, input_ended;
    seq_compression compression;
    bool inside_member; /* so the input must not end here */
    struct inflate_state *gzip;
    struct isal_gzip_header header;
    bool in_header;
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

educe_status seq_stream_new(educe_job *job, const seq_raw_input *input, seq_stream **out) {
    TRY(memory_allocate_aligned(job, out, sizeof **out));
    memset(*out, 0, offsetof(seq_stream, input));
    (*out)->raw = *input;
    (*out)->consumed = input->start;
    return EDUCE_OK;
}

void seq_stream_free(seq_stream *stream) {
    if (!stream)
        return;
    free(stream->gzip);
    ZSTD_freeDCtx(stream->zstd);
    free(stream);
}

uint64_t seq_stream_consumed(const seq_stream *stream, seq_fingerprint *sum) {
    *sum = stream->fingerprint;
    return stream->consumed;
}

static educe_status read_raw(educe_job *job, seq_stream *stream, uint8_t *bytes, size_t size,
                             size_t *got) {
    const seq_raw_input *raw = &stream->raw;
    *got = 0;
    if (raw->follower)
        return seq_follow(job, raw->follower, bytes, size, got);
    if (raw->end != UINT64_MAX) {
        *got = MIN(size, raw->end - stream->consumed);
        stream->input_ended = stream->consumed + *got == raw->end;
        if (!raw->memory)
            return *got ? file_read_at(job, raw->fd, raw->name, stream->consumed, bytes, *got)
                        : EDUCE_OK;
        memcpy(bytes, raw->memory + stream->consumed, *got);
        return EDUCE_OK;
    }
    if (poll(&(struct pollfd){.fd = raw->fd, .events = POLLIN}, 1, 0) <= 0)
        return EDUCE_OK;
    ssize_t count = read(raw->fd, bytes, size);
    if (count < 0)
        return errno == EINTR || errno == EAGAIN ? EDUCE_OK
                                                 : job_fail_errno(job, "read", raw->name);
    *got = (size_t)count;
    stream->input_ended = !count;
    return EDUCE_OK;
}

/* The buffer is used up to its end, so that whole pages are hashed. */
static educe_status refill(educe_job *job, seq_stream *stream) {
    if (stream->filled == INPUT_BYTES)
        stream->next = stream->filled = 0;
    size_t got;
    TRY(read_raw(job, stream, stream->input + stream->filled, INPUT_BYTES - stream->filled, &got));
    stream->filled += got;
    stream->consumed += got;
    if (stream->filled == INPUT_BYTES || stream->input_ended)
        seq_fingerprint_add(&stream->fingerprint, SEQ_HASH_PAGE, stream->consumed - stream->filled,
                            stream->input, stream->filled);
    return job_check(job);
}

/* No archive has a line feed among its first bytes. */
static educe_status start(educe_job *job, seq_stream *stream) {
    TRY(refill(job, stream));
    stream->started = stream->input_ended || stream->filled >= MAGIC_BYTES ||
                      memchr(stream->input, '\n', stream->filled);
    stream->compression = seq_compression_of(stream->input, stream->filled);
    if (stream->started && stream->compression == SEQ_GZIP)
        return memory_allocate_aligned(job, &stream->gzip, sizeof *stream->gzip);
    if (stream->compression == SEQ_ZSTD) {
        stream->zstd = ZSTD_createDCtx();
        if (!stream->zstd)
            return job_no_memory(job);
    }
    return EDUCE_OK;
}

static educe_status fail_archive(educe_job *job, const seq_stream *stream, const char *fault,
                                 const char *detail) {
    return job_fail_at(job, EDUCE_BAD_INPUT, stream->raw.name, 0, 0, "the %s archive is %s: %s",
                       stream->compression == SEQ_GZIP ? "gzip" : "zstd", fault, detail);
}

/* ISA-L loses its place in a header that comes in parts unless the caller keeps that header, so
 * it is read apart from the data. */
static int inflate_some(seq_stream *stream) {
    if (stream->in_header) {
        int result = isal_read_gzip_header(stream->gzip, &stream->header);
        if (result != ISAL_DECOMP_OK)
            return result == ISAL_END_INPUT ? ISAL_DECOMP_OK : result;
        stream->in_header = false;
        stream->gzip->crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    return isal_inflate(stream->gzip);
}

static educe_status step_gzip(educe_job *job, seq_stream *stream, output *out) {
    struct inflate_state *gzip = stream->gzip;
    if (!stream->inside_member) {
        /* Tape and block devices pad an archive with zeros. */
        while (stream->next < stream->filled && stream->input[stream->next] == 0)
            stream->next++;
        if (stream->next == stream->filled)
            return EDUCE_OK;
        if (stream->input[stream->next] != 0x1f)
            return fail_archive(job, stream, "corrupt", "something else follows it");
        isal_inflate_init(gzip);
        stream->header = (struct isal_gzip_header){0};
        stream->in_header = true;
    }
    gzip->next_in = stream->input + stream->next;
    gzip->avail_in = (uint32_t)(stream->filled - stream->next);
    gzip->next_out = out->bytes + out->filled;
    gzip->avail_out = (uint32_t)(out->size - out->filled);
    int result = inflate_some(stream);
    stream->next = stream->filled - gzip->avail_in;
    out->filled = out->size - gzip->avail_out;
    stream->inside_member = stream->in_header || gzip->block_state != ISAL_BLOCK_FINISH;
    if (result == ISAL_DECOMP_OK)
        return EDUCE_OK;
    return fail_archive(job, stream, "corrupt",
                        result == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong"
                                                          : "it cannot be unpacked");
}

static educe_status step_zstd(educe_job *job, seq_stream *stream, output *out) {
    ZSTD_inBuffer from = {stream->input, stream->filled, stream->next};
    ZSTD_outBuffer to = {out->bytes, out->size, out->filled};
    size_t result = ZSTD_decompressStream(stream->zstd, &to, &from);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return job_no_memory(job);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        return job_fail_at(job, EDUCE_LIMIT, stream->raw.name, 0, 0,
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
                             size_t *got, bool *ended) {
    if (!stream->started)
        TRY(start(job, stream));
    output out = {bytes, size, 0};
    *ended = false;
    while (stream->started && out.filled < size) {
        if (stream->next == stream->filled && !stream->input_ended)
            TRY(refill(job, stream));
        bool dry = stream->next == stream->filled;
        size_t before = out.filled;
        if (!dry || stream->inside_member)
            TRY(step(job, stream, &out));
        if (dry && out.filled == before) {
            *ended = stream->input_ended;
            break;
        }
    }
    if (*ended && stream->inside_member)
        return fail_archive(job, stream, "truncated", "it ends in the middle of its data");
    *got = out.filled;
    return EDUCE_OK;
}
