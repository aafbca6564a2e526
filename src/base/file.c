#include "base/file.h"

#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void file_close(const int *fd) {
    if (*fd >= 0)
        close(*fd);
}

static educe_status fail_too_large(educe_job *job, const char *name, size_t limit) {
    static const char *const UNITS[] = {"bytes", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; limit && limit % 1024 == 0 && unit + 1 < COUNT_OF(UNITS); unit++)
        limit /= 1024;
    return job_fail_at(job, EDUCE_LIMIT, name, 0, 0, "larger than the limit of %zu %s", limit,
                       UNITS[unit]);
}

educe_status file_read_all(educe_job *job, const char *path, size_t limit, text_buffer *text) {
    bool piped = strcmp(path, "-") == 0;
    AUTO(file_close) int fd = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    const char *name = piped ? "standard input" : path;
    if (fd < 0)
        return job_fail_errno(job, "open", name);
    struct stat info;
    uint64_t size =
        !piped && fstat(fd, &info) == 0 && S_ISREG(info.st_mode) ? (uint64_t)info.st_size : 0;
    if (size > limit)
        return fail_too_large(job, name, limit);
    text_room(text, size);
    char buffer[1 << 16];
    for (size_t total = 0; !text->failed;) {
        TRY(job_check(job));
        ssize_t got = read(fd, buffer, sizeof buffer);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return job_fail_errno(job, "read", name);
        if (got == 0)
            break;
        total += (size_t)got;
        if (total > limit)
            return fail_too_large(job, name, limit);
        text_add(text, buffer, (size_t)got);
    }
    return text_finish(job, text);
}

educe_status file_read_at(educe_job *job, int fd, const char *name, uint64_t offset, void *bytes,
                          size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done)));
        if (got < 0)
            return job_fail_errno(job, "read", name);
        if (got == 0)
            return job_fail_at(job, EDUCE_IO_ERROR, name, 0, 0, "the file shrank while being read");
        done += (size_t)got;
    }
    return EDUCE_OK;
}

educe_status file_write_all(educe_job *job, int fd, const char *name, const void *bytes,
                            size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t put = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));
        if (put < 0)
            return job_fail_errno(job, "write", name);
        done += (size_t)put;
    }
    return EDUCE_OK;
}

