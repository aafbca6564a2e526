/* Two ways to tell that a file is unchanged: its stamp, at no cost, and a hash of its content. */
#ifndef SEQUENCE_INPUT_IDENTITY_H
#define SEQUENCE_INPUT_IDENTITY_H

#include "base/job.h"

#include <sys/stat.h>

typedef struct {
    uint64_t device, inode, size;
    int64_t modified, changed; /* in nanoseconds */
} seq_stamp;

seq_stamp seq_stamp_of(const struct stat *status);
bool seq_stamp_is_current(const seq_stamp *stamp, int fd);

/* Whether any change from now on must alter the stamp. File systems round times down, so that holds
 * only once the clock has moved on from the last change. This waits for it if that is quick. */
bool seq_stamp_settle(const seq_stamp *stamp);

enum {
    SEQ_HASH_PAGE = 16 << 10
};

/* A sum of hashes of numbered pages, so that threads can add them in any order and a file that
 * grows can be added to. */
typedef struct {
    uint64_t pages; /* the whole ones */
    uint64_t tail;  /* the last, if it is partial */
} seq_fingerprint;

/* `offset` is a multiple of the page size, and so is `size` except at the end of the content. */
void seq_fingerprint_add(seq_fingerprint *sum, size_t page_size, uint64_t offset,
                         const uint8_t *bytes, size_t size);

/* Of the first `size` bytes of a file, in parallel. */
MUST_USE educe_status seq_fingerprint_file(educe_job *job, int fd, const char *name, uint64_t size,
                                           size_t page_size, seq_fingerprint *sum);

#endif
