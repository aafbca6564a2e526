/* Turns placed parameters into a formula that a person can read. */
#ifndef RULE_EXACT_DESCRIBE_H
#define RULE_EXACT_DESCRIBE_H

#include "rule/exact/stretches.h"

/* Gives the hypothesis its body and its errors. Examples of one type get their weighted majority.
 * The body stays NULL unless its size is below that of the hypothesis as given, or that is 0.
 * `map` has the parameters among its points, or is NULL for a formula without quantifiers that
 * ignores records. */
MUST_USE educe_status exact_describe(automaton_budget *budget, formula_store *store,
                                     const exact_sample *sample, const stretch_map *map,
                                     exact_hypothesis *hypothesis);

#endif
