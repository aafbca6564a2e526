/* Literals and classes as the grammar text has them. No control character is written raw. */
#ifndef GRAMMAR_TEXT_QUOTE_H
#define GRAMMAR_TEXT_QUOTE_H

#include "grammar/form/grammar.h"

/* Any bytes in double quotes. */
void quote_label(const char *bytes, size_t size, text_buffer *text);

/* One literal of characters or bytes, or one for each word or symbol. Marks stand apart. */
void quote_tokens(const alphabet *letters, const uint32_t *tokens, size_t count, text_buffer *text);
void quote_items(const alphabet *letters, const grammar_item *items, size_t count,
                 text_buffer *text);
void quote_class(const educe_grammar *grammar, uint32_t class, text_buffer *text);

#endif
