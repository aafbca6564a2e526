/* The formula that says of a sequence what another says of its reverse complement. One pass over
 * the data can so read both strands. */
#ifndef LOGIC_MIRROR_H
#define LOGIC_MIRROR_H

#include "rule/logic/formula.h"

/* `prepared` is for bases, belongs to the store, and has no parameters. */
const formula *formula_mirror(formula_store *store, const formula *prepared);

#endif
