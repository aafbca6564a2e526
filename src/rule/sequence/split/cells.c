/* A line is read once for all the fields that were asked for so far, in this piece or in earlier
 * ones, and only when one of them is wanted from it. */
#include "rule/sequence/split/cells.h"

#include "rule/sequence/kernels/bit_ranges.h"
#include "rule/sequence/letters/utf8.h"

enum {
    READABLE_BYTES = 16
};

static const seq_column *column_of(const seq_piece *piece, size_t column) {
    return &piece->layout->columns->all.items[column];
}

static bool is_field(const seq_piece *piece, size_t column) {
    return column != SEQUENCE_NO_COLUMN && column_of(piece, column)->kind != SEQ_COLUMN_CELL;
}

static size_t row_size(const seq_fields *fields) {
    return fields->members.wanted.count + 1;
}

static seq_span *row_of(const seq_fields *fields, size_t item) {
    return fields->rows.items + item * row_size(fields);
}

static educe_status begin_fields(educe_job *job, seq_piece *piece, bool wants_more) {
    seq_fields *fields = &piece->fields;
    fields->begun = false;
    fields->members.columns = piece->layout->columns;
    fields->read.count = 0;
    TRY(seq_piece_list(job, piece));
    TRY(VEC_RESIZE(job, fields->read, bits_words(piece->count)));
    TRY(seq_members_begin(job, &fields->members, wants_more));
    fields->begun = true;
    return EDUCE_OK;
}

static educe_status find_slot(educe_job *job, seq_piece *piece, size_t column, uint32_t *slot) {
    seq_fields *fields = &piece->fields;
    if (column >= fields->slot_of_column.count)
        TRY(VEC_RESIZE(job, fields->slot_of_column, column + 1));
    bool is_new = !fields->slot_of_column.items[column];
    if (is_new) {
        TRY(VEC_PUSH(job, fields->members.wanted, (uint32_t)column));
        fields->slot_of_column.items[column] = (uint32_t)fields->members.wanted.count;
    }
    *slot = fields->slot_of_column.items[column];
    if (is_new || !fields->begun)
        TRY(begin_fields(job, piece, is_new));
    return VEC_RESERVE(job, fields->rows, piece->count * row_size(fields));
}

static educe_status read_captures(educe_job *job, seq_piece *piece, size_t item, seq_span *row) {
    const seq_columns *columns = piece->layout->columns;
    const vec_u32 *slots = &piece->fields.slot_of_column;
    seq_matcher *matcher = &piece->matcher;
    sequence_text line = seq_piece_item(piece, item), subject = line;
    if (piece->wide)
        TRY(seq_mend(job, &subject, &matcher->mended));
    matcher->ascii = !piece->wide;
    const seq_regex *tried = NULL;
    bool matched = false;
    for (size_t i = 0; i < columns->captures.count; i++) {
        const seq_capture *capture = &columns->captures.items[i];
        uint32_t slot = capture->column < slots->count ? slots->items[capture->column] : 0;
        if (!slot || row[slot].kind != SEQ_MISSING)
            continue;
        if (tried != &columns->patterns.items[capture->pattern]) {
            tried = &columns->patterns.items[capture->pattern];
            TRY(seq_regex_match(job, tried, matcher, subject, &matched));
        }
        sequence_text text =
            matched ? seq_regex_group(matcher, capture->group, subject) : (sequence_text){0};
        if (!text.bytes)
            continue;
        size_t begin = (size_t)(text.bytes - subject.bytes), end = begin + text.size;
        if (subject.bytes != line.bytes) {
            begin = seq_unmend(line, begin);
            end = seq_unmend(line, end);
        }
        uint32_t first = piece->begins.items[item];
        row[slot] = (seq_span){first + (uint32_t)begin, first + (uint32_t)end, SEQ_PLAIN};
    }
    return job_check(job);
}

static seq_member_reader *member_reader(const educe_job *job, const seq_piece *piece) {
    seq_member_syntax syntax = piece->layout->members;
    return syntax == SEQ_JSON ? seq_json_reader(job->kernels) : syntax ? seq_read_logfmt : NULL;
}

static seq_member_request request_for(const seq_piece *piece, size_t item) {
    return (seq_member_request){piece->bytes, piece->begins.items[item], piece->ends.items[item],
                                .row = row_of(&piece->fields, item)};
}

