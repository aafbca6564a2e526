#include "rule/sequence/access/arranged.h"
#include "rule/sequence/access/reader_state.h"
#include "rule/sequence/kernels/bit_ranges.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LARGEST_BLOCK = 4 * SEQ_MAX_ITEM_BYTES
};

educe_status sequence_reader_new(educe_job *job, educe_data *data, sequence_tests *tests,
                                 sequence_reader **out) {
    if (tests && sequence_is_rearranged(data))
        TRY(seq_arrange(job, data, tests, NULL));
    if (tests)
        TRY(sequence_prepare(job, data));
    TRY(ALLOCATE(job, *out, 1));
    (*out)->data = data;
    (*out)->tests = tests;
    return EDUCE_OK;
}

void sequence_reader_release(sequence_reader **slot) {
    sequence_reader *reader = TAKE(*slot);
    if (!reader)
        return;
    seq_piece_release(&reader->piece);
    seq_evaluator_release(&reader->evaluator);
    seq_buffer_release(&reader->planes);
    free(reader->bytes.items);
    free(reader->cell.items);
    seq_keys_release(&reader->keys);
    free(reader->record.name.bytes);
    free(reader->oldest.name.bytes);
    free(reader->scope.prefix.bytes);
    free(reader);
}

static educe_status fail_mismatch(educe_job *job, const seq_file *file) {
    if (file->marks.stored.size)
        return job_fail_at(job, EDUCE_STALE, file->source.name, 0, 0,
                           "the data does not agree with its index; build that again");
    return job_fail_at(job, EDUCE_IO_ERROR, file->source.name, 0, 0,
                       "the file changed while being read");
}

static educe_status choose_block(educe_job *job, sequence_reader *reader, const seq_file *file,
                                 uint64_t index, uint64_t until) {
    uint64_t count = seq_marks_count(&file->marks), size;
    TRY(seq_marks_get(job, &file->marks, index, &reader->from));
    do {
        TRY(seq_marks_get(job, &file->marks, ++index, &reader->to));
        size = reader->to.offset - reader->from.offset;
    } while (index < count && size < reader->data->chunk_bytes &&
             (reader->to.place < until || size < reader->ahead));
    return size <= LARGEST_BLOCK ? EDUCE_OK : fail_mismatch(job, file);
}

static void begin_block(sequence_reader *reader, seq_file *file) {
    reader->file = file;
    reader->evaluated = false;
    reader->index = SIZE_MAX;
}

static void exchange_pieces(sequence_reader *reader) {
    seq_piece held = reader->piece;
    reader->piece = *reader->loan.piece;
    *reader->loan.piece = held;
    reader->loan.taken = !reader->loan.taken;
    reader->file = NULL;
}

void seq_lend_piece(sequence_reader *reader, const seq_file *file, seq_piece *piece) {
    seq_file *files = reader->data->files;
    reader->loan = (seq_loan){.file = &files[file - files], .piece = piece};
}

void seq_end_loan(sequence_reader *reader) {
    if (reader->loan.taken)
        exchange_pieces(reader);
    reader->loan = (seq_loan){0};
}

static bool is_lent(const seq_loan *loan, const seq_file *file, uint64_t place) {
    return loan->file == file && !loan->taken && place >= loan->piece->from.place &&
           place < loan->piece->to.place;
}

static educe_status take_loan(educe_job *job, sequence_reader *reader) {
    TRY(seq_piece_list(job, reader->loan.piece));
    exchange_pieces(reader);
    reader->from = reader->piece.from;
    reader->to = reader->piece.to;
    begin_block(reader, reader->loan.file);
    return EDUCE_OK;
}

