/* The temporary file into which a buffer moves when it outgrows its share of memory. It is made
 * when first used, and has no name. {0} is not in use. */
#ifndef BASE_SPILL_H
#define BASE_SPILL_H

#include "base/job.h"

typedef struct {
    bool in_use;
    int fd;
    void *mapping;
    size_t mapped_size;
} spill_file;

MUST_USE educe_status spill_write(educe_job *job, spill_file *file, uint64_t offset,
                                  const void *bytes, size_t size);
MUST_USE educe_status spill_read(educe_job *job, const spill_file *file, uint64_t offset,
                                 void *bytes, size_t size);

/* Sets `mapping` to the first `size` bytes, writable, which are zeros where nothing was written. An
 * earlier mapping ends, unless this fails. */
MUST_USE educe_status spill_map(educe_job *job, spill_file *file, size_t size);

/* The bytes before this offset will not be read again. */
void spill_forget(const spill_file *file, uint64_t offset);
void spill_release(spill_file *file);

#endif
