/* Linear lambda terms as token strings (see alphabet.h). */
#ifndef GRAMMAR_FORM_LAMBDA_H
#define GRAMMAR_FORM_LAMBDA_H

#include "grammar/form/alphabet.h"

typedef struct {
    uint32_t token;
    /* Of an application, its argument. Of a variable, its abstraction. Of an abstraction, the term
     * that replaces its variable, or 0. A function or a body is always the next node. */
    uint32_t link;
} lambda_node;

/* Fills `nodes`, which has room for `count`. It fails as lambda_normalise does. */
MUST_USE educe_status lambda_link(educe_job *job, const uint32_t *term, size_t count,
                                  lambda_node *nodes);

/* Appends the beta-normal form of a closed term. A term in which some variable is not used exactly
 * once is EDUCE_BAD_INPUT. Any token that is not an application, an abstraction or a variable
 * counts as a constant, also one with the top bit set. Takes linear time and does not recurse. */
MUST_USE educe_status lambda_normalise(educe_job *job, const uint32_t *term, size_t count,
                                       vec_u32 *normal);

#endif
