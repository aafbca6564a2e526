/* The inside of a reader: the block that it holds, and the record that it is in. Places here count
 * from the start of their file. */
#ifndef SEQUENCE_ACCESS_READER_STATE_H
#define SEQUENCE_ACCESS_READER_STATE_H

#include "rule/sequence/planes/tests.h"
#include "rule/sequence/reader.h"

typedef struct {
    const seq_file *file; /* NULL if there is none */
    uint64_t number;      /* how many headers there are up to its own */
    uint64_t first;
    text_buffer name;
} seq_record;

/* The positions that a prefix such as "file:name" numbers. */
typedef struct {
    seq_file *file; /* NULL if there is none */
    text_buffer prefix;
    uint64_t first, count;
    seq_mark from, to; /* around the line that was resolved last */
} seq_scope;

/* The piece that a scan is committing, which saves reading and splitting it again. */
typedef struct {
    seq_file *file; /* NULL if there is none */
    seq_piece *piece;
    bool taken; /* it has changed places with the reader's own */
} seq_loan;

struct sequence_reader {
    educe_data *data;
    sequence_tests *tests;

    seq_file *file; /* NULL if there is no block */
    seq_mark from, to;
    vec_u8 bytes;
    seq_piece piece;
    size_t ahead; /* how many bytes the next block should have */
    bool evaluated;
    seq_loan loan;
    seq_evaluator evaluator;
    seq_buffer planes;

    size_t index, offset; /* of the position read last, in the piece; SIZE_MAX for none */
    char base;
    vec_u8 cell;
    seq_keys keys;
    seq_record record;
    uint64_t record_end; /* it goes on at least up to this place */
    seq_record oldest;   /* one whose header may have been forgotten */
    seq_scope scope;
};

/* Loads the block of a mark, and more as far as the place `until` if that is near. */
MUST_USE educe_status seq_load_mark(educe_job *job, sequence_reader *reader, seq_file *file,
                                    uint64_t index, uint64_t until);

/* The reader may use the piece, which a pass has placed, until seq_end_loan. */
void seq_lend_piece(sequence_reader *reader, const seq_file *file, seq_piece *piece);
void seq_end_loan(sequence_reader *reader);

/* Makes the record of this number, from 1, the reader's. That may load another block. */
MUST_USE educe_status seq_load_record(educe_job *job, sequence_reader *reader, seq_file *file,
                                      uint64_t number);

/* Builds the table of names of a mapped file, with a pass unless they were collected. */
MUST_USE educe_status seq_index_names(educe_job *job, educe_data *data, seq_file *file);

static inline uint64_t seq_line_at(const sequence_reader *reader, size_t offset) {
    return reader->from.line + seq_mask_rank(&reader->piece.newlines, offset);
}

#endif
