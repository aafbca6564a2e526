/* Finds a table's separator and header. The first rows are split with each separator in turn, and
 * the reading that most rows agree with wins. A row above the header is a title if it is much
 * narrower than the rows usually are. */
#include "rule/sequence/open/header.h"

#include "rule/sequence/letter_test.h"
#include "rule/sequence/split/splitters.h"

#include <inttypes.h>

enum {
    SAMPLE_ROWS = 64,
    MAX_TITLE_ROWS = 32,
    FEW_ROWS = 4,
    LARGEST_HEAD = 32 << 20
};

typedef struct {
    seq_layout layout;
    size_t header_begin; /* in bytes */
    size_t fitting, equal, width;
} reading;

/* Without the empty cells at its end. */
static size_t used_width(const seq_piece *piece, size_t row) {
    size_t width = piece->rows.items[row].count + 1;
    bool quoted;
    while (width > 1 && !seq_trim(seq_piece_cell(piece, row, width - 1, &quoted)).size)
        width--;
    return width;
}

static size_t usual_width(const seq_piece *piece, size_t rows) {
    size_t widths[SAMPLE_ROWS], usual = 1, most = 0;
    for (size_t i = 0; i < rows; i++) {
        widths[i] = used_width(piece, i);
        size_t same = 0;
        for (size_t j = 0; j <= i; j++)
            same += widths[j] == widths[i];
        if (same > most || (same == most && widths[i] > usual)) {
            most = same;
            usual = widths[i];
        }
    }
    return usual;
}

static bool is_title(const seq_piece *piece, size_t row, size_t usual) {
    size_t width = used_width(piece, row);
    return width * 2 <= usual ||
           (width < usual && seq_text_starts(seq_piece_item(piece, row), "#"));
}

static bool is_all_numbers(const seq_piece *piece, size_t row) {
    for (size_t column = 0; column <= piece->rows.items[row].count; column++) {
        bool quoted;
        double number;
        sequence_text cell = seq_piece_cell(piece, row, column, &quoted);
        if (!letter_parse_number(cell.bytes, cell.size, false, &number))
            return false;
    }
    return true;
}

/* R and pandas may quote a TSV file after all, and then quote its header. */
static bool quotes_every_cell(const seq_piece *piece, size_t row) {
    for (size_t column = 0; column <= piece->rows.items[row].count; column++) {
        bool quoted;
        sequence_text cell = seq_piece_cell(piece, row, column, &quoted);
        if (!quoted && (cell.size < 2 || cell.bytes[0] != '"' || cell.bytes[cell.size - 1] != '"'))
            return false;
    }
    return true;
}

static educe_status split_head(educe_job *job, const seq_head *head, const seq_layout *layout,
                               seq_piece *piece) {
    sequence_text rest = seq_head_rest(head);
    seq_piece_begin(piece, layout, job->kernels, (const uint8_t *)rest.bytes, rest.size, 0);
    unsigned section;
    if (!head->whole)
        TRY(seq_piece_cut(job, piece, &section));
    educe_status status = seq_piece_split(job, piece);
    if (status != EDUCE_BAD_INPUT)
        return status;
    /* The rows before the fault will do: the scan reports it. */
    sequence_text sound = rest;
    for (uint64_t line = 1; line < piece->fault_line; line++)
        seq_next_line(&sound, layout->newline);
    if (sound.size == rest.size)
        return status;
    seq_piece_begin(piece, layout, job->kernels, piece->bytes, rest.size - sound.size, 0);
    return seq_piece_split(job, piece);
}

static educe_status try_reading(educe_job *job, const seq_head *head, bool may_have_title,
                                seq_piece *piece, reading *tried) {
    TRY(split_head(job, head, &tried->layout, piece));
    size_t rows = MIN(piece->count, SAMPLE_ROWS), usual = usual_width(piece, rows), header = 0;
    if (!rows)
        return EDUCE_OK;
    while (may_have_title && header < rows && is_title(piece, header, usual))
        header++;
    if (header == rows || header > MAX_TITLE_ROWS || is_all_numbers(piece, header))
        header = 0;
    tried->header_begin = piece->begins.items[header];
    tried->width = piece->rows.items[header].count + 1;
    for (size_t i = header; i < rows && tried->width > 1; i++) {
        tried->fitting += piece->rows.items[i].count && used_width(piece, i) <= tried->width;
        tried->equal += piece->rows.items[i].count + 1 == tried->width;
    }
    tried->layout.quoted |= may_have_title && quotes_every_cell(piece, header);
    return EDUCE_OK;
}

static bool is_better(const reading *a, const reading *b) {
    if (a->fitting != b->fitting)
        return a->fitting > b->fitting;
    return a->equal != b->equal ? a->equal > b->equal : a->width > b->width;
}

