/* A map is a header for each file of the part, and then for each its marks, its table of names, and
 * the copy of a stream. Rearranged data goes on with its arrangement, and ends with the offset at
 * which each file's part ends; in version 1 it had only the headers. Everything is in the machine's
 * byte order, which the magic number reveals. */
#include "rule/sequence/map.h"

#include "base/hash.h"
#include "rule/sequence/access/arranged.h"
#include "rule/sequence/access/findings.h"
#include "rule/sequence/access/reader_state.h"
#include "rule/sequence/data/pass.h"
#include "rule/sequence/values/clock.h"
#include "rule/sequence/values/numbers.h"

enum {
    NAMES_SHARE = 160, /* a table larger than this fraction of the data is rebuilt when needed */
    SMALL_TABLE = 256,
    LONGEST_CHARACTER = 4
};

static const uint64_t MAGIC = 0x0170616d63756465; /* "educmap", version 1 */

enum {
    STAMP_TRUSTED = 1,
    MAY_BE_REREAD = 2, /* more rows could show that its numbers or dates mean something else */
    HAS_FINDINGS = 4   /* at its very end */
};

typedef struct {
    uint64_t magic, options, files;
    seq_stamp stamp;
    uint64_t flags, streamed;
    seq_fingerprint fingerprint;
    uint64_t first_page; /* its hash, which refuses most other files without a pass */
    seq_mark end;
    uint64_t marks_size, names_size;
} map_header;

size_t sequence_part_count(const educe_data *data) {
    return sequence_is_rearranged(data) ? 1 : data->file_count;
}

static size_t files_in_part(const educe_data *data) {
    return sequence_is_rearranged(data) ? data->file_count : 1;
}

uint64_t sequence_part_bytes(const educe_data *data, size_t part) {
    uint64_t bytes = 0;
    for (size_t i = part; i < part + files_in_part(data); i++)
        bytes += data->files[i].marks.end.offset;
    return bytes;
}

static uint64_t mix(uint64_t hash, const char *text) {
    return hash_u64(hash) + (text ? hash_bytes(text, strlen(text)) : 0);
}

/* Of all that decides what the positions are, what the tests say about them, and their order. */
static uint64_t hash_options(const educe_data *data, const seq_file *file) {
    const seq_layout *layout = &file->layout;
    uint64_t numbers[] = {layout->shape,      layout->start,
                          layout->start_line, layout->newline,
                          layout->separator,  layout->quoted,
                          layout->spaced,     layout->width,
                          data->decimal,      layout->join_picks_starts,
                          data->strand};
    uint64_t hash = hash_bytes(numbers, sizeof numbers);
    hash = mix(mix(mix(hash, data->join.text), data->group.text), data->sort.text);
    for (size_t i = 0; i < file->columns.count; i++)
        hash = mix(hash, file->columns.items[i]);
    for (size_t i = 0; i < data->columns.patterns.count; i++)
        hash = mix(hash, data->columns.patterns.items[i].text);
    /* Mixed in only where they are used, which leaves the hashes of version 1 as they were. */
    uint64_t later[] = {layout->members, layout->traced, (uint64_t)data->date_order};
    if (layout->members || data->date_order || data->time.text)
        hash = mix(hash + hash_bytes(later, sizeof later), data->time.text);
    return hash;
}

static educe_status hash_first_page(educe_job *job, seq_file *file, uint64_t size, uint64_t *hash) {
    uint8_t page[4096];
    size_t got;
    TRY(seq_source_read(job, &file->source, 0, page, MIN(sizeof page, size), &got));
    *hash = hash_bytes(page, got);
    return EDUCE_OK;
}

educe_status seq_index_names(educe_job *job, educe_data *data, seq_file *file) {
    if (!file->names.all_collected)
        TRY(seq_pass_run(job, data, file, &(seq_pass){.title = "reading names", .names = true}));
    educe_status status = seq_names_build(job, &file->names, seq_marks_count(&file->marks));
    if (status != EDUCE_OK)
        seq_names_release(&file->names);
    return status;
}

static educe_status append_region(educe_job *job, const region *from, spool *out) {
    const void *bytes;
    TRY(region_get(job, from, 0, from->size, &bytes));
    return spool_append(job, out, bytes, from->size);
}

