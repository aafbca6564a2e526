/* What there is to find out about the tokens that are made of marks. */
#ifndef GRAMMAR_AUTO_LEXER_OPERATORS_H
#define GRAMMAR_AUTO_LEXER_OPERATORS_H

#include "grammar/auto/lexer/lexicon.h"

/* Adds operators that no sample has, each joined to a type that it can replace. */
void lexer_find_operators(lexicon *lex);

/* Forbids the letters to touch that would fuse two tokens into another. */
void lexer_keep_apart(lexicon *lex);

#endif
