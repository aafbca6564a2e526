/* Reads a pipe or an archive from front to back, and never waits. Compression is known by its first
 * bytes. */
#ifndef SEQUENCE_INPUT_STREAM_H
#define SEQUENCE_INPUT_STREAM_H

#include "rule/sequence/input/follow.h"
#include "rule/sequence/input/identity.h"

typedef enum {
    SEQ_UNCOMPRESSED,
    SEQ_GZIP,
    SEQ_ZSTD
} seq_compression;

seq_compression seq_compression_of(const uint8_t *bytes, size_t size);

typedef struct seq_stream seq_stream;

/* Where the raw input comes from. All of it is borrowed. */
typedef struct {
    const char *name;
    int fd;
    const uint8_t *memory;  /* instead of `fd`, or NULL */
    seq_follower *follower; /* likewise */
    uint64_t start, end;    /* of a file or of memory. A pipe's end is UINT64_MAX */
} seq_raw_input;

MUST_USE educe_status seq_stream_new(educe_job *job, const seq_raw_input *input, seq_stream **out);
void seq_stream_free(seq_stream *stream);

/* Gets fewer than `size` bytes at the end, or if a pipe has no more for now. An archive that is cut
 * short or fails its checksum is an error. */
MUST_USE educe_status seq_stream_read(educe_job *job, seq_stream *stream, uint8_t *bytes,
                                      size_t size, size_t *got, bool *ended);

/* The size and fingerprint of the raw input read so far. The latter is right at the end, if it was
 * read from its start. */
uint64_t seq_stream_consumed(const seq_stream *stream, seq_fingerprint *sum);

#endif
