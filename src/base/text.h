/* Builds text. A failed allocation is remembered, so that printers check once, at the end.
 * {0} is empty; release with AUTO_FREE or free(bytes). */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/memory.h"

typedef struct {
    char *bytes; /* ends in a zero byte once anything was added */
    size_t size, capacity;
    bool failed;
} text_buffer;

void text_add(text_buffer *text, const void *bytes, size_t size);
void text_add_string(text_buffer *text, const char *string);
void text_add_char(text_buffer *text, char c);
void text_format(text_buffer *text, const char *format, ...) PRINTF_LIKE(2);
educe_writer text_writer(text_buffer *text);

/* Fails if any addition did. Otherwise `bytes` is a string, even an empty one. */
MUST_USE educe_status text_finish(educe_job *job, text_buffer *text);

#endif
