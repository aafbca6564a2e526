/* Writes the types of a lexicon into a grammar. */
#ifndef GRAMMAR_AUTO_LEXER_PUBLISH_TYPES_H
#define GRAMMAR_AUTO_LEXER_PUBLISH_TYPES_H

#include "grammar/auto/lexer/lexicon.h"
#include "grammar/auto/table/publisher.h"

/* Gives each type of the phrases a nonterminal, which derives it and the types that join it. */
MUST_USE educe_status lexicon_publish(publisher *out, const lexicon *lex,
                                      uint32_t nonterminals[MAX_TYPES]);

#endif
