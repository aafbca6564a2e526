/* Grouping needs all the data, and live input has no end. Most rules can say the same on the data
 * as it comes, by looking only at positions with the same key. */
#ifndef STREAM_UNGROUP_H
#define STREAM_UNGROUP_H

#include "rule/logic/formula.h"

/* `grouped` belongs to the store, and has at most one free variable and no parameter. The result,
 * of variable 0, reads SEQUENCE_GROUP_FIELD. It is NULL if there is no such formula, as for a
 * quantifier that is no short form. */
const formula *formula_ungroup(formula_store *store, const formula *grouped);

#endif