educe_status seq_load_mark(educe_job *job, sequence_reader *reader, seq_file *file, uint64_t index,
                           uint64_t until) {
    if (reader->loan.taken)
        exchange_pieces(reader);
    reader->file = NULL;
    TRY(job_check(job));
    TRY(choose_block(job, reader, file, index, until));
    const seq_mark *from = &reader->from, *to = &reader->to;
    size_t size = to->offset - from->offset, got;
    size_t wanted = size + (reader->tests ? reader->tests->lookahead : 0);
    TRY(VEC_RESERVE(job, reader->bytes, wanted + SEQ_SLACK));
    TRY(seq_source_read(job, &file->source, from->offset, reader->bytes.items, wanted, &got));
    memset(reader->bytes.items + got, 0, SEQ_SLACK);
    seq_piece *piece = &reader->piece;
    seq_piece_begin(piece, &file->layout, job->kernels, reader->bytes.items, MIN(got, size),
                    from->section);
    piece->lookahead = got - piece->size;
    if (seq_piece_split(job, piece) != EDUCE_OK)
        return seq_piece_locate(job, piece, file->source.name, from->line);
    TRY(seq_piece_list(job, piece));
    if (got < size || to->place < from->place || piece->count != to->place - from->place ||
        piece->headers.count != (uint64_t)to->headers - (uint64_t)from->headers)
        return fail_mismatch(job, file);
    piece->starts.items[0] |= from->starts_record;
    begin_block(reader, file);
    return EDUCE_OK;
}

static bool holds(const sequence_reader *reader, const seq_file *file, uint64_t place) {
    return reader->file == file && place >= reader->from.place && place < reader->to.place;
}

static educe_status load_place(educe_job *job, sequence_reader *reader, seq_file *file,
                               uint64_t place, uint64_t until) {
    if (is_lent(&reader->loan, file, place))
        return take_loan(job, reader);
    size_t count = reader->piece.count;
    bool ascending = reader->file == file && place >= reader->from.place &&
                     place <= reader->to.place + MIN(count, count * reader->data->mark_bytes /
                                                                (reader->piece.size + 1));
    reader->ahead = ascending ? MIN(2 * reader->piece.size, reader->data->chunk_bytes) : 0;
    uint64_t index;
    TRY(seq_marks_find(job, &file->marks, SEQ_BY_PLACE, place, &index));
    TRY(seq_load_mark(job, reader, file, index, until));
    return holds(reader, file, place) ? EDUCE_OK : fail_mismatch(job, file);
}

/* The file of a place, which then counts from that file's start. */
static educe_status find_file(educe_job *job, const sequence_reader *reader, uint64_t *place,
                              seq_file **file) {
    seq_file *files = reader->data->files;
    size_t low = 0, high = reader->data->file_count;
    while (low + 1 < high) {
        size_t middle = (low + high) / 2;
        *(files[middle].first <= *place ? &low : &high) = middle;
    }
    *file = &files[low];
    if (*place - files[low].first >= files[low].marks.end.place)
        return job_fail(job, EDUCE_BAD_INPUT, "the data has no position with the index %" PRIu64,
                        *place);
    *place -= files[low].first;
    return EDUCE_OK;
}

/* Brings the block to a place of the data, and if possible to the `count` from there on. Gives the
 * place's index in the piece, and how many of them are there. */
static educe_status reach(educe_job *job, sequence_reader *reader, uint64_t place, uint64_t count,
                          size_t *index, size_t *available) {
    seq_file *file;
    TRY(find_file(job, reader, &place, &file));
    uint64_t until = place + MIN(count, file->marks.end.place - place);
    /* Reading a short stretch in one block spares the next request, which overlaps it, a reload. */
    bool short_request = until - place <= reader->piece.count;
    if (!holds(reader, file, place) ||
        (short_request && until > reader->to.place && !reader->loan.taken))
        TRY(load_place(job, reader, file, place, until));
    *index = place - reader->from.place;
    *available = MIN(until, reader->to.place) - place;
    return EDUCE_OK;
}

static educe_status copy_planes(educe_job *job, sequence_reader *reader, size_t bits) {
    const seq_buffer *planes = &reader->planes;
    TRY(seq_buffer_reserve(job, &reader->planes, reader->tests->count, bits));
    uint64_t end = MIN(reader->data->count, (uint64_t)MAX(planes->base + (int64_t)bits, 0));
    for (uint64_t place = (uint64_t)MAX(planes->base, 0); place < end;) {
        size_t index, count;
        TRY(reach(job, reader, place, end - place, &index, &count));
        seq_piece *piece = &reader->piece;
        if (!reader->evaluated &&
            seq_evaluate(job, reader->tests, piece, &reader->evaluator) != EDUCE_OK)
            return seq_piece_locate(job, piece, reader->file->source.name, reader->from.line);
        reader->evaluated = true;
        seq_evaluator_copy(&reader->evaluator, reader->tests, piece, index, count, planes,
                           place - (uint64_t)planes->base);
        place += count;
    }
    seq_buffer_finish(planes, reader->tests, bits, reader->data->count, false);
    return EDUCE_OK;
}

