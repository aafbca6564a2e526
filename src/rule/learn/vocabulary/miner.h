/* Collects the tests that each position passes, from which vocabulary.c chooses the letters. */
#ifndef RULE_LEARN_MINER_H
#define RULE_LEARN_MINER_H

#include "base/map.h"
#include "rule/learn/vocabulary/vocabulary.h"

typedef enum {
    MINED_VALUE,  /* the whole text */
    MINED_SHAPE,  /* a class or a fixed regex, with the number `detail` */
    MINED_FOLDED, /* the whole text in any case */
    MINED_PREFIX,
    MINED_SUFFIX,
    MINED_WORD,   /* a token of letters */
    MINED_NAME,   /* one of letters with digits or underscores */
    MINED_NUMBER, /* one of digits */
    MINED_SIGN,   /* one other character */
    MINED_PIECE,  /* a run of letters, also within a name */
    MINED_PAIR,   /* of tokens, with the white space between them */
    MINED_TRIPLE,
    MINED_HEAD,     /* the first token */
    MINED_TAIL,     /* the last */
    MINED_FIELD,    /* after `detail` others, as awk sees them */
    MINED_GRAM,     /* `detail` letters from the position on */
    MINED_SPELLING, /* of a word, in the same way */
    MINED_KINDS
} mined_kind;

typedef struct {
    const char *text; /* lasts as long as the miner */
    uint32_t size;
    uint32_t track;
    uint8_t kind, detail;
    bool is_key;        /* somewhere it is part of the key, or of a barred field */
    int32_t in_times;   /* how much more often it is part of a timestamp than not */
    uint32_t last_item; /* + 1 */
} mined_test;

/* The tests of a column's values, or of each position. */
typedef struct {
    const learn_column *column;
    const uint32_t *item_at; /* NULL if the items are the positions */
    vec_u32 ends;            /* of each item's tests */
    vec_u32 tests;
    bool is_prose;
} mined_track;

typedef struct {
    educe_job *job;
    const learn_excerpt *excerpt;
    VEC(mined_test) tests;
    map64 numbers;
    VEC(mined_track) tracks;
    arena pool;
} learn_miner;

typedef struct {
    const uint32_t *next, *end;
} test_range;

static inline test_range learn_tests_of(const mined_track *track, size_t item) {
    return (test_range){track->tests.items + (item ? track->ends.items[item - 1] : 0),
                        track->tests.items + track->ends.items[item]};
}

static inline test_range learn_tests_at(const mined_track *track, int32_t at) {
    return learn_tests_of(track, track->item_at ? track->item_at[at] : (size_t)at);
}

typedef struct {
    uint32_t test; /* of those with the same positions, the likeliest */
    uint32_t count;
    float prior, best_prior; /* 0 if it may not be used */
    uint64_t signature;      /* of its positions */
    uint64_t blocks;         /* of the excerpt, in which it occurs */
} test_census;

/* kind_tests.c. Gives part of the track's prior to the tests that pick a kind of line. */
MUST_USE educe_status learn_favour_kinds(const learn_miner *miner, const mined_track *track,
                                         test_census *census);

void learn_miner_release(learn_miner *miner);

MUST_USE educe_status learn_begin_track(learn_miner *miner, const learn_column *column,
                                        const uint32_t *item_at);
/* Says that the current item passes a test. `hidden` is what the text overlaps there, or NULL. */
MUST_USE educe_status learn_note(learn_miner *miner, mined_kind kind, unsigned detail,
                                 sequence_text text, const learn_span *hidden);
MUST_USE educe_status learn_end_item(learn_miner *miner);

static inline sequence_text learn_value(const learn_column *column, size_t value) {
    const interned *text = &column->values.keys.items[value];
    return (sequence_text){text->bytes, text->size};
}

/* mine_tokens.c: lines, words and cells. */
MUST_USE educe_status learn_mine_tokens(learn_miner *miner, const learn_column *column);
/* mine_letters.c: bytes, characters and bases. */
MUST_USE educe_status learn_mine_letters(learn_miner *miner, const learn_column *column);
/* shapes.c: fixed classes and regexes. */
MUST_USE educe_status learn_mine_shapes(learn_miner *miner, const learn_column *column);
letter_test learn_shape_test(unsigned shape);
/* Its part of the prior, relative to the others. */
float learn_shape_mass(unsigned shape);

/* spelling.c */

/* Sets the form, the test, the core and the column of a letter. */
MUST_USE educe_status learn_spell(const learn_miner *miner, const mined_test *mined, arena *pool,
                                  learn_letter *letter);
/* Appends a regex that matches just this text. */
void learn_escape(text_buffer *regex, sequence_text text);

#endif
