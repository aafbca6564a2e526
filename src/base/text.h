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

/* For text_room. */
bool text_grow(text_buffer *text, size_t added);

/* Where so many more bytes can be written, or NULL after a failure. Finish with text_end_at. */
static inline char *text_room(text_buffer *text, size_t size) {
    bool fits = !text->failed && size < text->capacity - text->size;
    return fits || text_grow(text, size) ? text->bytes + text->size : NULL;
}

static inline void text_end_at(text_buffer *text, char *end) {
    text->size = (size_t)(end - text->bytes);
    *end = '\0';
}

static inline void text_add(text_buffer *text, const void *bytes, size_t size) {
    char *room = text_room(text, size);
    if (room && size)
        memcpy(room, bytes, size);
    if (room)
        text_end_at(text, room + size);
}

static inline void text_add_string(text_buffer *text, const char *string) {
    text_add(text, string, strlen(string));
}

static inline void text_add_char(text_buffer *text, char c) {
    text_add(text, &c, 1);
}

void text_format(text_buffer *text, const char *format, ...) PRINTF_LIKE(2);
educe_writer text_writer(text_buffer *text);

/* Fails if any addition did. Otherwise `bytes` is a string, even an empty one. */
MUST_USE educe_status text_finish(educe_job *job, text_buffer *text);

#endif
