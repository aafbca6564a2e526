/* Makes a learned grammar read like the manual of its language. The language stays the same.
 *
 *   present    the order of the steps, and which parts get a definition of their own
 *   share      alternatives and phrases that recur are written once
 *   sketch     a rule as a person sees it: words, marks and calls
 *   roles      what a nonterminal is for: an expression, a statement, a list
 *   nouns      a name for each role
 *   names      what sets two of one role apart
 *   examples   a short string of each definition */
#ifndef GRAMMAR_TIDY_PRESENT_H
#define GRAMMAR_TIDY_PRESENT_H

#include "grammar/form/grammar.h"

/* For context-free grammars of characters or bytes. Names that are given stay, but one that is
 * given twice is made more telling. */
MUST_USE educe_status grammar_present(educe_job *job, const educe_grammar *plain,
                                      educe_grammar **out);

#endif