static void clear_rows(const seq_fields *fields, size_t w, uint64_t items) {
    size_t size = row_size(fields);
    seq_span *rows = row_of(fields, w * 64);
    if (items == UINT64_MAX)
        memset(rows, 0, 64 * size * sizeof *rows);
    else
        for (; items; items &= items - 1)
            for (size_t slot = 1; slot < size; slot++)
                rows[(size_t)__builtin_ctzll(items) * size + slot].kind = SEQ_MISSING;
}

/* Those of `wanted` among the 64 items of a word. */
static educe_status read_word_of_items(educe_job *job, seq_piece *piece, size_t w,
                                       uint64_t wanted) {
    seq_fields *fields = &piece->fields;
    uint64_t unread = wanted & ~fields->read.items[w] & bits_low(piece->count - w * 64),
             others = unread;
    clear_rows(fields, w, unread);
    if (unread && piece->layout->members == SEQ_JSON) {
        seq_line_batch batch = {piece->bytes, piece->begins.items + w * 64,
                                piece->ends.items + w * 64, row_of(fields, w * 64)};
        others = seq_json_read_usual(job->kernels, &fields->members, batch, unread);
        clear_rows(fields, w, others);
    }
    seq_member_reader *read_members = member_reader(job, piece);
    for (; others && read_members; others &= others - 1) {
        size_t item = w * 64 + (size_t)__builtin_ctzll(others);
        seq_member_request line = request_for(piece, item);
        if (read_members(job, &fields->members, &line) != EDUCE_OK)
            return seq_piece_blame_item(job, piece, item);
    }
    for (uint64_t rest = piece->layout->columns->captures.count ? unread : 0; rest;
         rest &= rest - 1) {
        size_t item = w * 64 + (size_t)__builtin_ctzll(rest);
        if (read_captures(job, piece, item, row_of(fields, item)) != EDUCE_OK)
            return seq_piece_blame_item(job, piece, item);
    }
    fields->read.items[w] |= unread;
    return EDUCE_OK;
}

static educe_status read_item(educe_job *job, seq_piece *piece, size_t item) {
    return read_word_of_items(job, piece, item / 64, UINT64_C(1) << item % 64);
}

static educe_status read_items(educe_job *job, seq_piece *piece, const uint64_t *wanted) {
    for (size_t w = 0; w < bits_words(piece->count); w++)
        TRY(read_word_of_items(job, piece, w, wanted ? wanted[w] : UINT64_MAX));
    return EDUCE_OK;
}

static void empty_cells(const seq_piece *piece, seq_cells *cells) {
    memcpy(cells->begins.items, piece->begins.items, piece->count * sizeof(uint32_t));
    memcpy(cells->ends.items, piece->begins.items, piece->count * sizeof(uint32_t));
}

static educe_status find_field_cells(educe_job *job, seq_piece *piece, size_t column,
                                     const uint64_t *wanted, seq_cells *cells) {
    const seq_fields *fields = &piece->fields;
    uint32_t slot;
    TRY(find_slot(job, piece, column, &slot));
    TRY(read_items(job, piece, wanted));
    empty_cells(piece, cells);
    uint32_t *restrict begins = cells->begins.items, *restrict ends = cells->ends.items;
    const seq_span *spans = fields->rows.items + slot;
    for (size_t w = 0, size = row_size(fields); w < bits_words(piece->count); w++)
        for (uint64_t rest = fields->read.items[w] & (wanted ? wanted[w] : UINT64_MAX); rest;
             rest &= rest - 1) {
            size_t item = w * 64 + (size_t)__builtin_ctzll(rest);
            const seq_span *span = &spans[item * size];
            if (span->kind == SEQ_MISSING)
                continue;
            begins[item] = span->begin;
            ends[item] = span->end;
            if (span->kind != SEQ_PLAIN)
                bits_set(cells->irregular.items, item);
            if (span->kind >= SEQ_ARRAY)
                bits_set(cells->several.items, item);
        }
    return EDUCE_OK;
}

INLINED void find_table_cell(const seq_piece *piece, size_t item, size_t cell,
                             uint32_t *restrict begins, uint32_t *restrict ends,
                             uint64_t *restrict irregular) {
    bool quoted;
    sequence_text text = seq_piece_cell(piece, item, cell, &quoted);
    begins[item] = (uint32_t)((const uint8_t *)text.bytes - piece->bytes);
    ends[item] = begins[item] + (uint32_t)text.size;
    if (quoted && piece->escapes && seq_text_has_any(text, "\"\r"))
        bits_set(irregular, item);
}