static educe_status append_marks(educe_job *job, const seq_marks *marks, spool *out) {
    TRY(append_region(job, &marks->stored, out));
    uint8_t stretch[16 << 10];
    for (uint64_t at = 0; at < marks->recorded.size; at += sizeof stretch) {
        size_t size = MIN(sizeof stretch, marks->recorded.size - at);
        TRY(seq_backlog_read(job, &marks->recorded, at, stretch, size));
        TRY(spool_append(job, out, stretch, size));
    }
    return EDUCE_OK;
}

static bool may_be_reread(const educe_data *data, const seq_file *file) {
    return file->may_be_reread || seq_some_style_is_assumed(data) ||
           (data->clock && atomic_load(&data->clock->order) && !data->date_order);
}

static bool stores_findings(const educe_data *data) {
    return sequence_part_count(data) == 1 && seq_has_items(&data->files->layout);
}

static bool stores_names(const seq_file *file) {
    const seq_mark *end = &file->marks.end;
    return seq_has_bases(&file->layout) &&
           seq_names_table_size(end->headers) <= end->offset / NAMES_SHARE + SMALL_TABLE;
}

static educe_status write_header(educe_job *job, educe_data *data, seq_file *file, spool *out) {
    if (!file->identity.known || !file->marks.complete)
        TRY(seq_pass_run(
            job, data, file,
            &(seq_pass){.title = "reading", .marks = true, .names = true, .stamp = true}));
    if (stores_names(file) && !file->names.table.size)
        TRY(seq_index_names(job, data, file));
    map_header header = {.magic = MAGIC,
                         .options = hash_options(data, file),
                         .files = files_in_part(data),
                         .stamp = file->source.stamp,
                         .flags = (file->identity.stamp_trusted ? STAMP_TRUSTED : 0) |
                                  (stores_findings(data) ? HAS_FINDINGS : 0) |
                                  (may_be_reread(data, file) ? MAY_BE_REREAD : 0),
                         .streamed = seq_source_is_stream(&file->source),
                         .fingerprint = file->identity.fingerprint,
                         .end = file->marks.end,
                         .marks_size = file->marks.stored.size + file->marks.recorded.size,
                         .names_size = stores_names(file) ? file->names.table.size : 0};
    TRY(hash_first_page(job, file, header.end.offset, &header.first_page));
    return spool_append(job, out, &header, sizeof header);
}

static educe_status write_file(educe_job *job, seq_file *file, spool *out) {
    TRY(append_marks(job, &file->marks, out));
    if (stores_names(file))
        TRY(append_region(job, &file->names.table, out));
    if (!seq_source_is_stream(&file->source))
        return EDUCE_OK;
    return seq_frames_write(job, &file->source, file->marks.end.offset, out);
}

educe_status sequence_map_write(educe_job *job, educe_data *data, size_t part, spool *out) {
    uint64_t start = out->size;
    AUTO_FREE vec_u64 ends = {0};
    for (size_t i = part; i < part + files_in_part(data); i++)
        TRY(write_header(job, data, &data->files[i], out));
    for (size_t i = part; i < part + files_in_part(data); i++) {
        TRY(write_file(job, &data->files[i], out));
        TRY(VEC_PUSH(job, ends, out->size - start));
    }
    if (sequence_is_rearranged(data)) {
        TRY(sequence_prepare(job, data));
        TRY(seq_arrangement_write(job, &data->arrangement, out));
        TRY(spool_append(job, out, ends.items, ends.count * sizeof *ends.items));
    }
    return stores_findings(data) ? seq_findings_write(job, data, out) : EDUCE_OK;
}

static educe_status hash_prefix(educe_job *job, const educe_data *data, seq_file *file,
                                uint64_t size, seq_fingerprint *sum) {
    const seq_source *source = &file->source;
    *sum = source->kind == SEQ_SOURCE_PIPE ? source->fingerprint : (seq_fingerprint){0};
    if (source->kind != SEQ_SOURCE_PIPE && source->fd < 0)
        seq_fingerprint_add(sum, seq_hash_page(data, file), 0, source->memory, size);
    else if (source->kind != SEQ_SOURCE_PIPE)
        return seq_fingerprint_file(job, source->fd, source->name, size, seq_hash_page(data, file),
                                    sum);
    return EDUCE_OK;
}

