/* Splits grammar text into lexemes, and those into statements. */
#ifndef GRAMMAR_TEXT_LEXER_H
#define GRAMMAR_TEXT_LEXER_H

#include "base/memory.h"

/* Any other kind is the ASCII sign itself. */
enum {
    LEXEME_END = 0, /* of a statement */
    LEXEME_NAME = 'a',
    LEXEME_NUMBER = '0',
    LEXEME_LITERAL = '"',
    LEXEME_CLASS = '[',
    LEXEME_TAG = '>', /* <label> or </label> */
    LEXEME_DIRECTIVE = '%',
    LEXEME_DEFINES = '=', /* also -> and ::= */
    LEXEME_IF = '<'       /* <- and :- */
};

typedef struct {
    char kind;
    uint32_t size, line, column;
    const char *text; /* with its quotes or brackets */
} lexeme;

typedef VEC(lexeme) lexeme_list;

/* Each statement is followed by a LEXEME_END. `name` is for messages. */
MUST_USE educe_status lexer_split(educe_job *job, const char *name, const char *text, size_t size,
                                  lexeme_list *lexemes);

static inline bool lexeme_is(const lexeme *word, const char *text) {
    return word->size == strlen(text) && !memcmp(word->text, text, word->size);
}

/* Whether a "(" follows the name without a space. */
static inline bool lexeme_is_applied(const lexeme *name) {
    return name->kind == LEXEME_NAME && name[1].kind == '(' &&
           name[1].text == name->text + name->size;
}

/* What follows the ")" that closes `opening`, or the end of the statement. */
const lexeme *lexeme_after_brackets(const lexeme *opening);

#endif