static void find_table_cells(const seq_piece *piece, size_t cell, const uint64_t *wanted,
                             seq_cells *cells) {
    uint32_t *begins = cells->begins.items, *ends = cells->ends.items;
    if (wanted) {
        empty_cells(piece, cells);
        for (size_t w = 0; w < bits_words(piece->count); w++)
            for (uint64_t rest = wanted[w] & bits_low(piece->count - w * 64); rest;
                 rest &= rest - 1)
                find_table_cell(piece, w * 64 + (size_t)__builtin_ctzll(rest), cell, begins, ends,
                                cells->irregular.items);
    } else {
        for (size_t item = 0, count = piece->count; item < count; item++)
            find_table_cell(piece, item, cell, begins, ends, cells->irregular.items);
    }
    bool coloured = piece->wide && memchr(piece->bytes, SEQ_ESCAPE, piece->size);
    if (coloured || (piece->layout->shape == SEQ_TRACE && cell == piece->layout->width))
        seq_bits_fill(cells->irregular.items, 0, piece->count, true);
}

static educe_status clear_cells(educe_job *job, const seq_piece *piece, seq_cells *cells) {
    cells->irregular.count = cells->several.count = 0;
    TRY(VEC_RESIZE(job, cells->irregular, bits_words(piece->count)));
    return VEC_RESIZE(job, cells->several, bits_words(piece->count));
}

educe_status seq_cells_find(educe_job *job, seq_piece *piece, size_t column, const uint64_t *wanted,
                            seq_cells *cells) {
    TRY(clear_cells(job, piece, cells));
    if (!piece->count)
        return EDUCE_OK;
    TRY(VEC_RESERVE(job, cells->begins, piece->count));
    TRY(VEC_RESERVE(job, cells->ends, piece->count));
    if (is_field(piece, column))
        return find_field_cells(job, piece, column, wanted, cells);
    find_table_cells(piece, piece->layout->cell_of_column[column], wanted, cells);
    return EDUCE_OK;
}

void seq_cells_release(seq_cells *cells) {
    free(cells->begins.items);
    free(cells->ends.items);
    free(cells->irregular.items);
    free(cells->several.items);
    *cells = (seq_cells){0};
}

educe_status seq_cell_elements(educe_job *job, seq_piece *piece, size_t item, size_t column,
                               const seq_spans **elements) {
    seq_fields *fields = &piece->fields;
    fields->elements.count = 0;
    *elements = &fields->elements;
    seq_member_request line = request_for(piece, item);
    line.elements = &fields->elements;
    line.elements_slot = fields->slot_of_column.items[column];
    return member_reader(job, piece)(job, &fields->members, &line);
}

/* A program's output that is logged as a JSON string keeps its colours, as \u001b. */
static educe_status append_span(educe_job *job, const seq_piece *piece, seq_span span, vec_u8 *to) {
    sequence_text text = seq_piece_text(piece, span.begin, span.end);
    TRY(VEC_RESERVE(job, *to, to->count + text.size + SEQ_SLACK));
    if (span.kind != SEQ_ESCAPED)
        return VEC_APPEND(job, *to, text.bytes, text.size);
    uint8_t *room = to->items + to->count;
    to->count +=
        seq_strip_colours((sequence_text){(const char *)room, seq_unescape(text, room)}, room);
    return EDUCE_OK;
}

educe_status seq_span_value(educe_job *job, const seq_piece *piece, seq_span span, vec_u8 *scratch,
                            sequence_text *value) {
    *value = span.kind == SEQ_MISSING ? seq_piece_text(piece, 0, 0)
                                      : seq_piece_text(piece, span.begin, span.end);
    if (span.kind != SEQ_ESCAPED)
        return EDUCE_OK;
    scratch->count = 0;
    TRY(append_span(job, piece, span, scratch));
    *value = (sequence_text){(const char *)scratch->items, scratch->count};
    return EDUCE_OK;
}

/* A value that lies in `scratch` already has room there. */
static educe_status strip_colours(educe_job *job, vec_u8 *scratch, sequence_text *value) {
    if (!memchr(value->bytes, SEQ_ESCAPE, value->size))
        return EDUCE_OK;
    TRY(VEC_RESERVE(job, *scratch, value->size + SEQ_SLACK));
    *value =
        (sequence_text){(const char *)scratch->items, seq_strip_colours(*value, scratch->items)};
    return EDUCE_OK;
}