static educe_status compare_file(educe_job *job, educe_data *data, seq_file *file,
                                 const map_header *header, sequence_map_verdict *verdict) {
    seq_source *source = &file->source;
    verdict->state = SEQUENCE_MAP_STALE;
    verdict->reason = "it was built for other data options or columns";
    if (header->options != hash_options(data, file) || header->files != files_in_part(data))
        return EDUCE_OK;
    verdict->reason = "the data has changed";
    if (header->flags & STAMP_TRUSTED && source->stamp.inode &&
        memcmp(&header->stamp, &source->stamp, sizeof source->stamp) == 0) {
        verdict->state = SEQUENCE_MAP_SAME;
        return EDUCE_OK;
    }
    uint64_t first_page, size;
    TRY(hash_first_page(job, file, header->end.offset, &first_page));
    if (first_page != header->first_page)
        return EDUCE_OK;
    if (source->kind == SEQ_SOURCE_PIPE)
        TRY(seq_source_keep_all(job, source, &size));
    /* An archive that was whole can only have gained members. */
    bool grown = source->stamp.size > header->stamp.size && source->kind != SEQ_SOURCE_PIPE &&
                 !source->is_xes && header->streamed == seq_source_is_stream(source);
    if (source->stamp.size != header->stamp.size && !grown)
        return EDUCE_OK;
    /* A map that is written again will vouch for these bytes under the new stamp. */
    file->prefix_trusted = source->stamp.inode && seq_stamp_settle(&source->stamp);
    seq_fingerprint sum;
    verdict->hashed = true;
    TRY(hash_prefix(job, data, file, header->stamp.size, &sum));
    if (sum.pages != header->fingerprint.pages || sum.tail != header->fingerprint.tail)
        return EDUCE_OK;
    verdict->state = grown ? SEQUENCE_MAP_GROWN : SEQUENCE_MAP_SAME;
    verdict->reason = "the data has grown";
    return EDUCE_OK;
}

static void detach_file(seq_file *file) {
    seq_marks_release(&file->marks);
    seq_names_release(&file->names);
    seq_source_detach(&file->source);
    file->may_be_reread = false;
    file->identity = (seq_identity){0};
    file->hashed_pages = 0;
    file->attached = false;
}

/* What follows a file's old end may complete its last position, or make that a part of the one
 * before. So the last two marks go, and any within a character of the end. */
static educe_status keep_stable_marks(educe_job *job, seq_marks *marks, uint64_t *stable) {
    *stable = marks->end.place;
    if (marks->computed)
        return EDUCE_OK;
    uint64_t count = seq_marks_count(marks), size = marks->end.offset;
    seq_mark mark = {0};
    for (count -= count > 0; count > 0; count--) {
        TRY(seq_marks_get(job, marks, count - 1, &mark));
        if (mark.offset + LONGEST_CHARACTER <= size)
            break;
    }
    marks->stored.size = count * sizeof mark;
    *stable = count ? mark.place : 0;
    return *stable <= marks->end.place ? EDUCE_OK : region_fail(job, &marks->stored);
}

static educe_status attach_file(educe_job *job, educe_data *data, seq_file *file,
                                const map_header *header, const region *map,
                                sequence_map_verdict *verdict) {
    region marks, names, copy;
    uint64_t at = 0;
    TRY(region_slice(job, map, at, header->marks_size, &marks));
    TRY(region_slice(job, map, at += marks.size, header->names_size, &names));
    at += names.size;
    TRY(region_slice(job, map, at, map->size - at, &copy));
    const seq_mark *end = &header->end;
    if (marks.size % sizeof(seq_mark) || names.size % 8 || end->place > end->offset ||
        (file->marks.computed && (marks.size || end->place != end->offset)) ||
        (!header->streamed && end->offset != header->stamp.size))
        return region_fail(job, map);
    if (header->streamed && file->source.kind == SEQ_SOURCE_ARCHIVE)
        TRY(seq_source_attach(job, &file->source, &copy, end->offset, header->stamp.size));
    file->marks.stored = marks;
    file->marks.end = *end;
    if (verdict->state == SEQUENCE_MAP_SAME) {
        file->marks.complete = true;
        file->may_be_reread = header->flags & MAY_BE_REREAD;
        file->names.table = names;
        bool trusted =
            !verdict->hashed ||
            (file->prefix_trusted && seq_stamp_is_current(&file->source.stamp, file->source.fd));
        file->identity = (seq_identity){true, trusted, header->fingerprint};
        return EDUCE_OK;
    }
    size_t page = seq_hash_page(data, file);
    file->hashed_pages = header->stamp.size / page * page;
    file->identity.fingerprint.pages = header->fingerprint.pages;
    TRY(keep_stable_marks(job, &file->marks, &verdict->stable));
    if (header->flags & MAY_BE_REREAD)
        verdict->stable = 0;
    return EDUCE_OK;
}

