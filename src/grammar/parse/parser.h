/* Membership of token strings, for every grammar of the rule form. */
#ifndef GRAMMAR_PARSE_PARSER_H
#define GRAMMAR_PARSE_PARSER_H

#include "grammar/form/grammar.h"

/* Compiled tables and working memory, for one thread. It keeps no pointer to the grammar. */
typedef struct grammar_parser grammar_parser;

MUST_USE educe_status grammar_parser_new(educe_job *job, const educe_grammar *grammar,
                                         grammar_parser **out);
/* For AUTO. */
void grammar_parser_release(grammar_parser **parser);

MUST_USE educe_status grammar_parser_accepts(educe_job *job, grammar_parser *parser,
                                             const uint32_t *tokens, size_t count, bool *accepted);

/* How many tokens of the last input the parser got past. */
size_t grammar_parser_reached(const grammar_parser *parser);

/* For AUTO. */
void grammar_checker_release(educe_checker **checker);

#endif
