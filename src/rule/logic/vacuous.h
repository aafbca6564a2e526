/* A test that no position of the data could pass is a mistake, and would silently match nothing. */
#ifndef LOGIC_VACUOUS_H
#define LOGIC_VACUOUS_H

#include "rule/logic/formula.h"

/* Fails at the place of the first such test, and says what to write instead. */
MUST_USE educe_status formula_check_tests(formula_store *store, const formula *prepared,
                                          educe_data *data);

#endif
