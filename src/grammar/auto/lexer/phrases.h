/* Puts the samples to the oracle as sequences of tokens, and turns them into phrases. */
#ifndef GRAMMAR_AUTO_LEXER_PHRASES_H
#define GRAMMAR_AUTO_LEXER_PHRASES_H

#include "grammar/auto/lexer/lexicon.h"

/* The tokens of one sample. */
typedef struct {
    lexeme *at;
    size_t count;
} lexeme_span;

lexeme_span lexer_sample_at(const lexicon *lex, size_t first);

/* Asks about the sample with stand-ins for its tokens in [from, to). */
bool lexer_ask_stand_ins(lexicon *lex, lexeme_span sample, size_t from, size_t to);

/* Takes out the lexemes of the samples that are invalid when their tokens are spaced out, and
 * returns the number of those. */
size_t lexer_drop_unspaceable_samples(lexicon *lex);

/* Makes the phrases anew from the lexemes, and returns how many are invalid and so left out. */
size_t lexer_make_phrases(lexicon *lex);

#endif
