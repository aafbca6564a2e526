/* Writes strings as JSON, for oracle servers and generated samples. */
#include <educe/samples.h>
#include <string.h>
#include <utf8proc.h>

enum {
    FIRST_PRINTABLE_PAST_ASCII = 0xa0,
    LINE_SEPARATOR = 0x2028,
    PARAGRAPH_SEPARATOR = 0x2029,
    REPLACEMENT_CHARACTER = 0xfffd
};

/* Reads one character. Returns whether its bytes may stand in JSON as they are. */
static bool next_character(educe_encoding encoding, const uint8_t *bytes, size_t size,
                           utf8proc_int32_t *code, size_t *length) {
    *code = bytes[0];
    *length = 1;
    if (*code < 0x80)
        return *code >= ' ' && *code != '"' && *code != '\\' && *code != 0x7f;
    if (encoding == EDUCE_ENCODING_BYTES)
        return false;
    utf8proc_ssize_t read = utf8proc_iterate(bytes, (utf8proc_ssize_t)size, code);
    if (read <= 0) {
        *code = REPLACEMENT_CHARACTER;
        return false;
    }
    *length = (size_t)read;
    /* Some readers of lines break at the two separators. */
    return *code >= FIRST_PRINTABLE_PAST_ASCII && *code != LINE_SEPARATOR &&
           *code != PARAGRAPH_SEPARATOR;
}

/* Whether eight bytes are all ASCII that needs no escape. Adding 0x7f to ASCII sets the top bit of
 * all but zero, and carries nowhere. */
static bool are_plain(const char *bytes) {
    const uint64_t each = 0x0101010101010101U, rest = 0x7f * each;
    uint64_t eight;
    memcpy(&eight, bytes, sizeof eight);
    uint64_t ascii = eight & rest, printable = (ascii + (0x80 - ' ') * each) & ~(ascii + each);
    uint64_t unreserved = ((ascii ^ '"' * each) + rest) & ((ascii ^ '\\' * each) + rest);
    return (~eight & printable & unreserved & ~rest) == ~rest;
}

static bool write_escape(educe_writer writer, utf8proc_int32_t code) {
    static const char short_forms[] = {
        ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    if ((size_t)code < sizeof short_forms && short_forms[code])
        return writer.write(writer.user, (char[]){'\\', short_forms[code]}, 2);
    char escape[] = "\\u0000";
    for (size_t at = sizeof escape - 1; code; code /= 16)
        escape[--at] = "0123456789abcdef"[code % 16];
    return writer.write(writer.user, escape, sizeof escape - 1);
}

static bool write_range(educe_writer writer, const char *bytes, size_t from, size_t to) {
    return from == to || writer.write(writer.user, bytes + from, to - from);
}

bool educe_write_json_string(educe_writer writer, educe_encoding encoding, const char *bytes,
                             size_t size) {
    if (!writer.write(writer.user, "\"", 1))
        return false;
    size_t written = 0;
    for (size_t at = 0, length; at < size; at += length) {
        length = sizeof(uint64_t);
        if (size - at >= length && are_plain(bytes + at))
            continue;
        utf8proc_int32_t code;
        if (next_character(encoding, (const uint8_t *)bytes + at, size - at, &code, &length))
            continue;
        if (!write_range(writer, bytes, written, at) || !write_escape(writer, code))
            return false;
        written = at + length;
    }
    return write_range(writer, bytes, written, size) && writer.write(writer.user, "\"", 1);
}
