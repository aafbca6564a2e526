/* Positions as people write them: a prefix that names a file or a record, and a number. */
#include "rule/sequence/access/reader_state.h"

#include <inttypes.h>
#include <stdio.h>

static const char *base_name(sequence_text path) {
    const char *slash = memrchr(path.bytes, '/', path.size);
    return slash ? slash + 1 : path.bytes;
}

static bool names_file(sequence_text written, const seq_file *file, bool loosely) {
    sequence_text name = seq_text_of(file->source.name);
    if (!loosely)
        return seq_text_equal(written, name);
    if (file->source.standard_input)
        return seq_text_equal(written, seq_text_of("-")) ||
               seq_text_equal(written, seq_text_of("(standard input)"));
    const char *last = base_name(written);
    return seq_text_equal((sequence_text){last, (size_t)(written.bytes + written.size - last)},
                          seq_text_of(base_name(name)));
}

/* By its path as given, or else by the last part of it. NULL unless exactly one fits. */
static seq_file *find_file(const educe_data *data, sequence_text written) {
    seq_file *found = NULL;
    size_t count = 0;
    for (int loosely = 0; loosely <= 1 && !count && written.size; loosely++)
        for (seq_file *file = data->files; file < data->files + data->file_count; file++)
            if (names_file(written, file, loosely)) {
                found = file;
                count++;
            }
    return count == 1 ? found : NULL;
}

static bool parse_number(sequence_text text, uint64_t *number) {
    *number = 0;
    for (size_t i = 0; i < text.size; i++)
        if (!seq_is_digit(text.bytes[i]) || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, text.bytes[i] - '0', number))
            return false;
    return text.size > 0;
}

typedef struct {
    seq_file *file;
    uint64_t number;
    size_t count; /* of the records that fit */
} record_match;

static educe_status need_names(educe_job *job, educe_data *data, seq_file *file) {
    return file->names.table.size ? EDUCE_OK : seq_index_names(job, data, file);
}

static educe_status match_names(educe_job *job, sequence_reader *reader, seq_file *file,
                                sequence_text name, record_match *match) {
    AUTO_FREE vec_u32 marks = {0};
    TRY(need_names(job, reader->data, file));
    TRY(seq_names_find(job, &file->names, seq_marks_count(&file->marks), name, &marks));
    for (size_t m = 0; m < marks.count && match->count < 2; m++) {
        reader->ahead = 0;
        TRY(seq_load_mark(job, reader, file, marks.items[m], 0));
        const seq_piece *piece = &reader->piece;
        for (size_t h = 0; h < piece->headers.count; h++)
            if (seq_text_equal(seq_header_name(piece, h), name))
                *match = (record_match){file, reader->from.headers + h + 1, match->count + 1};
    }
    return EDUCE_OK;
}

static educe_status load_line(educe_job *job, sequence_reader *reader, seq_file *file,
                              uint64_t line) {
    bool here = reader->file == file && line >= reader->from.line;
    if (here && line < reader->to.line)
        return EDUCE_OK;
    bool near = here && line - reader->to.line < reader->piece.lines / 4;
    reader->ahead = near ? MIN(2 * reader->piece.size, reader->data->chunk_bytes) : 0;
    uint64_t index;
    TRY(seq_marks_find(job, &file->marks, SEQ_BY_LINE, line, &index));
    return seq_load_mark(job, reader, file, index, 0);
}

static educe_status match_trace(educe_job *job, sequence_reader *reader, seq_file *file,
                                sequence_text name, record_match *match) {
    uint64_t line;
    if (!parse_number(name, &line))
        return EDUCE_OK;
    TRY(load_line(job, reader, file, line));
    for (size_t h = 0; h < reader->piece.headers.count; h++)
        if (seq_line_at(reader, reader->piece.headers.items[h].begin) == line)
            *match = (record_match){file, reader->from.headers + h + 1, match->count + 1};
    return EDUCE_OK;
}

/* An empty name fits every record. */
static educe_status match_records(educe_job *job, sequence_reader *reader, seq_file *file,
                                  sequence_text name, record_match *match) {
    uint64_t headers = file->marks.end.headers;
    if (!name.size && headers)
        *match = (record_match){file, 1, match->count + headers};
    if (!name.size || !headers)
        return EDUCE_OK;
    return (file->layout.shape == SEQ_TRACE ? match_trace : match_names)(job, reader, file, name,
                                                                         match);
}

