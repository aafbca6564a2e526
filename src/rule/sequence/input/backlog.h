/* Bytes that are appended at one end and perhaps forgotten at the other, and can be read meanwhile.
 * The newest few megabytes are in memory and the rest in a temporary file. {0} is empty. */
#ifndef SEQUENCE_INPUT_BACKLOG_H
#define SEQUENCE_INPUT_BACKLOG_H

#include "base/memory.h"
#include "base/spill.h"

typedef struct {
    uint64_t size, forgotten;
    vec_u8 recent; /* the last bytes */
    spill_file file;
    uint64_t file_origin; /* the offset of the file's first byte */
} seq_backlog;

/* Room for `size` bytes at the end, of which seq_backlog_grow then adds some. */
MUST_USE educe_status seq_backlog_reserve(educe_job *job, seq_backlog *log, size_t size,
                                          uint8_t **room);
void seq_backlog_grow(seq_backlog *log, size_t size);
MUST_USE educe_status seq_backlog_append(educe_job *job, seq_backlog *log, const void *bytes,
                                         size_t size);

/* The bytes must have been appended and not forgotten. */
MUST_USE educe_status seq_backlog_read(educe_job *job, const seq_backlog *log, uint64_t offset,
                                       void *bytes, size_t size);
void seq_backlog_forget(seq_backlog *log, uint64_t before);
/* Forgets all, and counts `size` more bytes that are not kept. */
void seq_backlog_skip(seq_backlog *log, uint64_t size);

/* Gives up the memory unless it is little. */
MUST_USE educe_status seq_backlog_settle(educe_job *job, seq_backlog *log);
void seq_backlog_release(seq_backlog *log);

#endif
