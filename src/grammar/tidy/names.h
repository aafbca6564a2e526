/* Names the definitions of a grammar after their roles. */
#ifndef GRAMMAR_TIDY_NAMES_H
#define GRAMMAR_TIDY_NAMES_H

#include "grammar/form/grammar.h"

/* Names each nonterminal that is to be `defined`. They must be numbered in the order of first use,
 * as after tidying, since the first of a role gets its plain name. */
MUST_USE educe_status grammar_name_rules(educe_job *job, educe_grammar *grammar,
                                         const bool *defined);

#endif
