/* Finds the counts that raw quantifiers spell out, such as "since", "until" and "within". */
#ifndef STREAM_UNQUANTIFY_H
#define STREAM_UNQUANTIFY_H

#include "rule/logic/formula.h"

/* An equivalent formula, in which quantifiers with at most one free variable have become counts
 * where they can. `original` is prepared and belongs to the store. Parameters are left alone. */
MUST_USE educe_status formula_unquantify(formula_store *store, const formula *original,
                                         const formula **out);

#endif
