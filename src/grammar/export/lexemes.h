/* Keeps a GBNF grammar's meaning under llguidance.
 *
 * GBNF has no lexer, but llguidance gives it one: each literal, and each rule that is free of
 * recursion, is a lexeme. It reads on while any lexeme can continue, and never goes back. That
 * suits tokens, but `name ws "="` would swallow what belongs to a plain `name`, and "<a" what
 * belongs to
 * "<". So such rules are written in place, and such literals in pieces. */
#ifndef GRAMMAR_EXPORT_LEXEMES_H
#define GRAMMAR_EXPORT_LEXEMES_H

#include "grammar/text/plan.h"

/* Takes definitions out of the plan of this plain grammar, and sets `glued` on each token that must
 * begin a new literal. */
MUST_USE educe_status lexemes_arrange(educe_job *job, educe_grammar *grammar, grammar_plan *plan);

#endif
