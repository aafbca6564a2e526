/* The numbers of a column, in its style. Most numbers mean the same in every style. The first that
 * does not, such as 1,250, starts a survey of the column for one that tells. */
#ifndef SEQUENCE_VALUES_NUMBERS_H
#define SEQUENCE_VALUES_NUMBERS_H

#include "rule/sequence/letter_test.h"
#include "rule/sequence/values/keys.h"

/* A column, whole items, or a key. */
typedef struct {
    educe_data *data;
    size_t column;
    const seq_key_plan *key; /* or NULL */
    _Atomic unsigned *style;
} seq_number_column;

typedef VEC(letter_number) seq_numbers;

seq_number_column seq_numbers_of(educe_data *data, size_t column);

/* Reads the texts that the column has in a piece. What is no number, or not wanted, is NaN. */
MUST_USE educe_status seq_read_numbers(educe_job *job, seq_number_column column, seq_piece *piece,
                                       const sequence_text *texts, const uint64_t *wanted,
                                       seq_numbers *numbers);

/* Whether some column was read in a style that none of its numbers has shown. */
bool seq_some_style_is_assumed(const educe_data *data);

/* Fails unless some position has a number there. */
MUST_USE educe_status seq_expect_number(educe_job *job, educe_data *data, size_t column);

#endif
