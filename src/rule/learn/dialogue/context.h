/* Shows a position among its neighbours, to someone who is to label it. */
#ifndef RULE_LEARN_CONTEXT_H
#define RULE_LEARN_CONTEXT_H

#include "rule/learn/result/learned.h"

/* Appends lines of about `width` to the presenter's text. With `whole_record` the question is about
 * the record that starts there. */
MUST_USE educe_status learn_add_context(learn_presenter *out, const learn_excerpt *excerpt,
                                        uint64_t ordinal, bool whole_record, size_t width);

#endif
