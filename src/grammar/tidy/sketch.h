/* The rules of a grammar as a person sees them: as rows of words, marks and calls, without white
 * space. */
#ifndef GRAMMAR_TIDY_SKETCH_H
#define GRAMMAR_TIDY_SKETCH_H

#include "grammar/form/grammar.h"

enum {
    MAX_TERM_SIZE = 23
};

/* What a term looks like, as bits. */
enum {
    LOOK_WORD = 1, /* a keyword */
    LOOK_MARK = 2,
    LOOK_NAME = 4,
    LOOK_NUMBER = 8,
    LOOK_STRING = 16,
    LOOK_BLANK = 32, /* or a comment */
    LOOK_LITERAL = LOOK_WORD | LOOK_MARK,
    LOOK_OPERAND = LOOK_NAME | LOOK_NUMBER | LOOK_STRING
};

typedef struct {
    uint8_t look; /* 0 for a call of a rule that is no token */
    uint8_t repeat;
    bool is_class;                /* the text has its members */
    char text[MAX_TERM_SIZE + 1]; /* of a word, in small letters, or of a mark */
    uint32_t callee;              /* or GRAMMAR_NONE */
} term;

typedef struct {
    const term *terms;
    size_t count;
} row;

typedef struct {
    const row *rows; /* none for a token */
    size_t count;
    uint8_t token_look;           /* 0 unless it is a token */
    char text[MAX_TERM_SIZE + 1]; /* an example of a token */
    uint8_t alone;                /* the looks of the single terms that it derives */
    bool may_be_empty;
    bool is_literal; /* it derives nothing but single words and marks */
} figure;

typedef struct {
    const educe_grammar *grammar;
    figure *figures; /* by nonterminal */
    arena pool;
} sketch;

MUST_USE educe_status sketch_make(educe_job *job, const educe_grammar *grammar, sketch *out);
void sketch_release(sketch *drawn);

/* How many items from `at` on make one word or mark; 1 for anything else. */
size_t sketch_term_size(const educe_grammar *grammar, const grammar_rule *rule, size_t at);

/* What the term calls, unless that is a token; or NULL. */
static inline const figure *sketch_callee(const sketch *drawn, term part) {
    return part.look ? NULL : &drawn->figures[part.callee];
}

static inline uint8_t sketch_alone(const sketch *drawn, term part) {
    return part.look ? part.look : drawn->figures[part.callee].alone;
}

/* Whether it is a mark of one letter, or a class, with one of these. */
static inline bool term_is_mark(term part, const char *among) {
    return part.look == LOOK_MARK && (part.is_class || !part.text[1]) && strpbrk(part.text, among);
}

#endif