/* Names and paths may hold colons themselves, so each reading of the prefix is tried. */
static educe_status match_prefix(educe_job *job, sequence_reader *reader, sequence_text prefix,
                                 record_match *match) {
    educe_data *data = reader->data;
    for (size_t end = 1; end <= prefix.size && !match->count; end++) {
        seq_file *file = end < prefix.size && prefix.bytes[end] == ':'
                             ? find_file(data, (sequence_text){prefix.bytes, end})
                             : NULL;
        if (file)
            TRY(match_records(job, reader, file,
                              (sequence_text){prefix.bytes + end + 1, prefix.size - end - 1},
                              match));
    }
    if (match->count)
        return EDUCE_OK;
    for (size_t i = 0; i < data->file_count; i++)
        TRY(match_records(job, reader, &data->files[i], prefix, match));
    seq_file *file = match->count ? NULL : find_file(data, prefix);
    return file ? match_records(job, reader, file, seq_text_of(""), match) : EDUCE_OK;
}

static educe_status fail_record(educe_job *job, sequence_reader *reader, sequence_text prefix,
                                const record_match *match) {
    educe_data *data = reader->data;
    bool trace = data->format == EDUCE_DATA_TRACE;
    if (match->count && (!prefix.size || find_file(data, prefix)))
        return job_fail(job, EDUCE_BAD_INPUT, "the data has several %s; write the position as %s",
                        trace ? "traces" : "sequences", trace ? "line:step" : "name:offset");
    if (match->count)
        return job_fail(job, EDUCE_BAD_INPUT, "several sequences are named '%.*s'%s",
                        SEQ_EXCERPT(prefix),
                        data->file_count > 1 ? "; put the file before it" : "");
    if (!data->files->marks.end.headers || trace)
        return job_fail(job, EDUCE_BAD_INPUT, "unknown %s '%.*s'", trace ? "trace" : "sequence",
                        SEQ_EXCERPT(prefix));
    TRY(seq_load_record(job, reader, data->files, 1));
    return job_fail(job, EDUCE_BAD_INPUT,
                    "unknown sequence '%.*s'; the first in the data is '%.80s'",
                    SEQ_EXCERPT(prefix), reader->record.name.bytes);
}

static educe_status scope_of_record(educe_job *job, sequence_reader *reader, sequence_text prefix,
                                    seq_scope *scope) {
    record_match match = {0};
    TRY(match_prefix(job, reader, prefix, &match));
    if (match.count != 1)
        return fail_record(job, reader, prefix, &match);
    TRY(seq_load_record(job, reader, match.file, match.number));
    scope->first = reader->record.first;
    uint64_t end = match.file->marks.end.place;
    if (match.number < match.file->marks.end.headers) {
        TRY(seq_load_record(job, reader, match.file, match.number + 1));
        end = reader->record.first;
    }
    if (scope->first > end || end > match.file->marks.end.place)
        return region_fail(job, &match.file->marks.stored);
    scope->count = end - scope->first;
    scope->file = match.file;
    return EDUCE_OK;
}

static educe_status scope_of_file(educe_job *job, const educe_data *data, sequence_text prefix,
                                  seq_scope *scope) {
    if (!prefix.size && data->file_count > 1)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "there are several data files; write the position as file:position");
    scope->file = prefix.size ? find_file(data, prefix) : data->files;
    if (!scope->file)
        return job_fail(job, EDUCE_BAD_INPUT, "'%.*s' does not name one of the data files",
                        SEQ_EXCERPT(prefix));
    const seq_mark *end = &scope->file->marks.end;
    scope->first = 0;
    scope->count = seq_is_numbered_by_line(&scope->file->layout) ? end->line - 1 : end->place;
    return EDUCE_OK;
}

static educe_status enter_scope(educe_job *job, sequence_reader *reader, sequence_text prefix) {
    seq_scope *scope = &reader->scope;
    if (scope->file &&
        seq_text_equal(prefix, (sequence_text){scope->prefix.bytes, scope->prefix.size}))
        return EDUCE_OK;
    *scope = (seq_scope){.prefix = {scope->prefix.bytes, 0, scope->prefix.capacity, false}};
    prefix.bytes = prefix.size ? prefix.bytes : "";
    TRY(sequence_prepare(job, reader->data));
    text_add(&scope->prefix, prefix.bytes, prefix.size);
    TRY(text_finish(job, &scope->prefix));
    return seq_has_headers(&reader->data->files->layout)
               ? scope_of_record(job, reader, prefix, scope)
               : scope_of_file(job, reader->data, prefix, scope);
}

