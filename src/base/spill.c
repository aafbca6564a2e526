#include "base/spill.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static const char NAME[] = "a temporary file";

static educe_status begin_use(educe_job *job, spill_file *file) {
    if (!file->in_use)
        TRY(file_open_temporary(job, &file->fd));
    file->in_use = true;
    return EDUCE_OK;
}

educe_status spill_write(educe_job *job, spill_file *file, uint64_t offset, const void *bytes,
                         size_t size) {
    TRY(begin_use(job, file));
    if (lseek(file->fd, (off_t)offset, SEEK_SET) < 0)
        return job_fail_errno(job, "write", NAME);
    return file_write_all(job, file->fd, NAME, bytes, size);
}

educe_status spill_read(educe_job *job, const spill_file *file, uint64_t offset, void *bytes,
                        size_t size) {
    return file_read_at(job, file->fd, NAME, offset, bytes, size);
}

/* The space is claimed first, so that a full disk is an error here and not a signal later. */
educe_status spill_map(educe_job *job, spill_file *file, size_t size) {
    TRY(begin_use(job, file));
    errno = posix_fallocate(file->fd, 0, (off_t)size);
    if (errno)
        return job_fail_errno(job, "write", NAME);
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, 0);
    if (mapping == MAP_FAILED)
        return job_fail_errno(job, "map", NAME);
    if (file->mapping)
        munmap(file->mapping, file->mapped_size);
    file->mapping = mapping;
    file->mapped_size = size;
    return EDUCE_OK;
}

/* This only saves space, so a file system that cannot do it is no error. */
void spill_forget(const spill_file *file, uint64_t offset) {
    (void)fallocate(file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)offset);
}

void spill_release(spill_file *file) {
    if (file->mapping)
        munmap(file->mapping, file->mapped_size);
    if (file->in_use)
        close(file->fd);
    *file = (spill_file){0};
}
