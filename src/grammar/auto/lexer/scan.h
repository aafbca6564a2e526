/* Cuts the samples into tokens, by asking where a space or junk may be inserted. */
#ifndef GRAMMAR_AUTO_LEXER_SCAN_H
#define GRAMMAR_AUTO_LEXER_SCAN_H

#include "grammar/auto/lexer/lexicon.h"

/* Fills the lexemes, but for their types. */
void lexer_scan(lexicon *lex);

#endif
