/* The notations for words, trees and lambda terms. Reading gives an outline, whose labels the
 * alphabet then numbers. Nothing here recurses, so inputs may have any depth. */
#ifndef GRAMMAR_FORM_NOTATION_H
#define GRAMMAR_FORM_NOTATION_H

#include "grammar/form/alphabet.h"

typedef struct {
    uint32_t label, label_size; /* in the outline's labels */
    uint32_t rank;
    uint32_t offset; /* in the input */
    uint32_t token;  /* of an application, an abstraction or a variable; otherwise 0 */
} outline_node;

/* Set the first three fields, and read. */
typedef struct {
    educe_job *job;
    const char *bytes;
    size_t size;
    size_t at;               /* after a failure, the place of the mistake */
    VEC(outline_node) nodes; /* in preorder */
    VEC(char) labels;
    vec_u32 open; /* the nodes whose children are being read */
} outline;

static inline bool notation_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Skips white space and gives the next byte, or -1 at the end. */
int outline_peek(outline *input);
/* Moves up to white space, the end or one of `stops`. */
void outline_skip_label(outline *input, const char *stops);
/* A node labelled with the input from `from` to the present place. */
MUST_USE educe_status outline_add(outline *input, size_t from);
MUST_USE educe_status outline_fail(outline *input, const char *problem);
void outline_release(outline *input);

MUST_USE educe_status notation_read_words(outline *input);
MUST_USE educe_status notation_read_tree(outline *input);
MUST_USE educe_status notation_read_lambda(outline *input);

/* Whether the unit's notation can write the symbol so that it is read back. */
bool notation_can_write(educe_grammar_unit unit, alphabet_symbol symbol);

void notation_write_tree(const alphabet *letters, const uint32_t *tokens, size_t count,
                         text_buffer *text);

/* Writes any constant of a term. */
typedef void (*notation_constant_fn)(const void *user, uint32_t token, text_buffer *text);

/* Variables avoid the names of the alphabet's constants. */
void notation_write_lambda(const alphabet *letters, const uint32_t *tokens, size_t count,
                           notation_constant_fn constant, const void *user, text_buffer *text);

#endif
