/* Letter tests compiled for whole pieces, and the scratch in which one thread runs them. */
#ifndef SEQUENCE_PLANES_TESTS_H
#define SEQUENCE_PLANES_TESTS_H

#include "base/map.h"
#include "rule/sequence/data/data.h"
#include "rule/sequence/letters/checker.h"
#include "rule/sequence/letters/literals.h"
#include "rule/sequence/planes/needles.h"
#include "rule/sequence/search/dictionary.h"
#include "rule/sequence/values/numbers.h"

/* The bytes that pass a test of letters; for characters, those in ASCII. */
typedef struct {
    seq_byte_set set;
    bool is_probe;
    seq_probe probe;
} seq_letter_plan;

typedef struct {
    uint32_t test;
    uint32_t earlier; /* use of the same text, plus one */
} seq_text_use;

typedef struct {
    letter_number bound;
    uint32_t test;
} seq_rung;

/* The tests of one column, or of whole items. */
typedef struct {
    size_t column;
    bool sees_colours; /* its tests ask for a terminal's codes */
    vec_u32 tests;
    seq_needles needles;
    bool has_numbers, has_classes;
    bool reads_every_item; /* and not just those that have a needle */
    seq_dictionary texts;  /* those tested for, if they are many */
    vec_u32 last_uses;     /* for each of them, plus one */
    VEC(seq_text_use) uses;
    VEC(seq_rung) ladder;   /* the comparisons with one number, ascending, if they are many */
    size_t anchored;        /* how many regexes start with a literal */
    seq_needles lookalikes; /* letters outside ASCII that a caseless literal matches */
    seq_needles telltales;  /* if any: only a line with one of them can have a field that passes */
} seq_column_plan;

struct sequence_tests {
    educe_data *data;
    arena pool;
    size_t count;
    seq_checker *checkers;
    seq_letter_plan *letters;
    seq_needles starts;
    seq_literals *literals; /* of each regex on items */
    bool looks_past_ascii;  /* some test may depend on what a byte outside ASCII stands for */
    VEC(seq_column_plan) columns;
    map64 plan_of_column;
    const seq_sieve *first_sieve; /* that evaluation will ask for, or NULL */
    size_t lookahead;             /* in bytes past the end of a piece */
    seq_sample sample;

    /* The planes of rearranged data, one after the other and by ordinal. On the reverse strand they
     * stay as they are first stored: for each 64 places, a word of each plane. */
    spool store;
    bool stored;
    const uint64_t *stored_words;
};

/* {0} is ready. It serves one set of tests. */
typedef struct {
    seq_buffer planes; /* bit 0 is the piece's first position */
    seq_matcher matcher;
    vec_u8 letters;   /* the first byte of each */
    map64 characters; /* to where their outcomes are */
    vec_u64 outcomes;
    vec_u64 stray, irregular; /* items */
    seq_texts texts;
    seq_numbers numbers;
    vec_u8 value;
    vec_u32 on_rung, next_on_rung; /* lists of items, plus one */
    vec_u64 standings;             /* three planes */
} seq_evaluator;

/* Runs the tests that read text. Bits past the piece's count mean nothing. */
MUST_USE educe_status seq_evaluate(educe_job *job, const sequence_tests *tests, seq_piece *piece,
                                   seq_evaluator *evaluator);

/* Copies `count` evaluated positions from `start`, with their record starts, to bit `at`. */
void seq_evaluator_copy(const seq_evaluator *evaluator, const sequence_tests *tests,
                        const seq_piece *piece, size_t start, size_t count, const seq_buffer *to,
                        size_t at);
void seq_evaluator_release(seq_evaluator *evaluator);

/* How many bytes to take at a time so that their planes stay in the cache. */
size_t seq_chunk_bytes(const sequence_tests *tests);

MUST_USE educe_status seq_plan_letters(educe_job *job, sequence_tests *tests);
MUST_USE educe_status seq_plan_items(educe_job *job, sequence_tests *tests,
                                     const letter_test *given);
MUST_USE educe_status seq_evaluate_letters(educe_job *job, const sequence_tests *tests,
                                           seq_piece *piece, seq_evaluator *evaluator);
/* Fills the planes of a plan's ladder from evaluator->numbers. */
MUST_USE educe_status seq_climb_ladder(educe_job *job, const sequence_tests *tests,
                                       const seq_column_plan *plan, size_t count,
                                       seq_evaluator *evaluator);
MUST_USE educe_status seq_evaluate_items(educe_job *job, const sequence_tests *tests,
                                         seq_piece *piece, seq_evaluator *evaluator);

#endif