static const char *temporary_root(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

educe_status file_make_temporary_folder(educe_job *job, const char *prefix, char **path) {
    AUTO_FREE text_buffer name = {0};
    text_format(&name, "%s/%s-XXXXXX", temporary_root(), prefix);
    TRY(text_finish(job, &name));
    if (!mkdtemp(name.bytes))
        return job_fail_errno(job, "create a temporary folder in", temporary_root());
    *path = TAKE(name.bytes);
    return EDUCE_OK;
}

educe_status file_open_temporary(educe_job *job, int *fd) {
    const char *folder = temporary_root();
    AUTO_FREE text_buffer path = {0};
    text_format(&path, "%s/educe-XXXXXX", folder);
    TRY(text_finish(job, &path));
    *fd = mkostemp(path.bytes, O_CLOEXEC);
    if (*fd < 0)
        return job_fail_errno(job, "create a temporary file in", folder);
    unlink(path.bytes);
    return EDUCE_OK;
}

/* Where a path leads. The file need not exist. */
typedef struct {
    char path[PATH_MAX]; /* without symbolic links, as far as its folders exist */
    int descriptor;      /* of this process, if the path names one; otherwise -1 */
} destination;

static bool is_descriptor_folder(const char *folder) {
    char own[PATH_MAX];
    return (realpath("/proc/self/fd", own) && strcmp(own, folder) == 0) ||
           (realpath("/proc/thread-self/fd", own) && strcmp(own, folder) == 0);
}

/* Takes the links one at a time, since realpath would go on from /dev/stdout to the file behind it,
 * and fails on a link to a file that is yet to be made. */
static bool follow_links(const char *path, int dash, destination *to) {
    enum {
        MAX_LINKS = 40 /* as in Linux */
    };
    to->descriptor = strcmp(path, "-") == 0 ? dash : -1;
    errno = ENAMETOOLONG;
    if (snprintf(to->path, PATH_MAX, "%s", path) >= PATH_MAX)
        return false;
    for (int links = 0; to->descriptor < 0; links++) {
        char name[PATH_MAX], written_folder[PATH_MAX], folder[PATH_MAX];
        const char *slash = strrchr(to->path, '/');
        int folder_size = slash ? (int)(slash - to->path) + 1 : 0;
        snprintf(name, sizeof name, "%s", to->path + folder_size);
        snprintf(written_folder, sizeof written_folder, "%.*s.", folder_size, to->path);
        if (!realpath(written_folder, folder) ||
            snprintf(to->path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
            return false;
        if (*name && !name[strspn(name, "0123456789")] && is_descriptor_folder(folder)) {
            to->descriptor = (int)strtol(name, NULL, 10);
            break;
        }
        ssize_t size = readlink(to->path, name, sizeof name - 1);
        if (size < 0)
            break;
        name[size] = '\0';
        errno = ELOOP;
        if (links == MAX_LINKS ||
            snprintf(to->path, PATH_MAX, "%s/%s", *name == '/' ? "" : folder, name) >= PATH_MAX)
            return false;
    }
    return true;
}

educe_status atomic_file_open(educe_job *job, const char *path, mode_t mode, atomic_file *file) {
    *file = (atomic_file){0};
    destination to;
    if (!follow_links(path, STDOUT_FILENO, &to))
        return job_fail_errno(job, "write", path);
    struct stat target;
    bool exists = stat(path, &target) == 0;
    bool direct = to.descriptor >= 0 || (exists && !S_ISREG(target.st_mode));
    const char *real = direct ? path : to.path;
    TRY(DUPLICATE(job, file->path, real, strlen(real)));
    if (to.descriptor >= 0) {
        file->fd = fcntl(to.descriptor, F_DUPFD_CLOEXEC, 0);
    } else if (direct) {
        file->fd = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        uint64_t unique = hash_u64((uint64_t)(clock_seconds() * 1e9) ^ (uintptr_t)file);
        AUTO_FREE text_buffer name = {0};
        text_format(&name, "%s.%d-%08" PRIx32 ".tmp", real, (int)getpid(), (uint32_t)unique);
        TRY(text_finish(job, &name));
        file->fd = open(name.bytes, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                        exists ? target.st_mode & 0777 : mode);
        if (file->fd >= 0)
            file->temporary = TAKE(name.bytes);
    }
    file->open = file->fd >= 0;
    return file->open ? EDUCE_OK : job_fail_errno(job, "write", path);
}

educe_status atomic_file_commit(educe_job *job, atomic_file *file) {
    if (!file->temporary)
        return EDUCE_OK;
    if (fdatasync(file->fd) != 0 || rename(file->temporary, file->path) != 0)
        return job_fail_errno(job, "write", file->path);
    free(TAKE(file->temporary));
    return EDUCE_OK;
}

void atomic_file_release(atomic_file *file) {
    if (file->open)
        close(file->fd);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (atomic_file){0};
}

bool educe_would_replace(const char *output, const char *input) {
    destination written, read;
    if (!follow_links(output, STDOUT_FILENO, &written) || written.descriptor >= 0 ||
        !follow_links(input, STDIN_FILENO, &read))
        return false;
    struct stat target, source;
    if (stat(written.path, &target) != 0)
        return strcmp(written.path, read.path) == 0;
    return S_ISREG(target.st_mode) &&
           (read.descriptor >= 0 ? fstat(read.descriptor, &source) : stat(input, &source)) == 0 &&
           source.st_dev == target.st_dev && source.st_ino == target.st_ino;
}

educe_status educe_save(educe_job *job, const char *path, const void *bytes, size_t size) {
    AUTO(atomic_file_release) atomic_file file = {0};
    TRY(atomic_file_open(job, path, 0666, &file));
    TRY(file_write_all(job, file.fd, path, bytes, size));
    return atomic_file_commit(job, &file);
}
