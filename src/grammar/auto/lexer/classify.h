/* Sorts the tokens of the samples into types. */
#ifndef GRAMMAR_AUTO_LEXER_CLASSIFY_H
#define GRAMMAR_AUTO_LEXER_CLASSIFY_H

#include "grammar/auto/lexer/lexicon.h"

/* Takes out the lexemes of the samples that are invalid when their tokens are spaced out, and
 * returns the number of those. */
size_t lexer_drop_unspaceable_samples(lexicon *lex);

/* Fills the types and the phrases. False if there are too many types. */
bool lexer_classify(lexicon *lex);

/* Makes the phrases anew from the lexemes, and returns how many are invalid and so left out. */
size_t lexer_make_phrases(lexicon *lex);

/* Makes a peer a type of its own again, also in the phrases. */
void lexer_set_apart(lexicon *lex, uint8_t peer);

#endif