static educe_status choose_reading(educe_job *job, seq_head *head, const char *separators,
                                   educe_data_format format, bool may_have_title, seq_piece *piece,
                                   reading *best) {
    for (const char *separator = separators; *separator; separator++) {
        reading tried = {.layout = head->file->layout};
        tried.layout.separator = (uint8_t)*separator;
        tried.layout.quoted =
            format == EDUCE_DATA_CSV || (format != EDUCE_DATA_TSV && *separator != '\t');
        educe_status status = try_reading(job, head, may_have_title, piece, &tried);
        if (status != EDUCE_OK && status != EDUCE_BAD_INPUT)
            return seq_piece_locate(job, piece, head->file->source.name, tried.layout.start_line);
        if (separator == separators || is_better(&tried, best))
            *best = tried;
    }
    if (split_head(job, head, &best->layout, piece) != EDUCE_OK)
        return seq_piece_locate(job, piece, head->file->source.name, best->layout.start_line);
    return EDUCE_OK;
}

static void skip_line(seq_head *head) {
    seq_layout *layout = &head->file->layout;
    sequence_text rest = seq_head_rest(head);
    seq_next_line(&rest, layout->newline);
    layout->start = head->buffer.count - rest.size;
    layout->start_line++;
}

static educe_status read_more(educe_job *job, seq_head *head) {
    if (head->buffer.count >= LARGEST_HEAD)
        return job_fail_at(job, EDUCE_LIMIT, head->file->source.name, 0, 0,
                           "no header within the limit of the first %d MiB; is a quote not closed?",
                           LARGEST_HEAD >> 20);
    return seq_head_read(job, head, MAX(head->buffer.count * 4, (size_t)SEQ_TEXT_HEAD));
}

static educe_status skip_to_line(educe_job *job, seq_head *head, uint64_t line) {
    const seq_layout *layout = &head->file->layout;
    while (layout->start_line < line) {
        sequence_text rest = seq_head_rest(head);
        if (memchr(rest.bytes, layout->newline, rest.size))
            skip_line(head);
        else if (!head->whole)
            TRY(read_more(job, head));
        else
            return job_fail_at(job, EDUCE_BAD_INPUT, head->file->source.name, 0, 0,
                               "there is no line %" PRIu64 " to be the header", line);
    }
    return EDUCE_OK;
}

/* The header's quotes may change how the rows are cut, so it is found again by its
 * place. If no row begins there any more, the first will do: the scan reports a quote that is not
 * closed. */
static size_t row_at(const seq_piece *piece, size_t begin) {
    for (size_t row = 0; row < piece->count; row++)
        if (piece->begins.items[row] == begin)
            return row;
    return 0;
}

static educe_status take_header(educe_job *job, seq_head *head, const seq_piece *piece,
                                size_t row) {
    seq_file *file = head->file;
    seq_layout *layout = &file->layout;
    AUTO_FREE vec_u8 scratch = {0};
    for (size_t column = 0; column <= piece->rows.items[row].count; column++) {
        sequence_text name;
        TRY(seq_piece_unquote(job, piece, row, column, &scratch, &name));
        TRY(seq_add_column(job, head, name));
    }
    file->header = seq_piece_item(piece, row);
    TRY(ARENA_DUPLICATE(job, head->pool, file->header.bytes, file->header.bytes,
                        file->header.size));
    if (row)
        job_notice(job,
                   "%s: taking line %" PRIu64 " as the header, below a title; --header-line "
                   "chooses another",
                   file->source.name,
                   layout->start_line + seq_mask_rank(&piece->newlines, piece->begins.items[row]));
    layout->start += piece->ends.items[row];
    layout->start_line += seq_mask_rank(&piece->newlines, piece->ends.items[row]);
    skip_line(head);
    return EDUCE_OK;
}

educe_status seq_find_header(educe_job *job, seq_head *head, educe_data_format *format,
                             const educe_data_options *options) {
    seq_layout *layout = &head->file->layout;
    layout->shape = SEQ_TABLE;
    layout->width = SIZE_MAX;
    char given[2] = {options->separator};
    sequence_text rest = seq_head_rest(head), first = seq_next_line(&rest, layout->newline);
    if (first.size == strlen("sep=;") && seq_text_starts(first, "sep=")) { /* Excel's hint */
        given[0] = given[0] ? given[0] : first.bytes[first.size - 1];
        skip_line(head);
    }
    TRY(skip_to_line(job, head, options->header_line));
    const char *separators = given[0] ? given : *format == EDUCE_DATA_TSV ? "\t" : ",\t;|";
    AUTO(seq_piece_release) seq_piece piece = {0};
    reading best = {0};
    for (;;) {
        TRY(choose_reading(job, head, separators, *format,
                           !options->header_line && !options->columns, &piece, &best));
        if (head->whole || piece.count >= FEW_ROWS ||
            (piece.count && head->buffer.count >= LARGEST_HEAD) ||
            (head->paused &&
             piece.count > (options->columns ? 0 : row_at(&piece, best.header_begin) + 1)))
            break;
        TRY(read_more(job, head));
    }
    *layout = best.layout;
    *format = layout->quoted ? EDUCE_DATA_CSV : EDUCE_DATA_TSV;
    if (options->columns)
        TRY(seq_add_columns(job, head, seq_text_of(options->columns)));
    else if (piece.count)
        TRY(take_header(job, head, &piece, row_at(&piece, best.header_begin)));
    layout->width = head->file->columns.count;
    return EDUCE_OK;
}
