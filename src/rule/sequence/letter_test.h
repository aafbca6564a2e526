/* Tests of one position, as plain data. They borrow what they point to.
 *
 * Except in the unit `byte`, text is UTF-8 in which a stray byte stands for its Latin-1 character,
 * in tests and in data alike. In the unit `base`, case is ignored. */
#ifndef SEQUENCE_LETTER_TEST_H
#define SEQUENCE_LETTER_TEST_H

#include "base/memory.h"
#include "rule/sequence/sequence.h"

#include <educe/data.h>

typedef enum {
    LETTER_TEXT,   /* equals `text` */
    LETTER_CLASS,  /* is one character (or byte) in `ranges`, or outside them if `negated` */
    LETTER_REGEX,  /* contains a match of `text` */
    LETTER_NUMBER, /* is a number that stands in `comparison` to `number` */
    LETTER_STARTS, /* the letters from it on spell `text`; only where sequence_finds_starts */
    LETTER_RECORD_START,
    LETTER_RANK_BELOW, /* its rank is below `rank` */
    LETTER_RANK_EQUAL
} letter_kind;

/* A set of the outcomes less (1), equal (2) and greater (4). */
typedef enum {
    LETTER_LESS = 1,
    LETTER_EQUAL = 2,
    LETTER_AT_MOST = 3,
    LETTER_GREATER = 4,
    LETTER_UNEQUAL = 5,
    LETTER_AT_LEAST = 6
} letter_comparison;

typedef struct {
    uint32_t first, last;
} letter_range;

/* Fields that the kind does not use are zero. */
typedef struct {
    letter_kind kind;
    const char *column; /* NULL for the whole position */
    const char *text;
    size_t size;
    /* More texts, any of which may stand for `text`. Only for scans: of LETTER_STARTS, and on
     * words, lines and rows of LETTER_TEXT, and of LETTER_NUMBER with LETTER_EQUAL. */
    const sequence_text *others;
    size_t other_count;
    const letter_range *ranges; /* in any order */
    size_t range_count;
    bool negated;
    letter_comparison comparison;
    double number; /* `text` has its digits if it is an integer that a double does not hold */
    uint64_t rank;
} letter_test;

/* A number, or NaN. Equal numbers have equal bytes. Integers of up to 34 digits are exact, and
 * longer ones are still told apart. */
typedef struct {
    double value;
    int64_t excess; /* of an integer over its rounded value */
} letter_number;

/* Negative, zero or positive. Neither may be NaN. */
static inline int letter_number_compare(letter_number a, letter_number b) {
    return a.value != b.value ? COMPARE(a.value, b.value) : COMPARE(a.excess, b.excess);
}

/* Fails if a regex is malformed. `offset` is then the place of the fault in its text. */
MUST_USE educe_status letter_test_check(educe_job *job, const letter_test *test, size_t *offset);

/* Whether a position or cell with this text passes a test of one of the first four kinds. Slow:
 * it compiles the test. */
MUST_USE educe_status letter_test_holds(educe_job *job, const letter_test *test, educe_unit unit,
                                        const char *text, size_t size, bool *holds);

/* Reads a number as LETTER_NUMBER does. `decimal_comma` settles what 1,234 and 1.234 mean. */
bool letter_parse_number(const char *text, size_t size, bool decimal_comma, double *number);

/* The combinations of outcomes that some position could have. Tests fall into independent groups
 * (a column's tests, the rank tests), and a combination is one case of each group. A case that
 * leaves the text open calls its regexes LETTER_EITHER. Cases may overlap. */
typedef enum {
    LETTER_FAILS,
    LETTER_HOLDS,
    LETTER_EITHER /* also every test of another group */
} letter_outcome;

typedef struct {
    size_t group_count;
    vec_u32 group_of_test;
    vec_u32 group_of_case; /* ascending */
    vec_u8 outcomes;       /* of case c and test t: at c * the number of tests + t */
} letter_cases;

/* EDUCE_UNIT_AUTO is taken as `line`. `cases` starts as {0}, and is released even on failure. */
MUST_USE educe_status letter_cases_find(educe_job *job, const letter_test *tests, size_t count,
                                        educe_unit unit, letter_cases *cases);
void letter_cases_release(letter_cases *cases);

#endif