educe_status sequence_read_planes(educe_job *job, sequence_reader *reader, uint64_t first,
                                  size_t count, size_t before, size_t after, sequence_span *span) {
    size_t lead = bits_words(before) * 64, bits = lead + bits_words(count) * 64 + after;
    reader->planes.base = (int64_t)first - (int64_t)lead;
    TRY(sequence_is_rearranged(reader->data)
            ? seq_arranged_planes(job, reader->tests, &reader->planes, bits)
            : copy_planes(job, reader, bits));
    *span = seq_buffer_span(&reader->planes, reader->tests->count, first, count);
    span->last = first + count >= reader->data->count;
    return EDUCE_OK;
}

static educe_status set_record(educe_job *job, seq_record *record, const seq_file *file,
                               uint64_t number, uint64_t first, sequence_text name) {
    record->file = NULL;
    record->name.size = 0;
    record->name.failed = false;
    text_add(&record->name, name.bytes, name.size);
    TRY(text_finish(job, &record->name));
    *record = (seq_record){file, number, first, record->name};
    return EDUCE_OK;
}

static educe_status copy_record(educe_job *job, seq_record *to, const seq_record *from) {
    return set_record(job, to, from->file, from->number, from->first,
                      (sequence_text){from->name.bytes, from->name.size});
}

static bool holds_header(const sequence_reader *reader, const seq_file *file, uint64_t number) {
    return reader->file == file && number > reader->from.headers && number <= reader->to.headers;
}

educe_status seq_load_record(educe_job *job, sequence_reader *reader, seq_file *file,
                             uint64_t number) {
    if (reader->record.file == file && reader->record.number == number)
        return EDUCE_OK;
    reader->record_end = 0;
    if (reader->oldest.file == file && reader->oldest.number == number)
        return copy_record(job, &reader->record, &reader->oldest);
    if (!number)
        return set_record(job, &reader->record, file, 0, 0, seq_text_of(""));
    if (!holds_header(reader, file, number)) {
        uint64_t mark;
        reader->ahead = 0;
        TRY(seq_marks_find(job, &file->marks, SEQ_BY_HEADERS, number - 1, &mark));
        TRY(seq_load_mark(job, reader, file, mark, 0));
        if (!holds_header(reader, file, number))
            return fail_mismatch(job, file);
    }
    size_t index = number - reader->from.headers - 1;
    const seq_header *header = &reader->piece.headers.items[index];
    sequence_text name = seq_header_name(&reader->piece, index);
    char line[24];
    if (file->layout.shape == SEQ_TRACE)
        name = (sequence_text){line, (size_t)snprintf(line, sizeof line, "%" PRIu64,
                                                      seq_line_at(reader, header->begin))};
    return set_record(job, &reader->record, file, number, reader->from.place + header->first, name);
}

/* For a place that the block holds, and holds again afterwards. */
static educe_status enter_record(educe_job *job, sequence_reader *reader, uint64_t place) {
    seq_file *file = reader->file;
    const seq_piece *piece = &reader->piece;
    size_t headers = seq_piece_headers_before(piece, place - reader->from.place);
    uint64_t end =
        reader->from.place +
        (headers < piece->headers.count ? piece->headers.items[headers].first : piece->count);
    TRY(seq_load_record(job, reader, file, reader->from.headers + headers));
    reader->record_end = end;
    return holds(reader, file, place) ? EDUCE_OK : load_place(job, reader, file, place, 0);
}

/* Stepping to a letter nearby is cheaper than searching for it. */
static void move_to(sequence_reader *reader, size_t index) {
    const seq_piece *piece = &reader->piece;
    bool sparse = !piece->dense && !seq_has_items(piece->layout);
    if (sparse && index >= reader->index && index - reader->index <= 4)
        for (size_t at = reader->index; at < index; at++)
            reader->offset = bits_next(piece->keep.bits.items, reader->offset + 1, piece->size);
    else
        reader->offset = seq_piece_offset_of(piece, index);
    reader->index = index;
}

