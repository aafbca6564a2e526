#include "base/markup.h"

static bool write_escaped(void *text, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (strchr("<>&\"'", bytes[i]))
            text_format(text, "&#%d;", bytes[i]);
        else
            text_add_char(text, bytes[i]);
    }
    return true;
}

void markup_add_text(text_buffer *text, const char *bytes, size_t size) {
    educe_write_printable((educe_writer){write_escaped, text}, bytes, size);
}