static educe_status check_number(educe_job *job, const seq_scope *scope, uint64_t number) {
    static const char *const COUNTED[] = {
        [SEQ_BYTES] = "bytes", [SEQ_CHARS] = "characters", [SEQ_FASTA] = "bases",
        [SEQ_FASTQ] = "bases", [SEQ_WORDS] = "words",      [SEQ_TOKENS] = "tokens",
        [SEQ_LINES] = "lines", [SEQ_TABLE] = "lines",      [SEQ_CONLL] = "lines",
        [SEQ_TRACE] = "steps"};
    if (!number)
        return job_fail(job, EDUCE_BAD_INPUT, "position 0 is out of range: positions count from 1");
    if (number <= scope->count)
        return EDUCE_OK;
    return job_fail(job, EDUCE_BAD_INPUT,
                    "position %" PRIu64 " is out of range: %.200s has %" PRIu64 " %s", number,
                    scope->prefix.size ? scope->prefix.bytes : scope->file->source.name,
                    scope->count, COUNTED[scope->file->layout.shape]);
}

/* How many rows start before a line, and whether one starts on it. A block with as many rows as
 * lines need not be read. */
static educe_status rows_before(educe_job *job, sequence_reader *reader, uint64_t line,
                                uint64_t *place, bool *starts) {
    seq_scope *scope = &reader->scope;
    const seq_marks *marks = &scope->file->marks;
    *starts = false;
    *place = line < marks->end.line ? 0 : marks->end.place;
    if (line < scope->file->layout.start_line || line >= marks->end.line)
        return EDUCE_OK;
    if (line < scope->from.line || line >= scope->to.line) {
        uint64_t index;
        TRY(seq_marks_find(job, marks, SEQ_BY_LINE, line, &index));
        TRY(seq_marks_get(job, marks, index, &scope->from));
        TRY(seq_marks_get(job, marks, index + 1, &scope->to));
    }
    *starts = scope->to.line - scope->from.line == scope->to.place - scope->from.place;
    *place = scope->from.place + (line - scope->from.line);
    if (!*starts) {
        TRY(load_line(job, reader, scope->file, line));
        const seq_piece *piece = &reader->piece;
        size_t low = 0, high = piece->count;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (seq_line_at(reader, piece->begins.items[middle]) < line)
                low = middle + 1;
            else
                high = middle;
        }
        *place = reader->from.place + low;
        *starts = low < piece->count && seq_line_at(reader, piece->begins.items[low]) == line;
    }
    return *place < marks->end.place + !*starts ? EDUCE_OK : region_fail(job, &marks->stored);
}

/* The first place whose number is at least this one, and whether it is this one. A line in the
 * middle of an event stands for that event if `within`. */
static educe_status find_place(educe_job *job, sequence_reader *reader, uint64_t number,
                               bool within, uint64_t *place, bool *exact) {
    const seq_file *file = reader->scope.file;
    const seq_mark *end = &file->marks.end;
    *place = reader->scope.first + number - 1;
    *exact = true;
    if (seq_is_numbered_by_line(&file->layout) && end->line - 1 != end->place)
        TRY(rows_before(job, reader, number, place, exact));
    if (within && file->layout.join && !*exact && *place) {
        --*place;
        *exact = true;
    }
    *place += file->first;
    return EDUCE_OK;
}

educe_status sequence_resolve(educe_job *job, sequence_reader *reader, sequence_text prefix,
                              uint64_t number, uint64_t *ordinal) {
    TRY(enter_scope(job, reader, prefix));
    TRY(check_number(job, &reader->scope, number));
    uint64_t place;
    bool exact;
    TRY(find_place(job, reader, number, true, &place, &exact));
    const seq_file *file = reader->scope.file;
    if (!exact)
        return job_fail(job, EDUCE_BAD_INPUT, "line %" PRIu64 " of %s is not a row: it is %s",
                        number, file->source.name,
                        number < file->layout.start_line ? "the header, or above it"
                        : file->layout.shape == SEQ_CONLL
                            ? "blank, a comment, a range of words or an empty node"
                            : "blank, or goes on from the line before");
    *ordinal = sequence_ordinal_at_place(reader->data, place);
    return EDUCE_OK;
}

