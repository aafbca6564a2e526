/* Whole-file reading, and writing that never leaves half a file. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/text.h"

#include <sys/types.h>

/* Appends the file, or standard input for "-". More than `limit` bytes is EDUCE_LIMIT. */
MUST_USE educe_status file_read_all(educe_job *job, const char *path, size_t limit,
                                    text_buffer *text);

/* `name` is for messages. A file that ends early is an error. */
MUST_USE educe_status file_read_at(educe_job *job, int fd, const char *name, uint64_t offset,
                                   void *bytes, size_t size);
MUST_USE educe_status file_write_all(educe_job *job, int fd, const char *name, const void *bytes,
                                     size_t size);

/* A file in TMPDIR that has no name, so nothing is left behind. */
MUST_USE educe_status file_open_temporary(educe_job *job, int *fd);
/* A new folder in TMPDIR that only this user can enter. */
MUST_USE educe_status file_make_temporary_folder(educe_job *job, const char *prefix, char **path);

/* For AUTO. Ignores a negative descriptor. */
void file_close(const int *fd);

/* Written beside its target and renamed over it. {0} may be released. */
typedef struct {
    int fd;
    char *path;      /* with symbolic links resolved */
    char *temporary; /* NULL for a descriptor, a device or a pipe, which is written directly */
    bool open;
} atomic_file;

/* A new file gets `mode` less the umask. An existing one keeps its own. */
MUST_USE educe_status atomic_file_open(educe_job *job, const char *path, mode_t mode,
                                       atomic_file *file);
MUST_USE educe_status atomic_file_commit(educe_job *job, atomic_file *file);
/* Discards the file unless it was committed. */
void atomic_file_release(atomic_file *file);

#endif
