/* Quotes in TSV. Spreadsheets, pandas and Python quote the cells that need it, while other programs
 * write quotes as they are. So each cell that starts with a quote is judged by itself. It is quoted
 * if a closing quote ends a cell, those between are doubled, and it does not merely join what are
 * whole rows without it. A lone quote and "" are tokens. */
#include "rule/sequence/split/splitters.h"

enum {
    LONGEST_QUOTED = 1 << 20 /* a quote that stays open for longer is taken as a character */
};

typedef enum {
    UNQUOTED,
    QUOTED,
    UNDECIDED
} verdict;

typedef struct {
    const seq_piece *piece;
    size_t size; /* of its whole lines, if more may follow */
    bool may_go_on;
    size_t line_begin, line_end; /* that is_whole_row looked at last */
    bool line_is_whole;
} tsv_text;

static size_t line_end(const tsv_text *text, size_t at) {
    return bits_next(text->piece->newlines.bits.items, at, text->size);
}

static bool ends_cell(const tsv_text *text, size_t at) {
    const seq_piece *piece = text->piece;
    at += at < text->size && piece->bytes[at] == '\r' && piece->layout->newline != '\r';
    return at >= text->size || piece->bytes[at] == piece->layout->separator ||
           piece->bytes[at] == piece->layout->newline;
}

/* Whether the line that holds this offset has a cell for each column, and no more. */
static bool is_whole_row(tsv_text *text, size_t at) {
    const seq_piece *piece = text->piece;
    if (at < text->line_begin || at >= text->line_end) {
        text->line_begin = seq_line_start(piece, at);
        text->line_end = line_end(text, at);
        size_t cells = 1;
        for (size_t i = text->line_begin; i < text->line_end; i++)
            cells += piece->bytes[i] == piece->layout->separator;
        text->line_is_whole = cells == piece->layout->width;
    }
    return text->line_is_whole;
}

static verdict judge(tsv_text *text, size_t open, size_t *close) {
    const seq_piece *piece = text->piece;
    const uint8_t *bytes = piece->bytes;
    if (ends_cell(text, open + 1))
        return UNQUOTED;
    size_t limit = MIN(text->size, open + LONGEST_QUOTED), at = open + 1;
    for (const uint8_t *quote;; at += 2) {
        quote = at < limit ? memchr(bytes + at, '"', limit - at) : NULL;
        if (!quote)
            return text->may_go_on && limit < open + LONGEST_QUOTED ? UNDECIDED : UNQUOTED;
        at = (size_t)(quote - bytes);
        if (at + 1 == text->size || bytes[at + 1] != '"')
            break;
    }
    *close = at;
    if (at == open + 1 || !ends_cell(text, at + 1))
        return UNQUOTED;
    bool joins = memchr(bytes + open, piece->layout->newline, at - open) ||
                 memchr(bytes + open, piece->layout->separator, at - open);
    return joins && is_whole_row(text, open) && is_whole_row(text, at) ? UNQUOTED : QUOTED;
}

educe_status seq_mark_tsv_quotes(educe_job *job, seq_piece *piece, bool may_go_on) {
    const seq_layout *layout = piece->layout;
    size_t words = seq_piece_words(piece);
    TRY(seq_mark_lines(job, piece));
    TRY(seq_mask_probe(job, piece, (seq_probe){layout->separator, 0}, &piece->cell_ends));
    TRY(seq_mask_probe(job, piece, (seq_probe){layout->newline, 0}, &piece->row_ends));
    TRY(seq_mask_probe(job, piece, (seq_probe){'"', 0}, &piece->scratch));
    piece->openings.count = 0;
    TRY(VEC_RESIZE(job, piece->openings, words));
    piece->quotes_marked = true;
    tsv_text text = {piece, may_go_on ? seq_line_start(piece, piece->size) : piece->size,
                     .may_go_on = may_go_on};
    for (EACH_BIT(at, piece->scratch.bits.items, text.size)) {
        uint8_t before = at ? piece->bytes[at - 1] : layout->newline;
        size_t close = at;
        verdict found = before == layout->separator || before == layout->newline
                            ? judge(&text, at, &close)
                            : UNQUOTED;
        if (found == UNDECIDED) {
            seq_bits_fill(piece->row_ends.bits.items, at, piece->size, false);
            break;
        }
        if (found == QUOTED) {
            bits_set(piece->openings.items, at);
            piece->escapes |= bits_next(piece->scratch.bits.items, at + 1, close) < close ||
                              bits_next(piece->newlines.bits.items, at, close) < close;
            seq_bits_fill(piece->row_ends.bits.items, at, close, false);
            seq_bits_fill(piece->cell_ends.bits.items, at, close, false);
            at = close;
        }
    }
    return EDUCE_OK;
}
