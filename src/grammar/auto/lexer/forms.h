/* Finds out how the tokens of each family may be spelled. */
#ifndef GRAMMAR_AUTO_LEXER_FORMS_H
#define GRAMMAR_AUTO_LEXER_FORMS_H

#include "grammar/auto/lexer/lexicon.h"

/* Afterwards each lexeme is a literal, has a form of its type, or is marked as odd. */
void lexer_learn_forms(lexicon *lex);

/* A new type for the spellings of the samples' tokens that may stand at one place of a valid
 * phrase, or MAX_TYPES if its forms would still have the text that is refused there. */
size_t lexer_narrow_type(lexicon *lex, word phrase, size_t at, word refused);

#endif
