/* One letter test, compiled to judge one text at a time. This is the definition of the tests, which
 * the vector code must agree with. */
#ifndef SEQUENCE_LETTERS_CHECKER_H
#define SEQUENCE_LETTERS_CHECKER_H

#include "base/arena.h"
#include "rule/sequence/letter_test.h"
#include "rule/sequence/letters/regex.h"

typedef struct {
    letter_test test; /* its text is mended or folded, and its column is not kept */
    educe_unit unit;
    sequence_text *texts; /* the test's text and its others; of LETTER_TEXT, sorted */
    size_t text_count;
    letter_number *numbers; /* likewise, in ascending order */
    size_t number_count;
    seq_regex regex;
} seq_checker;

static inline bool seq_test_reads_text(const letter_test *test) {
    return test->kind <= LETTER_STARTS;
}

static inline bool seq_number_passes(letter_comparison comparison, letter_number value,
                                     letter_number bound) {
    bool tie = value.value == bound.value;
    bool less = (value.value < bound.value) | (tie & (value.excess < bound.excess));
    bool greater = (value.value > bound.value) | (tie & (value.excess > bound.excess));
    bool equal = tie & (value.excess == bound.excess);
    return comparison & (less * LETTER_LESS + equal * LETTER_EQUAL + greater * LETTER_GREATER);
}

/* For a test of numbers. */
bool seq_check_number(const seq_checker *checker, letter_number value);

/* Copies what it needs into the pool. Release the checker even on failure. */
MUST_USE educe_status seq_checker_init(educe_job *job, arena *pool, const letter_test *test,
                                       educe_unit unit, seq_checker *checker);
void seq_checker_release(seq_checker *checker);

/* Brings a position's text into the form that a checker expects. */
MUST_USE educe_status seq_normalise(educe_job *job, educe_unit unit, sequence_text *text,
                                    vec_u8 *scratch);

MUST_USE educe_status seq_check(educe_job *job, const seq_checker *checker, seq_matcher *matcher,
                                sequence_text text, bool decimal_comma, bool *holds);

#endif
