/* Rows: CSV, TSV and CoNLL.
 *
 * Quotes are resolved 64 bytes at a time. A byte is inside quotes if an odd number precede it,
 * which is a prefix XOR. Only a quote at the start of a cell opens one, so any other that would
 * (as in 5" disk) is struck out and the word is done again. TSV has tsv.c for its quotes. */
#include "rule/sequence/split/splitters.h"

enum {
    MOST_CELLS = 1000000
};

static uint64_t prefix_xor(uint64_t bits) {
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* What one word leaves for the next. */
typedef struct {
    uint64_t inside;            /* all ones or zero */
    uint64_t cell_start, close; /* the last bit of each */
} quote_carry;

/* Those of a word's quotes that only spaces part from the start of a cell. */
static uint64_t find_padded(const seq_piece *piece, size_t w, uint64_t quotes) {
    uint64_t padded = 0;
    for (; quotes; quotes &= quotes - 1) {
        size_t quote = w * 64 + (size_t)__builtin_ctzll(quotes), at = quote;
        while (at && piece->bytes[at - 1] == ' ')
            at--;
        uint8_t before = at ? piece->bytes[at - 1] : piece->layout->newline;
        if (before == piece->layout->separator || before == piece->layout->newline)
            padded |= quotes & -quotes;
    }
    return padded;
}

static inline uint64_t find_inside(const seq_piece *piece, size_t w, uint64_t quotes,
                                   uint64_t cell_starts, quote_carry *carry, uint64_t *doubled) {
    for (;;) {
        uint64_t inside = prefix_xor(quotes) ^ carry->inside;
        uint64_t opens = quotes & inside, closes = quotes & ~inside;
        uint64_t after_close = closes << 1 | carry->close;
        uint64_t stray = opens & ~(cell_starts | after_close);
        if (stray)
            stray &= ~find_padded(piece, w, stray);
        if (!stray) {
            carry->inside = 0 - (inside >> 63);
            carry->close = closes >> 63;
            *doubled |= opens & after_close;
            return inside;
        }
        quotes ^= stray & -stray;
    }
}

/* Marks the line ends, and the line ends and separators that are outside quotes. */
static educe_status mark_quoted(educe_job *job, seq_piece *piece, bool *ends_inside) {
    const seq_layout *layout = piece->layout;
    TRY(seq_mark_lines(job, piece));
    TRY(seq_mask_probe(job, piece, (seq_probe){layout->separator, 0}, &piece->cell_ends));
    TRY(seq_mask_probe(job, piece, (seq_probe){'"', 0}, &piece->row_ends));
    const uint64_t *newlines = piece->newlines.bits.items;
    uint64_t *cell_ends = piece->cell_ends.bits.items, *row_ends = piece->row_ends.bits.items;
    quote_carry carry = {.cell_start = 1};
    uint64_t escapes = 0;
    for (size_t w = 0, words = seq_piece_words(piece); w < words; w++) {
        uint64_t bounds = cell_ends[w] | newlines[w];
        uint64_t cell_starts = bounds << 1 | carry.cell_start;
        carry.cell_start = bounds >> 63;
        uint64_t inside = find_inside(piece, w, row_ends[w], cell_starts, &carry, &escapes);
        escapes |= newlines[w] & inside;
        row_ends[w] = newlines[w] & ~inside;
        cell_ends[w] &= ~inside;
    }
    piece->escapes = escapes;
    piece->quotes_marked = true;
    *ends_inside = carry.inside;
    return EDUCE_OK;
}

static bool has_quotes(const seq_piece *piece) {
    return memchr(piece->bytes, '"', piece->size);
}

static size_t after_last_row(const seq_piece *piece) {
    const uint64_t *row_ends = piece->row_ends.bits.items;
    for (size_t w = seq_piece_words(piece); w-- > 0;)
        if (row_ends[w])
            return w * 64 + 64 - (size_t)__builtin_clzll(row_ends[w]);
    return 0;
}

educe_status seq_cut_table(educe_job *job, seq_piece *piece, size_t *size) {
    bool ends_inside;
    if (has_quotes(piece))
        TRY(piece->layout->quoted ? mark_quoted(job, piece, &ends_inside)
                                  : seq_mark_tsv_quotes(job, piece, true));
    *size = piece->quotes_marked ? after_last_row(piece) : seq_line_start(piece, piece->size);
    return EDUCE_OK;
}

static bool cells_are_blank(const seq_piece *piece, size_t item, size_t from) {
    for (size_t column = from; column <= piece->rows.items[item].count; column++) {
        bool quoted;
        if (seq_trim(seq_piece_cell(piece, item, column, &quoted)).size)
            return false;
    }
    return true;
}

/* A quote that was never closed swallows lines up to the next one, which then stands alone. */
static educe_status check_quotes(educe_job *job, seq_piece *piece, size_t item) {
    for (size_t column = 0; column <= piece->rows.items[item].count; column++) {
        bool quoted;
        sequence_text cell = seq_piece_cell(piece, item, column, &quoted);
        if (!memchr(cell.bytes, piece->layout->newline, cell.size))
            continue;
        for (size_t i = 0; i < cell.size && quoted; i++)
            if (cell.bytes[i] == '"')
                quoted = ++i < cell.size && cell.bytes[i] == '"';
        if (!quoted) {
            job_fail(job, EDUCE_BAD_INPUT, "a quote in this row is not closed");
            return seq_piece_blame(job, piece, piece->begins.items[item]);
        }
    }
    return EDUCE_OK;
}

static educe_status fail_width(educe_job *job, seq_piece *piece, size_t item) {
    const seq_layout *layout = piece->layout;
    job_fail(job, EDUCE_BAD_INPUT, "this row has %zu cells, but the table has %zu columns%s",
             (size_t)piece->rows.items[item].count + 1, layout->width,
             layout->quoted ? "; quote the cell that holds a separator, or say where "
                              "the header is with --header-line"
                            : "");
    return seq_piece_blame(job, piece, piece->begins.items[item]);
}

/* The separators of the row that ends at `end`, given its first and how many it likely has. */
static seq_row find_row(const vec_u32 *separators, size_t first, size_t likely, uint32_t end) {
    const uint32_t *offsets = separators->items; /* followed by one beyond every end */
    size_t next = first + likely;
    if (next > separators->count || offsets[next] < end || (likely && offsets[next - 1] >= end))
        for (next = first; offsets[next] < end;)
            next++;
    return (seq_row){(uint32_t)first, (uint32_t)(next - first)};
}

/* In CoNLL-U: a comment, a range of words such as 2-3, or an empty node such as 3.1. */
static bool is_no_word(sequence_text line) {
    size_t digits = 0;
    while (digits < line.size && seq_is_digit(line.bytes[digits]))
        digits++;
    if (!digits)
        return seq_text_starts(line, "#");
    return digits < line.size && (line.bytes[digits] == '-' || line.bytes[digits] == '.');
}

/* Before their offsets take memory. */
static educe_status check_cell_counts(educe_job *job, seq_piece *piece) {
    for (size_t i = 0; i < piece->count; i++)
        if (seq_mask_rank(&piece->cell_ends, piece->ends.items[i]) -
                seq_mask_rank(&piece->cell_ends, piece->begins.items[i]) >=
            MOST_CELLS) {
            job_fail(job, EDUCE_LIMIT, "this row has more than the limit of a million cells");
            return seq_piece_blame(job, piece, piece->begins.items[i]);
        }
    return EDUCE_OK;
}

/* Finds each item's cells, and drops the items that are no rows. */
static educe_status split_cells(educe_job *job, seq_piece *piece) {
    const seq_layout *layout = piece->layout;
    if (seq_mask_count(piece, &piece->cell_ends) >= MOST_CELLS)
        TRY(check_cell_counts(job, piece));
    TRY(seq_mask_list(job, piece, &piece->cell_ends, &piece->separators));
    piece->separators.items[piece->separators.count] = UINT32_MAX;
    TRY(VEC_RESERVE(job, piece->rows, piece->count));
    bool conll = layout->shape == SEQ_CONLL;
    size_t kept = 0;
    seq_row row = {0};
    for (size_t i = 0; i < piece->count; i++) {
        uint32_t begin = piece->begins.items[i], end = piece->ends.items[i];
        row = find_row(&piece->separators, row.first + row.count, row.count, end);
        piece->begins.items[kept] = begin;
        piece->ends.items[kept] = end;
        piece->rows.items[kept] = row;
        uint8_t first = piece->bytes[begin];
        if (layout->conllu && is_no_word(seq_piece_item(piece, kept)))
            continue;
        if (first <= '#' || first == layout->separator) {
            bool blank = cells_are_blank(piece, kept, 0) && !(first == '"' && !row.count);
            if (blank && conll)
                bits_set(piece->starts.items, kept);
            if (blank ||
                (conll && seq_is_conll_comment(seq_piece_item(piece, kept), !layout->spaced)))
                continue;
        }
        if (piece->escapes && memchr(piece->bytes + begin, layout->newline, end - begin))
            TRY(check_quotes(job, piece, kept));
        if (row.count >= layout->width && !cells_are_blank(piece, kept, layout->width))
            return fail_width(job, piece, kept);
        kept++;
    }
    piece->count = kept;
    return EDUCE_OK;
}

educe_status seq_split_table(educe_job *job, seq_piece *piece) {
    bool ends_inside = false;
    if (!piece->quotes_marked && has_quotes(piece))
        TRY(piece->layout->quoted ? mark_quoted(job, piece, &ends_inside)
                                  : seq_mark_tsv_quotes(job, piece, false));
    if (ends_inside) {
        job_fail(job, EDUCE_BAD_INPUT, "a quote in this row is not closed");
        return seq_piece_blame(job, piece, after_last_row(piece));
    }
    if (piece->quotes_marked) {
        seq_mask_trim(piece, &piece->cell_ends);
        seq_mask_count(piece, &piece->row_ends);
    } else {
        TRY(seq_mask_probe(job, piece, (seq_probe){piece->layout->separator, 0},
                           &piece->cell_ends));
    }
    TRY(seq_split_at(job, piece, piece->quotes_marked ? &piece->row_ends : &piece->newlines));
    return split_cells(job, piece);
}

/* '#' is also a token, and then has further cells. */
bool seq_is_conll_comment(sequence_text line, bool tabbed) {
    if (!seq_text_starts(line, "#"))
        return false;
    return tabbed ? !memchr(line.bytes, '\t', line.size)
                  : memmem(line.bytes, line.size, " = ", 3) != NULL;
}

/* Without tabs, a run of spaces separates, unless it starts the line. */
educe_status seq_split_conll(educe_job *job, seq_piece *piece) {
    TRY(seq_mask_probe(job, piece, (seq_probe){piece->layout->separator, 0}, &piece->cell_ends));
    uint64_t *spaces = piece->cell_ends.bits.items, carry = 1;
    for (size_t w = 0; piece->layout->spaced && w < seq_piece_words(piece); w++) {
        uint64_t blank = spaces[w] | piece->newlines.bits.items[w];
        spaces[w] &= ~(blank << 1 | carry);
        carry = blank >> 63;
    }
    TRY(seq_split_at(job, piece, &piece->newlines));
    return split_cells(job, piece);
}
