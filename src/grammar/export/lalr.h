/* Whether a grammar is LALR(1), once it is written without groups and repeats as Lark writes it. */
#ifndef GRAMMAR_EXPORT_LALR_H
#define GRAMMAR_EXPORT_LALR_H

#include "grammar/text/plan.h"

/* The plan's groups and options are multiplied out, so each rule must have few. Tokens are below
 * `token_count`. The answer is also no if the table would have over 20,000 states. */
MUST_USE educe_status plan_is_lalr(educe_job *job, const grammar_plan *plan, size_t token_count,
                                   bool *is_lalr);

#endif
