/* How an input becomes a string of 32-bit tokens, and back.
 *
 * char, byte   A token is the code point or the byte.
 * word         A token is the number of a word.
 * trees        A token is the number of a symbol: a label with a rank. A tree is its symbols in
 *              preorder (Polish notation), so f(g(a),b) is f/2 g/1 a/0 b/0.
 * lambda       A term in Polish notation: TOKEN_APPLY M N, TOKEN_LAMBDA M, TOKEN_BOUND + i for the
 *              variable with de Bruijn index i (from 0), and the number of a constant. Inputs are
 *              linear and are brought to beta-normal form; eta is left alone. */
#ifndef GRAMMAR_FORM_ALPHABET_H
#define GRAMMAR_FORM_ALPHABET_H

#include "grammar/form/marks.h"

#include <educe/grammar.h>

/* Numbers of words, symbols and constants stay below TOKEN_MARK, and all tokens below 2^31, so
 * that callers may use the top bit for marks of their own. */
enum {
    TOKEN_UNKNOWN = 0x0ffffffd, /* what alphabet_look_up gives for a new word or symbol */
    TOKEN_APPLY,
    TOKEN_LAMBDA,
    TOKEN_BOUND
};

static inline bool token_is_bound(uint32_t token) {
    return token >= TOKEN_BOUND && token <= INT32_MAX;
}

/* {.unit = ...} is an empty alphabet. */
typedef struct {
    educe_grammar_unit unit;
    interner symbols; /* the rank in four bytes, then the label */
    mark_table lenses;
} alphabet;

typedef struct {
    const char *label;
    size_t size;
    uint32_t rank; /* 0 for words and constants */
} alphabet_symbol;

static inline bool unit_is_tree(educe_grammar_unit unit) {
    return unit == EDUCE_GRAMMAR_TREE || unit == EDUCE_GRAMMAR_PENN || unit == EDUCE_GRAMMAR_XML;
}

/* Whether tokens are characters or bytes, rather than numbered symbols. */
static inline bool unit_is_text(educe_grammar_unit unit) {
    return unit == EDUCE_GRAMMAR_CHAR || unit == EDUCE_GRAMMAR_BYTE;
}

/* In UTF-8. A mark of indentation counts as one byte. */
static inline uint32_t character_size(uint32_t token) {
    return token < 0x80 || token >= TOKEN_MARK ? 1 : token < 0x800 ? 2 : token < 0x10000 ? 3 : 4;
}

const char *unit_name(educe_grammar_unit unit);

/* The tree unit in whose notation this input is written. */
educe_grammar_unit unit_of_tree(const char *bytes, size_t size);

/* Appends the input's tokens, and numbers its new symbols. Malformed input is EDUCE_BAD_INPUT, with
 * a message that says where in the input but not which input. */
MUST_USE educe_status alphabet_encode(educe_job *job, alphabet *letters, const char *bytes,
                                      size_t size, vec_u32 *tokens);

/* The same, except that new symbols become TOKEN_UNKNOWN. `offsets` may be NULL. Otherwise it gets
 * the byte at which each token begins, and after malformed input the place of the mistake last. */
MUST_USE educe_status alphabet_look_up(educe_job *job, const alphabet *letters, const char *bytes,
                                       size_t size, vec_u32 *tokens, vec_u32 *offsets);

/* Appends the text of the tokens. For trees and terms they must form exactly one. */
void alphabet_decode(const alphabet *letters, const uint32_t *tokens, size_t count,
                     text_buffer *text);

/* Appends the tokens in a form for people, whether or not they are a whole tree or term. A
 * mark is the byte 0xff. */
void alphabet_describe(const alphabet *letters, const uint32_t *tokens, size_t count,
                       text_buffer *text);

MUST_USE educe_status alphabet_add(educe_job *job, alphabet *letters, alphabet_symbol symbol,
                                   uint32_t *token);
alphabet_symbol alphabet_symbol_of(const alphabet *letters, uint32_t token);

/* The number of subtrees or subterms that follow the token; 0 for strings. */
uint32_t alphabet_rank(const alphabet *letters, uint32_t token);

/* Where the subtree or subterm that begins at `from` ends, or SIZE_MAX if it is cut short. */
size_t alphabet_subtree_end(const alphabet *letters, const uint32_t *tokens, size_t count,
                            size_t from);

/* The copy gives every symbol the same number. `to` must be empty. */
MUST_USE educe_status alphabet_copy(educe_job *job, alphabet *to, const alphabet *from);
void alphabet_release(alphabet *letters);

#endif
