/* The types of an abstract categorial grammar, by unification.
 *
 * When a rule is checked, constants and nonterminals without a stated type may have any,
 * at each use, so only what the text states can be contradicted. */
#ifndef GRAMMAR_TEXT_TYPES_H
#define GRAMMAR_TEXT_TYPES_H

#include "grammar/form/grammar.h"

/* A rule that cannot have its head's type is EDUCE_BAD_INPUT. The types must be as the reader
 * spells them. */
MUST_USE educe_status types_check_rule(educe_job *job, const educe_grammar *grammar,
                                       const grammar_rule *rule);

/* Gives every nonterminal its most general type, with one type for each constant, so that there are
 * as many atomic types as the rules allow. It changes nothing if there are no such types. A single
 * atom is o, and goes unsaid as a whole type. Of several, t ends the start symbol's type, and the
 * others are e, e2, e3 and so on. */
MUST_USE educe_status types_infer(educe_job *job, educe_grammar *grammar);

#endif
