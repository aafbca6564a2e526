/* Writes what may follow what as a grammar. */
#ifndef GRAMMAR_NESTING_AUTOMATON_H
#define GRAMMAR_NESTING_AUTOMATON_H

#include "grammar/nesting/follows.h"

MUST_USE educe_status nesting_grammar(educe_job *job, const piece_corpus *corpus,
                                      educe_encoding encoding, caution limits, educe_grammar **out);

#endif
