/* A stretch of content that holds whole positions, and where they lie in it.
 *
 * Letters (bytes, characters, bases) are a mask of the bytes that begin one. Items (words, lines,
 * rows) are arrays of offsets. A piece keeps its memory from one stretch to the next. */
#ifndef SEQUENCE_SPLIT_PIECE_H
#define SEQUENCE_SPLIT_PIECE_H

#include "rule/sequence/kernels/kernels.h"
#include "rule/sequence/letters/characters.h"
#include "rule/sequence/split/members.h"

enum {
    SEQ_MAX_ITEM_BYTES = 256 << 20
};

typedef enum {
    SEQ_BYTES,
    SEQ_CHARS,
    SEQ_FASTA,
    SEQ_FASTQ,
    SEQ_WORDS, /* items from here on */
    SEQ_TOKENS,
    SEQ_LINES,
    SEQ_TABLE,
    SEQ_CONLL,
    SEQ_TRACE
} seq_shape;

typedef enum {
    SEQ_NO_MEMBERS,
    SEQ_JSON,
    SEQ_LOGFMT
} seq_member_syntax;

/* How one file divides into positions. */
typedef struct {
    seq_shape shape;
    uint64_t start, start_line; /* past a byte order mark, a title and a header */
    uint8_t newline;
    uint8_t separator;
    bool quoted; /* as in CSV. Other tables have quotes only where a cell needs them */
    bool spaced; /* a run of spaces separates */
    bool conllu; /* ranges of words and empty nodes are no rows */
    bool rna;    /* it has U for T */
    bool traced; /* a line that starts with a space starts a record, as XES is rewritten */
    seq_member_syntax members;
    const seq_columns *columns; /* of the data */
    size_t *cell_of_column;     /* where a table has each of those that are cells */
    size_t width;               /* in cells */
    const seq_regex
        *join; /* picks the lines that continue an event, or else those that start one */
    bool join_picks_starts;
} seq_layout;

static inline bool seq_has_items(const seq_layout *layout) {
    return layout->shape >= SEQ_WORDS;
}

static inline bool seq_has_plain_lines(const seq_layout *layout) {
    return layout->shape == SEQ_LINES && !layout->join;
}

static inline bool seq_has_bases(const seq_layout *layout) {
    return layout->shape == SEQ_FASTA || layout->shape == SEQ_FASTQ;
}

static inline bool seq_has_headers(const seq_layout *layout) {
    return seq_has_bases(layout) || layout->shape == SEQ_TRACE;
}

static inline bool seq_is_numbered_by_line(const seq_layout *layout) {
    return layout->shape >= SEQ_LINES && layout->shape != SEQ_TRACE;
}

/* A point from which a file can be split, and what precedes it. Marks are stored in maps. */
typedef struct {
    uint64_t offset, place, line;
    uint64_t headers : 56;
    uint64_t section : 7; /* of a trace file */
    uint64_t starts_record : 1;
} seq_mark;

typedef struct {
    vec_u64 bits;
    vec_u32 ranks;
} seq_mask;

/* The line that opens a sequence or holds a trace. */
typedef struct {
    uint32_t begin, name, name_size;
    uint32_t first; /* the position that follows it */
} seq_header;

typedef struct {
    uint32_t first, count; /* among the piece's separators */
} seq_row;

/* The fields that were asked for, in the items that were read for them. */
typedef struct {
    seq_members members;
    vec_u32 slot_of_column; /* or 0 */
    bool begun;             /* in this piece */
    vec_u64 read;
    seq_spans rows; /* for each item, a span for each slot */
    seq_spans elements;
} seq_fields;

typedef struct seq_piece {
    const seq_layout *layout;
    const seq_kernels *kernels;
    const uint8_t *bytes; /* followed by SEQ_SLACK readable ones */
    size_t size;
    unsigned section; /* of a trace file: at the start, and after splitting at the end */

    size_t lookahead;       /* how many more bytes of the content follow */
    const seq_sieve *sieve; /* if set before splitting, that may also sift */
    bool sifted;
    vec_u64 hits, occupied; /* as a sweep leaves them */

    seq_mark from, to; /* in its file, while a pass commits it */
    bool paused;       /* the input had nothing more after it */
    bool rushed;       /* it came as fast as from a file, or the input has ended */
    size_t count, lines;
    bool wide;         /* perhaps not ASCII, or with colour codes */
    seq_mask newlines; /* not for bytes */
    vec_u64 starts;    /* of records. Bit `count` speaks of the next position in the file */
    VEC(seq_header) headers;

    bool dense;    /* each byte is a letter */
    seq_mask keep; /* otherwise, these begin one */
    vec_u32 wides; /* the offsets of the characters outside ASCII */

    bool listed; /* plain lines have no offsets until seq_piece_list */
    vec_u32 begins, ends;
    VEC(seq_row) rows;
    vec_u32 separators;
    bool escapes;          /* some item or cell has doubled quotes or line breaks */
    size_t first_negative; /* the first step of a negative trace */

    seq_fields fields;

    /* See seq_piece_plain. */
    bool colours_sought, coloured;
    struct seq_piece *twin, *origin;
    vec_u8 plain_bytes;

    bool quotes_marked;
    vec_u64 openings; /* of the cells that are quoted, where not every quote opens one */
    seq_mask row_ends, cell_ends, scratch;
    seq_matcher matcher;
    uint64_t fault_line; /* of the last failure, counted from 1 in the piece; or 0 */
} seq_piece;

void seq_piece_begin(seq_piece *piece, const seq_layout *layout, cpu_kernels kernels,
                     const uint8_t *bytes, size_t size, unsigned section);
