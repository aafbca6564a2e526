/* Seeded random tables of events, and rules over their times and values. The columns are t (a
 * time), e (a letter), u and v (keys, some of them numbers), n (a number) and g (a group). */
#ifndef TESTS_SUPPORT_RANDOM_LOG_H
#define TESTS_SUPPORT_RANDOM_LOG_H

#include "base/random.h"
#include "support/naive_logic.h"

enum {
    RANDOM_LOG_LONGEST = 600,
    RANDOM_LOG_COLUMNS = 5 /* but for the time */
};

typedef struct {
    size_t length;
    bool disordered; /* times step back, a little or far */
    bool grouped;
} random_log_shape;

/* It must not move. */
typedef struct {
    const char *cells[RANDOM_LOG_LONGEST][RANDOM_LOG_COLUMNS];
    int64_t times[RANDOM_LOG_LONGEST];
    uint32_t groups[RANDOM_LOG_LONGEST];
    size_t row_ends[RANDOM_LOG_LONGEST]; /* in the text */
    text_buffer text;                    /* as CSV */
    naive_word word;
} random_log;

void random_log_make(rng *random, random_log_shape shape, random_log *log);
void random_log_release(random_log *log);

typedef struct {
    unsigned size;  /* about this many connectives and short forms */
    bool parameter; /* named y */
    bool past_only; /* it never looks ahead */
} random_log_rule_shape;

/* A rule of one variable. The caller frees the text. */
char *random_log_rule(rng *random, random_log_rule_shape shape);

#endif
