/* The tokens of JSON, for json.c. Each reader returns the end of what it has read, or NULL. A line
 * is followed by its line end or by zeros, so no token runs past it. Beyond RFC 8259 they take what
 * real logs have: stray bytes, and Python's NaN and Infinity. */
#ifndef SEQUENCE_SPLIT_JSON_TOKENS_H
#define SEQUENCE_SPLIT_JSON_TOKENS_H

#include "rule/sequence/split/members.h"

#if CPU_X86
#include <immintrin.h>
#endif

typedef struct {
    /* The first quote, backslash or control character. */
    const uint8_t *(*find_stop)(const uint8_t *at);
    /* Stops at the first difference, and may read 32 bytes past it. */
    bool (*same)(const uint8_t *a, const uint8_t *b, size_t size);
} json_kernels;

static inline const uint8_t *json_find_stop_portable(const uint8_t *at) {
    while (*at != '"' && *at != '\\' && *at >= ' ')
        at++;
    return at;
}

static inline bool json_same_portable(const uint8_t *a, const uint8_t *b, size_t size) {
    for (; size > 8; size -= 8, a += 8, b += 8)
        if (seq_load_eight(a) != seq_load_eight(b))
            return false;
    return !((seq_load_eight(a) ^ seq_load_eight(b)) & seq_first_bytes(size));
}

#define JSON_PORTABLE ((json_kernels){json_find_stop_portable, json_same_portable})

#if CPU_X86
TARGET_AVX2 static inline __m256i json_load(const uint8_t *bytes) {
    return _mm256_loadu_si256((const __m256i *)bytes);
}

TARGET_AVX2 static inline const uint8_t *json_find_stop_avx2(const uint8_t *at) {
    for (;; at += 32) {
        /* Flipping one bit makes the quote a space, and keeps the controls among themselves. */
        __m256i bytes = json_load(at), flipped = bytes ^ _mm256_set1_epi8('"' ^ ' ');
        __m256i stops =
            _mm256_cmpeq_epi8(_mm256_min_epu8(flipped, _mm256_set1_epi8(' ')), flipped) |
            _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'));
        uint32_t found = (uint32_t)_mm256_movemask_epi8(stops);
        if (__builtin_expect(found != 0, 1))
            return at + _tzcnt_u32(found);
    }
}

TARGET_AVX2 static inline bool json_same_avx2(const uint8_t *a, const uint8_t *b, size_t size) {
    for (;; size -= 32, a += 32, b += 32) {
        size_t agreeing = _tzcnt_u32(
            ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(json_load(a), json_load(b))));
        if (__builtin_expect(agreeing >= size, 1))
            return true;
        if (agreeing < 32)
            return false;
    }
}

#define JSON_AVX2 ((json_kernels){json_find_stop_avx2, json_same_avx2})
#endif

static inline const uint8_t *json_skip_spaces(const uint8_t *at, const uint8_t *end) {
    while (*at <= ' ' && at < end && (*at == ' ' || *at == '\t' || *at == '\n' || *at == '\r'))
        at++;
    return at;
}

static inline const uint8_t *json_read_escape(const uint8_t *at) {
    uint8_t c = at[1];
    if (c == '"' || c == '\\' || c == '/' || c == 'n' || c == 't' || c == 'r' || c == 'b' ||
        c == 'f')
        return at + 2;
    for (int i = 2; i < 6; i++)
        if (c != 'u' ||
            !(seq_is_digit((char)at[i]) || (seq_lower(at[i]) >= 'a' && seq_lower(at[i]) <= 'f')))
            return NULL;
    return at + 6;
}

/* From after the opening quote up to the closing one. */
INLINED const uint8_t *json_read_string(const uint8_t *at, uint32_t *kind, json_kernels kernels) {
    for (;;) {
        at = kernels.find_stop(at);
        if (__builtin_expect(*at == '"', 1))
            return at;
        if (*at != '\\' || !(at = json_read_escape(at)))
            return NULL;
        *kind = SEQ_ESCAPED;
    }
}

/* Eight at a time, so that the length of a number is not a branch. */
INLINED const uint8_t *json_skip_digits(const uint8_t *at) {
    for (;; at += 8) {
        uint64_t others = seq_find_non_digits(at);
        if (__builtin_expect(others != 0, 1))
            return at + __builtin_ctzll(others) / 8;
    }
}

#define JSON_IS(word) (memcmp(at, word, strlen(word)) == 0)

/* A number or a word. null is SEQ_MISSING. */
INLINED const uint8_t *json_read_scalar(const uint8_t *at, uint32_t *kind) {
    const uint8_t *digits = at + (*at == '-');
    if (!seq_is_digit((char)*digits)) {
        *kind = JSON_IS("null") ? SEQ_MISSING : SEQ_PLAIN;
        return JSON_IS("true") || JSON_IS("null")            ? at + 4
               : JSON_IS("false")                            ? at + 5
               : JSON_IS("NaN")                              ? at + 3
               : JSON_IS("Infinity") || JSON_IS("-Infinity") ? digits + 8
                                                             : NULL;
    }
    at = json_skip_digits(digits);
    if ((*digits == '0') & (at > digits + 1))
        return NULL;
    if (*at == '.' && seq_is_digit((char)at[1]))
        at = json_skip_digits(at + 1);
    if (seq_lower(*at) != 'e')
        return at;
    at += 1 + (at[1] == '+' || at[1] == '-');
    return seq_is_digit((char)*at) ? json_skip_digits(at) : NULL;
}

#endif
