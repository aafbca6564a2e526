#include "rule/index/index_file.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "index files are little-endian");

enum {
    FORMAT_VERSION = 3,
    WRITE_PAGES = 256
};
static const char MAGIC[8] = "educeidx";

/* The sections' sizes follow, and then the sections, each at a multiple of 8 bytes. */
typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t section_count;
    uint64_t summed_size; /* of all that precedes the checksums */
} file_header;

static uint64_t padded(uint64_t size) {
    return (size + 7) / 8 * 8;
}

static uint64_t page_count(uint64_t size) {
    return (size + REGION_PAGE - 1) / REGION_PAGE;
}

static uint64_t file_size(uint64_t summed_size) {
    return summed_size + page_count(summed_size) * sizeof(uint32_t);
}

static educe_status map_file(educe_job *job, const char *path, index_file *file) {
    AUTO(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat info;
    if (fd < 0 || fstat(fd, &info) != 0)
        return job_fail_errno(job, "open", path);
    if (!S_ISREG(info.st_mode) || (size_t)info.st_size < sizeof(file_header))
        return job_fail_at(job, EDUCE_STALE, path, 0, 0, "not an educe index");
    void *mapping = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapping == MAP_FAILED)
        return job_fail_errno(job, "map", path);
    file->mapping = mapping;
    file->mapped_size = (size_t)info.st_size;
    return EDUCE_OK;
}

static educe_status list_sections(educe_job *job, const region *whole, index_file *file) {
    const file_header *header;
    const uint64_t *sizes;
    TRY(region_get(job, whole, 0, sizeof *header, &header));
    TRY(region_get(job, whole, sizeof *header, header->section_count * sizeof *sizes, &sizes));
    TRY(VEC_RESIZE(job, file->sections, header->section_count));
    uint64_t offset = sizeof *header + header->section_count * sizeof *sizes;
    for (uint32_t i = 0; i < header->section_count; i++) {
        TRY(region_slice(job, whole, offset, sizes[i], &file->sections.items[i]));
        offset += padded(sizes[i]);
    }
    return EDUCE_OK;
}

educe_status index_file_open(educe_job *job, const char *path, index_file *file) {
    *file = (index_file){0};
    TRY(DUPLICATE(job, file->path, path, strlen(path)));
    TRY(map_file(job, path, file));
    const file_header *header = file->mapping;
    if (memcmp(header->magic, MAGIC, sizeof MAGIC) != 0)
        return job_fail_at(job, EDUCE_STALE, path, 0, 0, "not an educe index");
    if (!header->version || header->version > FORMAT_VERSION)
        return job_fail_at(job, EDUCE_STALE, path, 0, 0,
                           "the index has format %u, and this educe reads up to %d; it is damaged "
                           "or from a later educe",
                           header->version, FORMAT_VERSION);
    file->version = header->version;
    const uint8_t *bytes = file->mapping;
    uint64_t size = header->summed_size;
    file->pages = (region_pages){.name = file->path, .bytes = bytes, .size = size};
    region whole = {bytes, size, &file->pages};
    if (size % 8 || size > file->mapped_size || file_size(size) != file->mapped_size)
        return region_fail(job, &whole);
    file->pages.sums = (const uint32_t *)(bytes + size);
    TRY(ALLOCATE(job, file->pages.checked, page_count(size)));
    return list_sections(job, &whole, file);
}

mode_t index_file_mode(const educe_data *data) {
    mode_t mode = 0666;
    for (size_t file = 0; file < educe_data_file_count(data); file++) {
        struct stat source;
        bool known = stat(educe_data_file_name(data, file), &source) == 0;
        mode &= 0600 | (known ? source.st_mode : 0);
    }
    return mode;
}

educe_status index_file_is_for_learning(educe_job *job, const index_file *file, bool *is) {
    const char *start;
    *is = false;
    if (!file->sections.count || file->sections.items->size < strlen(INDEX_FOR_LEARNING))
        return EDUCE_OK;
    TRY(region_get(job, file->sections.items, 0, strlen(INDEX_FOR_LEARNING), &start));
    *is = memcmp(start, INDEX_FOR_LEARNING, strlen(INDEX_FOR_LEARNING)) == 0;
    return EDUCE_OK;
}