static educe_status attach_anew(educe_job *job, educe_data *data, seq_file *file,
                                const map_header *header, const region *map, uint64_t begin,
                                uint64_t end, sequence_map_verdict *verdict) {
    region own;
    TRY(region_slice(job, map, begin, end - begin, &own));
    sequence_reader_release(&data->reader);
    data->prepared = false;
    detach_file(file);
    educe_status status = attach_file(job, data, file, header, &own, verdict);
    file->attached = true;
    if (status != EDUCE_OK)
        detach_file(file);
    return status;
}

static educe_status attach_rearranged(educe_job *job, educe_data *data, const map_header *headers,
                                      const region *map, sequence_map_verdict *verdicts,
                                      uint64_t count) {
    uint64_t at = data->file_count * sizeof *headers, table_size = data->file_count * sizeof at;
    if (map->size == at)
        return EDUCE_OK;
    const uint64_t *ends;
    region order;
    TRY(region_get(job, map, map->size - table_size, table_size, &ends));
    for (size_t i = 0; i < data->file_count; at = ends[i++])
        TRY(attach_anew(job, data, &data->files[i], &headers[i], map, at, ends[i], &verdicts[i]));
    TRY(region_slice(job, map, at, map->size - table_size - at, &order));
    return data->arrangement.built ? EDUCE_OK : seq_arrangement_attach(job, data, &order, count);
}

educe_status sequence_map_attach(educe_job *job, educe_data *data, size_t part, const region *map,
                                 sequence_map_verdict *verdict) {
    *verdict = (sequence_map_verdict){0};
    AUTO_FREE sequence_map_verdict *verdicts = NULL;
    TRY(ALLOCATE(job, verdicts, files_in_part(data)));
    const map_header *headers = NULL;
    for (size_t i = 0; i < files_in_part(data) && verdict->state != SEQUENCE_MAP_STALE; i++) {
        TRY(region_get(job, map, 0, (i + 1) * sizeof *headers, &headers));
        if (headers[i].magic != MAGIC)
            return region_fail(job, map);
        TRY(compare_file(job, data, &data->files[part + i], &headers[i], &verdicts[i]));
        if (verdicts[i].state >= verdict->state) {
            verdict->state = verdicts[i].state;
            verdict->reason = verdicts[i].reason;
        }
        verdict->hashed |= verdicts[i].hashed;
        verdict->stable += headers[i].end.place;
    }
    if (verdict->state == SEQUENCE_MAP_STALE || !headers ||
        (verdict->state == SEQUENCE_MAP_GROWN && sequence_is_rearranged(data))) {
        verdict->stable = 0;
        return EDUCE_OK;
    }
    region rest = *map, findings = {0};
    if (headers->flags & HAS_FINDINGS)
        TRY(seq_findings_split_off(job, &rest, &findings));
    if (findings.size && verdict->state == SEQUENCE_MAP_SAME && stores_findings(data))
        TRY(seq_findings_restore(job, data, &findings));
    if (!sequence_is_rearranged(data))
        return attach_anew(job, data, &data->files[part], headers, &rest, sizeof *headers,
                           rest.size, verdict);
    educe_status status = attach_rearranged(job, data, headers, &rest, verdicts, verdict->stable);
    if (status != EDUCE_OK)
        sequence_map_detach(data);
    return status;
}

void sequence_map_detach(educe_data *data) {
    if (data->arrangement.attached)
        seq_arrangement_release(&data->arrangement);
    for (seq_file *file = data->files; file < data->files + data->file_count; file++)
        if (file->attached) {
            sequence_reader_release(&data->reader);
            data->prepared = false;
            detach_file(file);
        }
}
