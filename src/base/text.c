#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

bool text_grow(text_buffer *text, size_t added) {
    if (text->failed)
        return false;
    size_t capacity = MAX(text->size + added + 1, MAX(text->capacity * 2, 64));
    char *bytes = realloc(text->bytes, capacity);
    text->failed = !bytes;
    if (bytes) {
        text->bytes = bytes;
        text->capacity = capacity;
    }
    return bytes;
}

void text_format(text_buffer *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!text_room(text, size))
        return;
    va_start(arguments, format);
    vsnprintf(text->bytes + text->size, size + 1, format, arguments);
    va_end(arguments);
    text->size += size;
}

static bool write_text(void *user, const char *bytes, size_t size) {
    text_add(user, bytes, size);
    return true;
}

educe_writer text_writer(text_buffer *text) {
    return (educe_writer){write_text, text};
}

educe_status text_finish(educe_job *job, text_buffer *text) {
    text_add(text, "", 0);
    return text->failed ? job_no_memory(job) : EDUCE_OK;
}
