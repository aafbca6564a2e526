#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

static bool make_room(text_buffer *text, size_t added) {
    size_t wanted = text->size + added + 1;
    if (wanted > text->capacity && !text->failed) {
        size_t capacity = MAX(wanted, MAX(text->capacity * 2, 64));
        char *bytes = realloc(text->bytes, capacity);
        text->failed = !bytes;
        if (bytes) {
            text->bytes = bytes;
            text->capacity = capacity;
        }
    }
    return !text->failed;
}

void text_add(text_buffer *text, const void *bytes, size_t size) {
    if (!make_room(text, size))
        return;
    if (size)
        memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    text->bytes[text->size] = '\0';
}

void text_add_string(text_buffer *text, const char *string) {
    text_add(text, string, strlen(string));
}

void text_add_char(text_buffer *text, char c) {
    text_add(text, &c, 1);
}

void text_format(text_buffer *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!make_room(text, size))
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
