/* Takes out recursion that only looks like nesting.
 *
 * Learned rules such as `list = (word | list)* ";"` call themselves in the middle, so a top-down
 * parser stacks up guesses, though an automaton would do. */
#ifndef GRAMMAR_EXPORT_NETWORK_FLATTEN_H
#define GRAMMAR_EXPORT_NETWORK_FLATTEN_H

#include "grammar/form/grammar.h"

/* No phrase that is called may derive the empty string. The states of the automata become lexical
 * nonterminals without names. */
MUST_USE educe_status phrases_flatten(educe_job *job, educe_grammar *phrases);

#endif
