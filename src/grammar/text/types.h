/* Checks the rules of an abstract categorial grammar against the types of its nonterminals.
 *
 * Types are inferred by unification. Constants and nonterminals without a stated type may have any,
 * at each use, so only what the text states can be contradicted. */
#ifndef GRAMMAR_TEXT_TYPES_H
#define GRAMMAR_TEXT_TYPES_H

#include "grammar/form/grammar.h"

/* A rule that cannot have its head's type is EDUCE_BAD_INPUT. The types must be as the reader
 * spells them. */
MUST_USE educe_status types_check_rule(educe_job *job, const educe_grammar *grammar,
                                       const grammar_rule *rule);

#endif
