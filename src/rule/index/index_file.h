/* The index file: a header, a list of sections, and a checksum for each page of those.
 * docs/index-format.md has the layout. */
#ifndef INDEX_INDEX_FILE_H
#define INDEX_INDEX_FILE_H

#include "base/memory.h"
#include "base/region.h"

#include <educe/data.h>
#include <sys/types.h>

/* {0} may be closed. It must not move. */
typedef struct {
    char *path;
    void *mapping;
    size_t mapped_size;
    uint32_t version;
    region_pages pages;
    VEC(region) sections;
} index_file;

/* Maps the file and reads its first pages. Anything but an index is EDUCE_STALE. */
MUST_USE educe_status index_file_open(educe_job *job, const char *path, index_file *file);
void index_file_close(index_file *file);

/* The first section of an index that belongs to no rule starts with these 8 bytes. */
#define INDEX_FOR_LEARNING "forlearn"

MUST_USE educe_status index_file_is_for_learning(educe_job *job, const index_file *file, bool *is);

/* An index tells what its data holds, so nobody gets to read it who may not read that. */
mode_t index_file_mode(const educe_data *data);

/* Fails if the path holds anything but an index, however damaged, or an empty file. */
MUST_USE educe_status index_file_check_replaceable(educe_job *job, const char *path);

/* Checks every page now. */
MUST_USE educe_status index_file_verify(educe_job *job, const index_file *file);

/* Replaces the file in one step, and tells its size. */
MUST_USE educe_status index_file_write(educe_job *job, const char *path, mode_t mode,
                                       const region *sections, size_t count, uint64_t *size);

#endif
