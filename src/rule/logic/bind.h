/* Puts the values of parameters into a formula. Each use of a parameter becomes a constant or a
 * test of the file rank, so that the formula's truth in a record depends on that record alone. */
#ifndef LOGIC_BIND_H
#define LOGIC_BIND_H

#include "rule/logic/formula.h"

typedef struct {
    const uint64_t *ranks; /* of the parameters, in order; all must exist in the data */

    /* What the formula must know about the position `offset` away from a parameter, in that
     * parameter's record. Neither is asked about a bare parameter in a comparison, the common case.
     * Which questions are asked does not depend on the answers, so a first run may collect them.
     * If both are NULL the data must be one record, and quantifiers find the answers instead. */
    educe_status (*neighbour)(educe_job *job, void *context, uint32_t parameter, int32_t offset,
                              bool *defined, uint64_t *rank);
    /* An undefined position passes no test. */
    educe_status (*passes)(educe_job *job, void *context, uint32_t parameter, int32_t offset,
                           const letter_test *test, bool *passed);
    void *context;
    /* A comparison of cells, whose terms are the parameter's. NULL if there is none. */
    educe_status (*compares)(educe_job *job, void *context, const formula *atom, bool *holds);
} parameter_values;

/* `prepared` belongs to the store. */
MUST_USE educe_status formula_bind(formula_store *store, const formula *prepared,
                                   const parameter_values *values, const formula **out);

#endif