educe_status index_file_check_replaceable(educe_job *job, const char *path) {
    struct stat info;
    if (!educe_would_replace(path, path) || stat(path, &info) != 0 || !info.st_size)
        return EDUCE_OK;
    AUTO(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return job_fail_errno(job, "open", path);
    char start[sizeof MAGIC];
    size_t size = MIN(sizeof start, (size_t)info.st_size);
    TRY(file_read_at(job, fd, path, 0, start, size));
    if (memcmp(start, MAGIC, size) == 0)
        return EDUCE_OK;
    return job_fail_at(job, EDUCE_BAD_INPUT, path, 0, 0,
                       "this is no index, so an index must not replace it; remove it, or choose "
                       "another name");
}

educe_status index_file_verify(educe_job *job, const index_file *file) {
    region whole = {file->pages.bytes, file->pages.size, &file->pages};
    const void *bytes;
    return region_get(job, &whole, 0, whole.size, &bytes);
}

void index_file_close(index_file *file) {
    if (file->mapping)
        munmap(file->mapping, file->mapped_size);
    free(file->pages.checked);
    free(file->sections.items);
    free(file->path);
    *file = (index_file){0};
}

typedef struct {
    atomic_file file;
    vec_u8 pending;
    vec_u32 sums;
} page_writer;

static void page_writer_release(page_writer *writer) {
    atomic_file_release(&writer->file);
    free(writer->pending.items);
    free(writer->sums.items);
}

static educe_status flush(educe_job *job, page_writer *writer) {
    const uint8_t *bytes = writer->pending.items;
    size_t size = writer->pending.count;
    for (size_t at = 0; at < size; at += REGION_PAGE)
        TRY(VEC_PUSH(job, writer->sums,
                     region_page_sum(writer->sums.count, bytes + at, MIN(size - at, REGION_PAGE))));
    writer->pending.count = 0;
    TRY(job_check(job));
    return file_write_all(job, writer->file.fd, writer->file.path, bytes, size);
}

static educe_status put(educe_job *job, page_writer *writer, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t taken = MIN(size - done, WRITE_PAGES * REGION_PAGE - writer->pending.count);
        TRY(VEC_APPEND(job, writer->pending, (const uint8_t *)bytes + done, taken));
        done += taken;
        if (writer->pending.count == WRITE_PAGES * REGION_PAGE)
            TRY(flush(job, writer));
    }
    return EDUCE_OK;
}

educe_status index_file_write(educe_job *job, const char *path, mode_t mode, const region *sections,
                              size_t count, uint64_t *size) {
    file_header header = {.version = FORMAT_VERSION,
                          .section_count = (uint32_t)count,
                          .summed_size = sizeof header + count * sizeof(uint64_t)};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    for (size_t i = 0; i < count; i++)
        header.summed_size += padded(sections[i].size);

    AUTO(page_writer_release) page_writer writer = {0};
    TRY(atomic_file_open(job, path, mode, &writer.file));
    TRY(put(job, &writer, &header, sizeof header));
    for (size_t i = 0; i < count; i++)
        TRY(put(job, &writer, &sections[i].size, sizeof sections[i].size));
    for (size_t i = 0; i < count; i++) {
        const uint64_t zeros = 0;
        const void *bytes;
        TRY(region_get(job, &sections[i], 0, sections[i].size, &bytes));
        TRY(put(job, &writer, bytes, sections[i].size));
        TRY(put(job, &writer, &zeros, padded(sections[i].size) - sections[i].size));
    }
    TRY(flush(job, &writer));
    TRY(file_write_all(job, writer.file.fd, path, writer.sums.items,
                       writer.sums.count * sizeof *writer.sums.items));
    *size = file_size(header.summed_size);
    return atomic_file_commit(job, &writer.file);
}
