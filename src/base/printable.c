#include <educe/core.h>
#include <stdio.h>
#include <utf8proc.h>

/* The size of the harmless character at the start of the bytes, or 0. */
static size_t printable_size(const uint8_t *bytes, size_t size) {
    if (bytes[0] < 0x80)
        return (bytes[0] >= ' ' && bytes[0] != 0x7f) || bytes[0] == '\t';
    utf8proc_int32_t code;
    utf8proc_ssize_t length = utf8proc_iterate(bytes, (utf8proc_ssize_t)size, &code);
    return length > 0 && code >= 0xa0 ? (size_t)length : 0;
}

bool educe_write_printable(educe_writer writer, const char *bytes, size_t size) {
    size_t written = 0;
    for (size_t at = 0; at < size;) {
        size_t length = printable_size((const uint8_t *)bytes + at, size - at);
        if (length) {
            at += length;
            continue;
        }
        char escape[5];
        snprintf(escape, sizeof escape, "\\x%02x", (uint8_t)bytes[at]);
        if (!writer.write(writer.user, bytes + written, at - written) ||
            !writer.write(writer.user, escape, 4))
            return false;
        written = ++at;
    }
    return written == size || writer.write(writer.user, bytes + written, size - written);
}
