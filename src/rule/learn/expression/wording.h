/* Writes an expression as a rule, in the short forms. */
#ifndef RULE_LEARN_WORDING_H
#define RULE_LEARN_WORDING_H

#include "rule/learn/expression/expression.h"

/* {0} is empty. */
typedef struct {
    text_buffer text;   /* without the parameters' values */
    vec_u64 parameters; /* their ranks */
} learn_wording;

/* With `whole_records` the rule picks only first positions. */
MUST_USE educe_status learn_word(learn_space *space, learn_id id, bool whole_records,
                                 learn_wording *wording);
void learn_wording_release(learn_wording *wording);

#endif
