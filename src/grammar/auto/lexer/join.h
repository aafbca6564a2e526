/* Joins the types that can replace each other in the phrases, so that one stands in for all. */
#ifndef GRAMMAR_AUTO_LEXER_JOIN_H
#define GRAMMAR_AUTO_LEXER_JOIN_H

#include "grammar/auto/lexer/lexicon.h"

/* Names, numbers and texts, and the spellings of one keyword. */
void lexer_join_families(lexicon *lex);

/* Keywords with keywords, and operators with operators. */
void lexer_join_peers(lexicon *lex);

/* Makes a peer a type of its own again, also in the phrases. */
void lexer_set_apart(lexicon *lex, uint8_t peer);

#endif
