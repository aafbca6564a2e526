/* What the files that build formulas share. */
#ifndef LOGIC_BUILDER_H
#define LOGIC_BUILDER_H

#include "rule/logic/formula.h"

/* `shape` has only the fields that its kind uses. Its test may be anyone's, but its `fields` and
 * `keyed` are the store's. */
const formula *formula_make(formula_store *store, formula shape, const formula *const *parts);

/* A count in normal form, which is keyed unless `keyed` is NULL. */
const formula *formula_make_walk(formula_store *store, formula_term anchor, count_spec count,
                                 const keyed_spec *keyed, uint32_t variable, const formula *event,
                                 const formula *stop);

#endif
