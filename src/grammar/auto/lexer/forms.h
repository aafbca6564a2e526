/* Finds out how the tokens of each family may be spelled. */
#ifndef GRAMMAR_AUTO_LEXER_FORMS_H
#define GRAMMAR_AUTO_LEXER_FORMS_H

#include "grammar/auto/lexer/lexicon.h"

/* Afterwards each lexeme is a literal, has a form of its type, or is marked as odd. */
void lexer_learn_forms(lexicon *lex);

#endif
