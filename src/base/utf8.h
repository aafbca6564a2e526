/* Where the characters of UTF-8 begin. To decode or to encode one, use utf8proc. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the byte belongs to a character that began before it. */
static inline bool utf8_continues(uint8_t byte) {
    return (byte & 0xc0) == 0x80;
}

/* The start of the character that holds the byte at `at`, and so a safe place to cut. */
static inline size_t utf8_start(const void *bytes, size_t at) {
    while (at && utf8_continues(((const uint8_t *)bytes)[at]))
        at--;
    return at;
}

static inline size_t utf8_count(const void *bytes, size_t size) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += !utf8_continues(((const uint8_t *)bytes)[i]);
    return count;
}

#endif