educe_status sequence_resolve_range(educe_job *job, sequence_reader *reader, sequence_text prefix,
                                    uint64_t low, uint64_t high, uint64_t *begin, uint64_t *end) {
    TRY(enter_scope(job, reader, prefix));
    TRY(check_number(job, &reader->scope, low));
    TRY(check_number(job, &reader->scope, high));
    bool exact;
    TRY(find_place(job, reader, low, true, begin, &exact));
    TRY(find_place(job, reader, high + 1, false, end, &exact));
    *end = MAX(*begin, *end);
    return EDUCE_OK;
}

educe_status sequence_parse_position(educe_job *job, sequence_reader *reader, sequence_text written,
                                     uint64_t *ordinal) {
    const char *colon = memrchr(written.bytes, ':', written.size);
    sequence_text prefix = {written.bytes, colon ? (size_t)(colon - written.bytes) : 0};
    size_t skipped = prefix.size + (colon != NULL);
    uint64_t number;
    if (!parse_number((sequence_text){written.bytes + skipped, written.size - skipped}, &number))
        return job_fail(job, EDUCE_BAD_INPUT, "'%.*s' is not a position", SEQ_EXCERPT(written));
    return sequence_resolve(job, reader, prefix, number, ordinal);
}

static bool write_part(educe_writer writer, const char *part) {
    return writer.write(writer.user, part, strlen(part)) && writer.write(writer.user, ":", 1);
}

bool educe_position_write(const educe_data *data, const educe_position *position,
                          educe_writer writer) {
    char digits[20], *end = digits + sizeof digits, *first = end;
    uint64_t rest = position->number;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    const char *file = data->file_count > 1 ? educe_data_file_name(data, position->file) : NULL;
    return (!file || write_part(writer, file)) &&
           (!position->record || write_part(writer, position->record)) &&
           writer.write(writer.user, first, (size_t)(end - first));
}

educe_status sequence_format_position(educe_job *job, sequence_reader *reader, uint64_t ordinal,
                                      text_buffer *text) {
    sequence_item item;
    TRY(sequence_prepare(job, reader->data));
    TRY(sequence_read(job, reader, sequence_place_of(reader->data, ordinal), &item));
    educe_position_write(reader->data, &item.position, text_writer(text));
    return text_finish(job, text);
}

static educe_status ready_reader(educe_job *job, educe_data *data) {
    TRY(sequence_prepare(job, data));
    return data->reader ? EDUCE_OK : sequence_reader_new(job, data, NULL, &data->reader);
}

educe_status educe_data_count(educe_job *job, educe_data *data, uint64_t *count) {
    TRY(sequence_prepare(job, data));
    *count = data->count;
    return EDUCE_OK;
}

educe_status educe_data_position(educe_job *job, educe_data *data, uint64_t index,
                                 educe_position *out) {
    sequence_item item;
    TRY(ready_reader(job, data));
    TRY(sequence_read(job, data->reader, index, &item));
    const char *name = item.position.record;
    if (name) {
        uint32_t number;
        TRY(intern(job, &data->record_names, name, strlen(name), &number));
        item.position.record = data->record_names.keys.items[number].bytes;
    }
    *out = item.position;
    return EDUCE_OK;
}

educe_status educe_position_parse(educe_job *job, educe_data *data, const char *text,
                                  educe_position *out) {
    uint64_t ordinal;
    TRY(ready_reader(job, data));
    TRY(sequence_parse_position(job, data->reader, seq_text_of(text), &ordinal));
    return educe_data_position(job, data, sequence_place_of(data, ordinal), out);
}

educe_status educe_data_write_text(educe_job *job, educe_data *data, const educe_position *position,
                                   educe_writer writer) {
    if (position->file >= data->file_count)
        return job_fail(job, EDUCE_BAD_INPUT, "the data has no file with the index %zu",
                        position->file);
    AUTO_FREE text_buffer written = {0};
    educe_position_write(data, position, text_writer(&written));
    TRY(text_finish(job, &written));
    uint64_t ordinal;
    sequence_item item;
    TRY(ready_reader(job, data));
    TRY(sequence_parse_position(job, data->reader, (sequence_text){written.bytes, written.size},
                                &ordinal));
    TRY(sequence_read(job, data->reader, sequence_place_of(data, ordinal), &item));
    return job_write(job, writer, item.text.bytes, item.text.size);
}
