/* Guesses names for patterns from their shapes. */
#ifndef GRAMMAR_AUTO_NETWORK_NAMING_H
#define GRAMMAR_AUTO_NETWORK_NAMING_H

#include "grammar/auto/network/outline.h"

void network_name_pattern(const outline *o, pattern p, text_buffer *name);

/* A word for a keyword or an operator. */
void network_name_token(const lexicon *lex, uint8_t token, text_buffer *name);

#endif
