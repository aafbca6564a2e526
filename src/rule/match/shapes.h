/* Tuples whose positions stay close together have few shapes, each a formula of one variable. */
#ifndef RULE_MATCH_SHAPES_H
#define RULE_MATCH_SHAPES_H

#include "rule/logic/formula.h"

/* For a formula of the variables below `arity`, lists one formula of variable 0 for each choice of
 * offsets of the others from it. Lists none if there are many, or if they need automata. */
MUST_USE educe_status match_find_shapes(formula_store *store, const formula *body, uint32_t arity,
                                        formula_list *shapes);

#endif