static sequence_text current_text(sequence_reader *reader) {
    const seq_piece *piece = &reader->piece;
    if (seq_has_items(piece->layout))
        return seq_piece_item(piece, reader->index);
    sequence_text text = seq_piece_text(piece, reader->offset, reader->offset + 1);
    uint32_t code;
    if (piece->layout->shape == SEQ_CHARS)
        text.size = seq_decode(text.bytes, piece->size - reader->offset, &code);
    if (seq_has_bases(piece->layout)) {
        reader->base = (char)seq_base((uint8_t)text.bytes[0], reader->data->strand);
        text.bytes = &reader->base;
    }
    return text;
}

educe_status sequence_read(educe_job *job, sequence_reader *reader, uint64_t place,
                           sequence_item *item) {
    if (!reader->file || !holds(reader, reader->file, place - reader->file->first)) {
        size_t index, count;
        TRY(reach(job, reader, place, 1, &index, &count));
    }
    const seq_file *file = reader->file;
    const seq_layout *layout = &file->layout;
    const seq_record *record = &reader->record;
    uint64_t local = place - file->first;
    educe_position position = {(size_t)(file - reader->data->files), NULL, local + 1};
    if (seq_has_headers(layout)) {
        if (record->file != file || local < record->first || local >= reader->record_end)
            TRY(enter_record(job, reader, local));
        position.record = record->name.bytes;
        position.number -= record->first;
    }
    size_t index = local - reader->from.place;
    move_to(reader, index);
    item->line = layout->shape == SEQ_BYTES    ? 0
                 : seq_has_plain_lines(layout) ? local + 1
                                               : seq_line_at(reader, reader->offset);
    position.number = seq_is_numbered_by_line(layout) ? item->line : position.number;
    item->position = position;
    item->text = current_text(reader);
    item->starts_record = !place || bits_get(reader->piece.starts.items, index);
    return EDUCE_OK;
}

educe_status sequence_read_cell(educe_job *job, sequence_reader *reader, size_t column,
                                sequence_text *cell) {
    seq_piece *plain;
    TRY(seq_piece_plain(job, &reader->piece, &plain));
    if (seq_cell_value(job, plain, reader->index, column, &reader->cell, cell) != EDUCE_OK)
        return seq_piece_locate(job, &reader->piece, reader->file->source.name, reader->from.line);
    return EDUCE_OK;
}

educe_status sequence_read_plain(educe_job *job, sequence_reader *reader, sequence_text *text) {
    seq_piece *plain;
    TRY(seq_piece_plain(job, &reader->piece, &plain));
    *text = plain == &reader->piece ? current_text(reader) : seq_piece_item(plain, reader->index);
    return EDUCE_OK;
}

educe_status sequence_read_group_key(educe_job *job, sequence_reader *reader, text_buffer *key) {
    seq_piece *plain;
    TRY(seq_piece_plain(job, &reader->piece, &plain));
    return seq_key_write(job, &reader->data->group, '\t', plain, reader->index, &reader->keys, key);
}

educe_status sequence_read_key(educe_job *job, sequence_reader *reader, size_t *begin,
                               size_t *end) {
    const seq_key *group = &reader->data->group;
    const seq_regex *regex = NULL;
    for (size_t i = group->parts.count; i-- > 0;)
        regex = group->parts.items[i].regex.code ? &group->parts.items[i].regex : regex;
    *begin = *end = 0;
    if (!regex)
        return EDUCE_OK;
    seq_matcher *matcher = &reader->piece.matcher;
    sequence_text text;
    TRY(sequence_read_plain(job, reader, &text));
    sequence_text subject = text;
    bool matched;
    if (reader->piece.wide)
        TRY(seq_mend(job, &subject, &matcher->mended));
    matcher->ascii = !reader->piece.wide;
    TRY(seq_regex_match(job, regex, matcher, subject, &matched));
    sequence_text key = matched ? seq_regex_capture(regex, matcher, subject) : (sequence_text){0};
    if (key.bytes) {
        *begin = seq_unmend(text, (size_t)(key.bytes - subject.bytes));
        *end = seq_unmend(text, (size_t)(key.bytes - subject.bytes) + key.size);
    }
    return EDUCE_OK;
}

