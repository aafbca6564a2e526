/* Numbers as tables spell them, whatever the locale. */
#ifndef SEQUENCE_LETTERS_NUMBER_H
#define SEQUENCE_LETTERS_NUMBER_H

#include "rule/sequence/letter_test.h"

/* What a number shows of the style of its column. Each is a bit, so that they add up. */
typedef enum {
    SEQ_NO_NUMBER = 0,
    SEQ_SHOWS_POINT = 1,      /* 1.5 or 1,250,000 */
    SEQ_SHOWS_COMMA = 2,      /* 1,5 or 1.250.000 */
    SEQ_UNCLEAR_POINT = 4,    /* 1.250 */
    SEQ_UNCLEAR_COMMA = 8,    /* 1,250 */
    SEQ_SHORT_INTEGER = 16,   /* 900 */
    SEQ_UNMARKED_NUMBER = 32, /* 1250 */
    SEQ_UNCLEAR = SEQ_UNCLEAR_POINT | SEQ_UNCLEAR_COMMA
} seq_number_clue;

/* `decimal_comma` matters only if the clue is unclear. */
seq_number_clue seq_parse_number(sequence_text text, bool decimal_comma, letter_number *number);

/* The number that a test compares with. */
letter_number seq_number_of_test(const letter_test *test);

#endif
