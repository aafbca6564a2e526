/* Users' text inside HTML and SVG. */
#ifndef BASE_MARKUP_H
#define BASE_MARKUP_H

#include "base/text.h"

/* Fit for an element or a quoted attribute. What is not printable appears as \xHH. */
void markup_add_text(text_buffer *text, const char *bytes, size_t size);

#endif
