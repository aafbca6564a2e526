/* The inside of a sequence_block. */
#ifndef SEQUENCE_VALUES_BLOCK_H
#define SEQUENCE_VALUES_BLOCK_H

#include "rule/sequence/values.h"
#include "rule/sequence/values/clock.h"
#include "rule/sequence/values/numbers.h"

#define SEQ_GROUP_COLUMN (SEQUENCE_NO_COLUMN - 1)

typedef struct {
    size_t column;
    seq_texts texts;
    seq_numbers numbers;
} seq_block_column;

/* One thread's. {0} is ready. */
typedef struct {
    sequence_block shown; /* first, so that each points to the other */
    educe_data *data;
    seq_piece *piece;
    VEC(seq_block_column) columns;
    seq_keys keys;
    bool has_stamps;
    seq_stamps stamps;
    VEC(int64_t) times;
} seq_block;

MUST_USE educe_status seq_block_begin(educe_job *job, seq_block *block, educe_data *data,
                                      seq_piece *piece);
/* In file order. */
MUST_USE educe_status seq_block_place(educe_job *job, seq_block *block, seq_clock_hand *hand,
                                      uint64_t first);
void seq_block_release(seq_block *block);

#endif