static void add_bases(sequence_reader *reader, size_t count, text_buffer *text) {
    const seq_piece *piece = &reader->piece;
    size_t start = text->size;
    for (size_t at = reader->offset, left = count, run; left; at += run, left -= run) {
        at = bits_next(piece->keep.bits.items, at, piece->size);
        run = seq_bits_next_clear(piece->keep.bits.items, at, at + left) - at;
        text_add(text, piece->bytes + at, run);
    }
    uint8_t *bases = (uint8_t *)text->bytes;
    for (size_t i = start, end = text->size; i < end; i++)
        bases[i] = seq_upper(bases[i]);
    seq_complement(bases + start, text->size - start, reader->data->strand);
}

static void add_letters(sequence_reader *reader, size_t index, size_t count, text_buffer *text) {
    const seq_piece *piece = &reader->piece;
    move_to(reader, index);
    if (seq_has_items(piece->layout)) {
        for (size_t i = index; i < index + count; i++)
            text_add(text, seq_piece_item(piece, i).bytes, seq_piece_item(piece, i).size);
    } else if (seq_has_bases(piece->layout)) {
        add_bases(reader, count, text);
    } else {
        size_t next = index + count;
        size_t end = next < piece->count ? seq_piece_offset_of(piece, next) : piece->size;
        text_add(text, piece->bytes + reader->offset, end - reader->offset);
    }
}

educe_status sequence_read_letters(educe_job *job, sequence_reader *reader, uint64_t place,
                                   uint64_t count, text_buffer *text) {
    for (uint64_t end = place + count; place < end;) {
        size_t index, available;
        TRY(reach(job, reader, place, end - place, &index, &available));
        add_letters(reader, index, available, text);
        place += available;
    }
    return text_finish(job, text);
}

educe_status sequence_read_lines(educe_job *job, sequence_reader *reader, const uint64_t *places,
                                 size_t count, text_buffer *text, size_t *added) {
    size_t index, available, done = 0;
    TRY(reach(job, reader, places[0], 1, &index, &available));
    const seq_piece *piece = &reader->piece;
    const uint32_t *begins = piece->begins.items, *ends = piece->ends.items;
    const uint8_t *bytes = piece->bytes;
    uint64_t first = places[0] - index, end = first + piece->count;
    char *to = text_room(text, piece->size + 1 + SEQ_SLACK);
    if (!to)
        return job_no_memory(job);
    for (; done < count && places[done] < end; done++) {
        size_t item = places[done] - first, size = ends[item] - begins[item];
        /* Copying too much spares the branches on a usual line's length. */
        if (size <= SEQ_SLACK)
            memcpy(to, bytes + begins[item], SEQ_SLACK);
        else
            memcpy(to, bytes + begins[item], size);
        to += size;
        *to++ = '\n';
    }
    text_end_at(text, to);
    *added = done;
    return EDUCE_OK;
}

educe_status sequence_reader_forget(educe_job *job, sequence_reader *reader, uint64_t place) {
    educe_data *data = reader->data;
    for (seq_file *file = data->files; file < data->files + data->file_count; file++) {
        if (data->prepared || file->first >= place)
            break;
        if (!seq_source_is_stream(&file->source) || !file->marks.end.place)
            continue;
        if (file->marks.complete && place - file->first >= file->marks.end.place) {
            seq_source_forget(&file->source, UINT64_MAX);
            continue;
        }
        uint64_t index;
        seq_mark mark;
        TRY(seq_marks_find(job, &file->marks, SEQ_BY_PLACE, place - file->first, &index));
        TRY(seq_marks_get(job, &file->marks, index, &mark));
        if (seq_has_headers(&file->layout)) {
            TRY(seq_load_record(job, reader, file, mark.headers));
            TRY(copy_record(job, &reader->oldest, &reader->record));
        }
        seq_source_forget(&file->source, mark.offset);
    }
    return EDUCE_OK;
}
