/* Sorts the tokens of the samples into types. */
#ifndef GRAMMAR_AUTO_LEXER_CLASSIFY_H
#define GRAMMAR_AUTO_LEXER_CLASSIFY_H

#include "grammar/auto/lexer/lexicon.h"

/* Fills the types and the phrases. False if there are too many types. */
bool lexer_classify(lexicon *lex);

#endif