void seq_piece_release(seq_piece *piece);

/* Shortens a piece that more content follows to its whole positions, perhaps to nothing, and tells
 * the section in which the rest starts. */
MUST_USE educe_status seq_piece_cut(educe_job *job, seq_piece *piece, unsigned *next_section);
/* Fails if what a cut has left over is too long for one position. */
MUST_USE educe_status seq_piece_check_rest(educe_job *job, seq_piece *piece, size_t left);
MUST_USE educe_status seq_piece_split(educe_job *job, seq_piece *piece);

MUST_USE educe_status seq_piece_list(educe_job *job, seq_piece *piece);
/* A plain line of a piece that need not be listed. */
sequence_text seq_piece_find_line(const seq_piece *piece, size_t line);

/* The same items without a terminal's colour codes: the piece itself, or a twin that lasts as long.
 * Tests, keys and fields read that. */
MUST_USE educe_status seq_piece_plain(educe_job *job, seq_piece *piece, seq_piece **plain);

/* Leaves the sieve's hits in the piece, which may have them already. Some may lie past its end. */
MUST_USE educe_status seq_piece_sift(educe_job *job, seq_piece *piece, const seq_sieve *sieve);

typedef struct {
    const uint64_t *hits, *occupied;
    size_t lead, groups, next_group, word;
    uint64_t words_left, starts_left; /* in that group of 64 words, and in that word */
} seq_hit_walk;

static inline seq_hit_walk seq_walk_hits(const seq_piece *piece) {
    return (seq_hit_walk){piece->hits.items, piece->occupied.items, piece->sieve->lead,
                          .groups = piece->occupied.count};
}

/* Where the sieve's literal may start next. */
static inline bool seq_next_hit(seq_hit_walk *walk, size_t *start) {
    size_t probed;
    do {
        if (!walk->starts_left) {
            while (!walk->words_left) {
                if (walk->next_group == walk->groups)
                    return false;
                walk->words_left = walk->occupied[walk->next_group++];
            }
            walk->word = (walk->next_group - 1) * 64 + (size_t)__builtin_ctzll(walk->words_left);
            walk->words_left &= walk->words_left - 1;
            walk->starts_left = walk->hits[walk->word];
        }
        probed = walk->word * 64 + (size_t)__builtin_ctzll(walk->starts_left);
        walk->starts_left &= walk->starts_left - 1;
    } while (probed < walk->lead);
    *start = probed - walk->lead;
    return true;
}

/* Blames the job's failure on the line that holds this offset, and returns its status. */
educe_status seq_piece_blame(educe_job *job, seq_piece *piece, size_t offset);
educe_status seq_piece_blame_item(educe_job *job, seq_piece *piece, size_t item);
/* Puts the file and line of such a failure into its message, once the first line is known. */
educe_status seq_piece_locate(educe_job *job, const seq_piece *piece, const char *file,
                              uint64_t first_line);

static inline size_t seq_mask_rank(const seq_mask *mask, size_t offset) {
    return mask->ranks.items[offset / 64] +
           (size_t)__builtin_popcountll(mask->bits.items[offset / 64] & bits_low(offset % 64));
}

size_t seq_piece_offset_of(const seq_piece *piece, size_t position);

/* The first point at or after `offset` > 0 from which splitting can start, relative to the piece.
 */
bool seq_piece_next_mark(const seq_piece *piece, size_t offset, seq_mark *mark);

/* How many headers come before this position. */
size_t seq_piece_headers_before(const seq_piece *piece, size_t position);

static inline sequence_text seq_piece_text(const seq_piece *piece, size_t begin, size_t end) {
    return (sequence_text){(const char *)piece->bytes + begin, end - begin};
}

static inline sequence_text seq_piece_item(const seq_piece *piece, size_t item) {
    return seq_piece_text(piece, piece->begins.items[item], piece->ends.items[item]);
}

static inline sequence_text seq_header_name(const seq_piece *piece, size_t index) {
    const seq_header *header = &piece->headers.items[index];
    return seq_piece_text(piece, header->name, header->name + header->name_size);
}

/* A cell as it stands, less its padding and outer quotes. One that the row lacks is empty. */
INLINED sequence_text seq_piece_cell(const seq_piece *piece, size_t item, size_t column,
                                     bool *was_quoted) {
    seq_row row = piece->rows.items[item];
    const uint32_t *separators = piece->separators.items;
    size_t end = column < row.count ? separators[row.first + column] : piece->ends.items[item];
    size_t begin = column > row.count ? end
                   : column           ? separators[row.first + column - 1] + 1
                                      : piece->begins.items[item];
    sequence_text cell = seq_piece_text(piece, begin, end);
    if (__builtin_expect(cell.size && MIN(piece->bytes[begin], piece->bytes[end - 1]) <= ' ', 0))
        cell = seq_trim(cell);
    *was_quoted = piece->quotes_marked && cell.size >= 2 && cell.bytes[0] == '"' &&
                  cell.bytes[cell.size - 1] == '"' &&
                  (piece->layout->quoted || bits_get(piece->openings.items, begin));
    return *was_quoted ? (sequence_text){cell.bytes + 1, cell.size - 2} : cell;
}

/* What an item (for SEQUENCE_NO_COLUMN) or a table's cell means: doubled quotes are undone and
 * inner line breaks are LF, in `scratch` if need be. cells.h has the same by the data's columns. */
MUST_USE educe_status seq_piece_unquote(educe_job *job, const seq_piece *piece, size_t item,
                                        size_t column, vec_u8 *scratch, sequence_text *value);

#endif
