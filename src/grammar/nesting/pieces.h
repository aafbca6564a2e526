/* The samples as strings of tokens. */
#ifndef GRAMMAR_NESTING_PIECES_H
#define GRAMMAR_NESTING_PIECES_H

#include "base/intern.h"
#include "grammar/nesting/quoting.h"

/* The kinds from FIRST_LITERAL on are keywords and marks. */
enum {
    PIECE_EDGE, /* what encloses a whole sample */
    PIECE_NAME,
    PIECE_NUMBER,
    PIECE_STRING,
    PIECE_ESCAPE, /* a backslash and a mark */
    PIECE_MARK,   /* a rare one */
    FIRST_LITERAL
};

#define PLAIN_MARKS "!#$%&*+,-./:;<=>?@^`|~"

/* What stands before a piece. */
typedef enum {
    BREAK_NONE,
    BREAK_BLANK,
    BREAK_LINE
} piece_break;

typedef struct {
    uint32_t kind;
    uint8_t before;
    int8_t nesting; /* 1 if it opens a bracket, and -1 if it closes one */
} piece;

typedef struct {
    uint32_t files, last_file;
    uint32_t closer; /* the kind, if this one is a bracket, or else 0 */
} literal_kind;

typedef struct {
    VEC(piece) pieces; /* of all samples, each of which ends with a PIECE_EDGE that closes */
    uint32_t sample_count;
    interner texts; /* of the literals */
    VEC(literal_kind) kinds;
    quoting_set quoted;
    byteset escaped; /* the letters that follow a backslash in quotes */
    interner
        endings; /* of numbers: what follows their first digits, with each run of digits as 0 */
    bool has_foreign_names, has_leading_underscores, has_leading_zeros;
} piece_corpus;

MUST_USE educe_status piece_corpus_read(educe_job *job, const string_list *samples,
                                        piece_corpus *corpus);
void piece_corpus_release(piece_corpus *corpus);

static inline word pieces_text(const piece_corpus *corpus, uint32_t kind) {
    interned key = corpus->texts.keys.items[kind - FIRST_LITERAL];
    return (word){key.bytes, key.size};
}

static inline bool is_name_letter(uint8_t letter) {
    return is_wordy(letter) || letter >= 0x80;
}

static inline bool pieces_is_word(const piece_corpus *corpus, uint32_t kind) {
    return kind >= FIRST_LITERAL && is_name_letter(pieces_text(corpus, kind).at[0]);
}

/* The steps after the first reading, in which every word is a literal. */
MUST_USE educe_status pieces_find_keywords(educe_job *job, piece_corpus *corpus);
MUST_USE educe_status pieces_find_brackets(educe_job *job, piece_corpus *corpus);

#endif
