/* The splitter of each shape, and the masks that they share. A cut function gives the size of the
 * whole positions at the start of a piece. */
#ifndef SEQUENCE_SPLIT_SPLITTERS_H
#define SEQUENCE_SPLIT_SPLITTERS_H

#include "rule/sequence/kernels/bit_ranges.h"
#include "rule/sequence/split/piece.h"

/* A mask has a word for the offset `size` too. Its bits from there on are clear. */
static inline size_t seq_piece_words(const seq_piece *piece) {
    return piece->size / 64 + 1;
}

MUST_USE educe_status seq_mask_reserve(educe_job *job, const seq_piece *piece, seq_mask *mask);
MUST_USE educe_status seq_mask_probe(educe_job *job, const seq_piece *piece, seq_probe probe,
                                     seq_mask *mask);
MUST_USE educe_status seq_mask_set(educe_job *job, const seq_piece *piece, const seq_byte_set *set,
                                   seq_mask *mask);
/* Marks and counts the line ends, and sees whether the piece is wide. */
MUST_USE educe_status seq_mark_lines(educe_job *job, seq_piece *piece);
void seq_mask_trim(const seq_piece *piece, seq_mask *mask);
/* Fills in the ranks, and returns the number of bits. */
size_t seq_mask_count(const seq_piece *piece, seq_mask *mask);
/* Needs the ranks. Leaves room for one more offset. */
MUST_USE educe_status seq_mask_list(educe_job *job, const seq_piece *piece, const seq_mask *mask,
                                    vec_u32 *offsets);

/* Sets the count of positions, none of which starts a record yet. */
MUST_USE educe_status seq_piece_set_count(educe_job *job, seq_piece *piece, size_t count);

/* The offset after the last line end before `end`, or 0. */
size_t seq_line_start(const seq_piece *piece, size_t end);

/* The line at `*at`, without its end. Moves past it, which is beyond the piece if it has no end. */
sequence_text seq_take_line(const seq_piece *piece, size_t *at);

/* Lists an item for each stretch that the counted mask ends, less a final CR. */
MUST_USE educe_status seq_split_at(educe_job *job, seq_piece *piece, const seq_mask *ends);

size_t seq_cut_chars(const seq_piece *piece);
size_t seq_cut_words(const seq_piece *piece);
size_t seq_cut_fasta(const seq_piece *piece);
size_t seq_cut_fastq(const seq_piece *piece);
size_t seq_cut_trace(const seq_piece *piece, unsigned *next_section);
MUST_USE educe_status seq_cut_events(educe_job *job, seq_piece *piece, size_t *size);
MUST_USE educe_status seq_cut_table(educe_job *job, seq_piece *piece, size_t *size);

/* Marks line ends, row ends, separators and openings. If more content may follow, no row ends from
 * the first one on that it could change. */
MUST_USE educe_status seq_mark_tsv_quotes(educe_job *job, seq_piece *piece, bool may_go_on);

MUST_USE educe_status seq_split_chars(educe_job *job, seq_piece *piece);
MUST_USE educe_status seq_split_words(educe_job *job, seq_piece *piece);
MUST_USE educe_status seq_split_lines(educe_job *job, seq_piece *piece);
MUST_USE educe_status seq_split_fasta(educe_job *job, seq_piece *piece);
MUST_USE educe_status seq_split_fastq(educe_job *job, seq_piece *piece);
MUST_USE educe_status seq_split_table(educe_job *job, seq_piece *piece);
MUST_USE educe_status seq_split_conll(educe_job *job, seq_piece *piece);
MUST_USE educe_status seq_split_trace(educe_job *job, seq_piece *piece);

/* Passes the bytes that open a header or a comment, and a few others. */
extern const seq_sieve SEQ_FASTA_OPENERS;

bool seq_is_conll_comment(sequence_text line, bool tabbed);
bool seq_is_trace_divider(sequence_text line);

#endif
