/* A formula is blind to records if it only joins properties of single variables with comparisons of
 * their order. Once those properties are letters, it means the same on the data read as one record
 * in file order, however the records interleave. */
#ifndef LOGIC_BLIND_H
#define LOGIC_BLIND_H

#include "rule/logic/formula.h"

/* For a prepared formula of the store whose only instance variable is 0. */
MUST_USE educe_status formula_is_blind(formula_store *store, const formula *prepared, bool *blind);

#endif
