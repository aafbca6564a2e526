/* The tokens and gaps of a corpus, as a grammar that has no start yet. */
#ifndef GRAMMAR_NESTING_SPELLING_H
#define GRAMMAR_NESTING_SPELLING_H

#include "grammar/form/grammar.h"
#include "grammar/nesting/pieces.h"

/* Its tokens are those of the kinds of piece, LINE_COMMENT and the gaps: BLANK, one blank or
 * comment within a line; SPACE, that or a line end; and LINE_BREAK, all between the tokens of two
 * lines. */
MUST_USE educe_status spelling_grammar(educe_job *job, const piece_corpus *corpus,
                                       educe_encoding encoding, educe_grammar **out);

/* The number of one of those. */
uint32_t spelling_token(const educe_grammar *grammar, const char *name);

#endif
