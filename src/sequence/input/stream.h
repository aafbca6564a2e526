/* Reads a pipe or an archive from front to back. Compression is known by its first bytes. */
#ifndef SEQUENCE_INPUT_STREAM_H
#define SEQUENCE_INPUT_STREAM_H

#include "sequence/input/identity.h"

typedef enum {
    SEQ_UNCOMPRESSED,
    SEQ_GZIP,
    SEQ_ZSTD
} seq_compression;

seq_compression seq_compression_of(const uint8_t *bytes, size_t size);

typedef struct seq_stream seq_stream;

/* `limit` is the size of a regular file, or UINT64_MAX. The descriptor and name are borrowed. */
MUST_USE educe_status seq_stream_new(educe_job *job, int fd, const char *name, uint64_t limit,
                                     seq_stream **out);
void seq_stream_free(seq_stream *stream);

/* Gets fewer than `size` bytes only at the end. An archive that is cut short or fails its checksum
 * is an error. */
MUST_USE educe_status seq_stream_read(educe_job *job, seq_stream *stream, uint8_t *bytes,
                                      size_t size, size_t *got);

/* The size and fingerprint of the raw input read so far. */
uint64_t seq_stream_consumed(const seq_stream *stream, seq_fingerprint *sum);

#endif
