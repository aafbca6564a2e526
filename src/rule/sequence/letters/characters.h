/* Characters of text that is UTF-8 but for stray bytes, each of which stands for its Latin-1
 * character; and the letters of DNA. */
#ifndef SEQUENCE_LETTERS_CHARACTERS_H
#define SEQUENCE_LETTERS_CHARACTERS_H

#include "rule/sequence/sequence.h"

#include <utf8proc.h>

enum {
    SEQ_ESCAPE = 0x1b /* which opens a colour code */
};

/* The size of the character at the start of `size` > 0 bytes. */
static inline size_t seq_decode(const void *text, size_t size, uint32_t *code) {
    const uint8_t *bytes = text;
    utf8proc_int32_t decoded = 0;
    utf8proc_ssize_t length =
        bytes[0] < 0x80 ? 0 : utf8proc_iterate(bytes, (utf8proc_ssize_t)MIN(size, 4), &decoded);
    *code = length > 0 ? (uint32_t)decoded : bytes[0];
    return length > 0 ? (size_t)length : 1;
}

bool seq_has_stray_bytes(sequence_text text);
size_t seq_count_occurrences(sequence_text text, sequence_text part);

/* Rewrites `text` as valid UTF-8, in `scratch` if it has stray bytes. */
MUST_USE educe_status seq_mend(educe_job *job, sequence_text *text, vec_u8 *scratch);

/* The offset in a text of what stands at `mended` once its stray bytes are mended. */
size_t seq_unmend(sequence_text text, size_t mended);

/* Copies a text without a terminal's colour codes, perhaps onto itself, and gives the new size. */
size_t seq_strip_colours(sequence_text text, uint8_t *to);

static inline bool seq_is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static inline bool seq_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline uint8_t seq_upper(uint8_t c) {
    return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

static inline uint8_t seq_lower(uint8_t c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline sequence_text seq_trim(sequence_text text) {
    while (text.size && seq_is_blank(text.bytes[text.size - 1]))
        text.size--;
    while (text.size && seq_is_blank(text.bytes[0]))
        text = (sequence_text){text.bytes + 1, text.size - 1};
    return text;
}

static inline bool seq_are_ascii(const sequence_text *texts, size_t count) {
    uint8_t any = 0;
    for (size_t t = 0; t < count; t++)
        for (size_t i = 0; i < texts[t].size; i++)
            any |= (uint8_t)texts[t].bytes[i];
    return any < 0x80;
}

static inline bool seq_text_equal(sequence_text a, sequence_text b) {
    return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static inline sequence_text seq_text_of(const char *string) {
    return (sequence_text){string, strlen(string)};
}

static inline bool seq_text_starts(sequence_text text, const char *prefix) {
    return text.size >= strlen(prefix) && memcmp(text.bytes, prefix, strlen(prefix)) == 0;
}

static inline bool seq_text_has_any(sequence_text text, const char *bytes) {
    for (; *bytes && text.size; bytes++)
        if (memchr(text.bytes, *bytes, text.size))
            return true;
    return false;
}

static inline uint64_t seq_load_eight(const void *bytes) {
    uint64_t eight;
    memcpy(&eight, bytes, sizeof eight);
    return eight;
}

/* What seq_load_eight would give with zeros after `size` bytes. */
static inline uint64_t seq_load_some(const void *bytes, size_t size) {
    uint64_t eight = 0;
    memcpy(&eight, bytes, MIN(size, sizeof eight));
    return eight;
}

/* The mask of that many bytes of seq_load_eight. */
static inline uint64_t seq_first_bytes(size_t count) {
    static const uint8_t ONES_THEN_ZEROS[16] = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
    return seq_load_eight(ONES_THEN_ZEROS + 8 - MIN(count, 8));
}

/* With the first byte lowest, on any machine. */
static inline uint64_t seq_load_in_order(const void *bytes) {
    uint64_t eight = seq_load_eight(bytes);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(eight) : eight;
}

/* The same less '0' in each byte. */
static inline uint64_t seq_load_digits(const void *bytes) {
    return seq_load_in_order(bytes) ^ 0x3030303030303030U;
}

/* Its lowest bit lies in the first of eight bytes that is no digit. It is 0 if all are. */
static inline uint64_t seq_find_non_digits(const void *bytes) {
    uint64_t digits = seq_load_digits(bytes);
    return ((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U;
}

/* The value of 1 to 8 digits, from which eight bytes can be read. Neighbours are joined in three
 * steps: into pairs, into fours and into the whole. */
static inline uint32_t seq_value_of_digits(const void *bytes, size_t count) {
    uint64_t digits = seq_load_digits(bytes) << (64 - 8 * count);
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ffU;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffffU;
    return (uint32_t)(digits * 10000 + (digits >> 32));
}

/* For "%.*s" in a message. */
#define SEQ_EXCERPT(text) (int)MIN((text).size, 80), (text).bytes

typedef enum {
    SEQ_FORWARD,
    SEQ_REVERSE_DNA,
    SEQ_REVERSE_RNA
} seq_strand;

/* A base in upper case, complemented (with the IUPAC codes) on a reverse strand. */
uint8_t seq_base(uint8_t letter, seq_strand strand);
/* The same for many that are in upper case. */
void seq_complement(uint8_t *bases, size_t count, seq_strand strand);

#endif
