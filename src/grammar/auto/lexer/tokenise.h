/* Cuts an input into the tokens of a finished lexicon, without asking anything. */
#ifndef GRAMMAR_AUTO_LEXER_TOKENISE_H
#define GRAMMAR_AUTO_LEXER_TOKENISE_H

#include "grammar/auto/lexer/lexicon.h"

typedef struct {
    word_room phrase;
    word texts[SHORT_WORD];

} token_list;

/* Each token is the longest that matches. False if some part is no token, or if there are too many.
 */
bool lexer_tokenise(const lexicon *lex, word input, token_list *tokens);

#endif