educe_status seq_cell_value(educe_job *job, seq_piece *piece, size_t item, size_t column,
                            vec_u8 *scratch, sequence_text *value) {
    if (!is_field(piece, column)) {
        TRY(seq_piece_list(job, piece));
        size_t cell = column == SEQUENCE_NO_COLUMN ? column : piece->layout->cell_of_column[column];
        TRY(seq_piece_unquote(job, piece, item, cell, scratch, value));
        return piece->wide && cell != SEQUENCE_NO_COLUMN ? strip_colours(job, scratch, value)
                                                         : EDUCE_OK;
    }
    uint32_t slot;
    TRY(find_slot(job, piece, column, &slot));
    TRY(read_item(job, piece, item));
    seq_span span = row_of(&piece->fields, item)[slot];
    if (span.kind != SEQ_SEVERAL)
        return seq_span_value(job, piece, span, scratch, value);
    const seq_spans *elements;
    TRY(seq_cell_elements(job, piece, item, column, &elements));
    scratch->count = 0;
    TRY(VEC_RESERVE(job, *scratch, SEQ_SLACK));
    for (size_t i = 0; i < elements->count; i++) {
        TRY(VEC_APPEND(job, *scratch, ",", i > 0));
        TRY(append_span(job, piece, elements->items[i], scratch));
    }
    *value = (sequence_text){(const char *)scratch->items, scratch->count};
    return EDUCE_OK;
}

educe_status seq_texts_keep(educe_job *job, const seq_piece *piece, seq_texts *texts,
                            sequence_text *text) {
    if ((uintptr_t)text->bytes - (uintptr_t)piece->bytes <= piece->size)
        return EDUCE_OK;
    char *copy;
    TRY(ARENA_ALLOCATE(job, &texts->copies, copy, text->size + READABLE_BYTES));
    text->bytes = memcpy(copy, text->bytes, text->size);
    return EDUCE_OK;
}

educe_status seq_texts_find(educe_job *job, seq_piece *piece, size_t column, const uint64_t *wanted,
                            seq_texts *texts) {
    bool whole = column == SEQUENCE_NO_COLUMN;
    seq_cells *cells = &texts->cells;
    arena_release(&texts->copies);
    TRY(seq_piece_list(job, piece));
    TRY(VEC_RESERVE(job, texts->all, piece->count));
    TRY(whole ? clear_cells(job, piece, cells) : seq_cells_find(job, piece, column, wanted, cells));
    const uint32_t *begins = whole ? piece->begins.items : cells->begins.items;
    const uint32_t *ends = whole ? piece->ends.items : cells->ends.items;
    sequence_text *restrict all = texts->all.items;
    const char *bytes = (const char *)piece->bytes;
    for (size_t item = 0, count = texts->all.count = piece->count; item < count; item++)
        all[item] = (sequence_text){bytes + begins[item], ends[item] - begins[item]};
    bool stray = piece->wide && !seq_is_utf8(job->kernels, seq_piece_text(piece, 0, piece->size));
    if (stray || (whole && piece->escapes))
        seq_bits_fill(cells->irregular.items, 0, piece->count, true);
    for (EACH_BIT(item, cells->irregular.items, piece->count)) {
        if (wanted && !bits_get(wanted, item))
            continue;
        TRY(seq_cell_value(job, piece, item, column, &texts->value, &all[item]));
        TRY(seq_mend(job, &all[item], &texts->mended));
        TRY(seq_texts_keep(job, piece, texts, &all[item]));
    }
    return EDUCE_OK;
}

void seq_texts_release(seq_texts *texts) {
    free(texts->all.items);
    free(texts->value.items);
    free(texts->mended.items);
    seq_cells_release(&texts->cells);
    arena_release(&texts->copies);
    *texts = (seq_texts){0};
}

educe_status seq_discover_members(educe_job *job, seq_piece *piece) {
    seq_fields *fields = &piece->fields;
    TRY(begin_fields(job, piece, false));
    TRY(VEC_RESERVE(job, fields->rows, piece->count * row_size(fields)));
    fields->members.discovers = true;
    educe_status status = read_items(job, piece, NULL);
    fields->members.discovers = false;
    return status;
}

educe_status seq_has_capture(educe_job *job, seq_piece *piece, size_t column, bool *found) {
    uint32_t slot;
    TRY(find_slot(job, piece, column, &slot));
    for (size_t item = 0; item < piece->count && !*found; item++) {
        TRY(read_item(job, piece, item));
        *found = row_of(&piece->fields, item)[slot].kind != SEQ_MISSING;
    }
    return EDUCE_OK;
}
