/* The result of learning, for people and as JSON. */
#ifndef GRAMMAR_LEARN_RESULT_H
#define GRAMMAR_LEARN_RESULT_H

#include "base/text.h"

#include <educe/grammar_learn.h>

/* That of the samples. */
educe_encoding result_encoding(const educe_grammar_result *result);

/* Appends a sentence for each thing that went wrong, between `before` and `after`. The summary and
 * the saved grammar both have them. */
void result_describe_troubles(const educe_grammar_result *result, const char *before,
                              const char *after, text_buffer *text);

#endif
