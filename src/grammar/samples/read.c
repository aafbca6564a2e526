/* Reads samples from a file, or from the files under a folder in an order that never varies. */
#include "base/file.h"
#include "grammar/samples/samples.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

static const size_t MAX_FILE_BYTES = (size_t)1 << 30;

static educe_status read_file(educe_job *job, educe_samples *samples, const char *path,
                              educe_sample_format format) {
    AUTO_FREE text_buffer content = {0};
    TRY(file_read_all(job, path, MAX_FILE_BYTES, &content));
    educe_status status =
        samples_parse(job, samples, strcmp(path, "-") == 0 ? "standard input" : path,
                      (educe_string){content.bytes, content.size}, format);
    return format == EDUCE_SAMPLES_FILES ? samples_skip_if_unusable(job, samples, status) : status;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void close_walk(FTS **walk) {
    if (*walk)
        fts_close(*walk);
}

static educe_status read_folder(educe_job *job, educe_samples *samples, const char *path,
                                educe_sample_format format) {
    char *roots[] = {(char *)path, NULL};
    AUTO(close_walk) FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return job_fail_errno(job, "read", path);
    size_t files = 0;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE) {
            TRY(samples_skip_if_unusable(job, samples,
                                         read_file(job, samples, entry->fts_path, format)));
            files++;
        } else if (entry->fts_errno) {
            errno = entry->fts_errno;
            TRY(samples_skip_if_unusable(job, samples,
                                         job_fail_errno(job, "read", entry->fts_path)));
        }
    }
    if (errno)
        return job_fail_errno(job, "read", path);
    return files ? EDUCE_OK
                 : job_fail_at(job, EDUCE_BAD_INPUT, path, 0, 0, "the folder holds no files");
}

educe_status educe_samples_read(educe_job *job, educe_samples *samples, const char *path,
                                educe_sample_format format) {
    size_t count_before = samples->entries.count;
    struct stat info;
    bool is_folder = strcmp(path, "-") != 0 && stat(path, &info) == 0 && S_ISDIR(info.st_mode);
    educe_status status = (is_folder ? read_folder : read_file)(job, samples, path, format);
    if (status != EDUCE_OK)
        samples->entries.count = count_before;
    return status;
}
