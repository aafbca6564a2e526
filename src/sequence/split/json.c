/* Reads a line as one JSON object, and checks all of it. A key is compared with the one that came
 * next last time, 32 bytes at once, and the end of a string is found the same way. The parser is
 * written once and compiled for each kind of kernel.
 *
 * Beyond RFC 8259 it takes what real logs have: stray bytes, and Python's NaN and Infinity. Each
 * reader returns the end of what it has read, or NULL. */
#include "sequence/letters/characters.h"
#include "sequence/split/members.h"

#include <ctype.h>

#if CPU_X86
#include <immintrin.h>
#endif

enum {
    DEEPEST = 1000,
    HAS_VALUE = 1U << 31 /* beside a fresh member's number */
};

typedef struct {
    educe_job *job;
    seq_members *members;
    const seq_member_request *line;
    const uint8_t *end;
    unsigned depth, arrays; /* that are open */
    bool careful;           /* in an array, or while discovering or collecting */
    educe_status status;
} json_reader;

typedef const uint8_t *container_reader(json_reader *reader, uint32_t member, const uint8_t *at);

typedef struct {
    /* The first quote, backslash or control character from `at`, or anything from `end` on. */
    const uint8_t *(*find_stop)(const uint8_t *at, const uint8_t *end);
    /* For 1 to SEQ_SPELLING_BYTES bytes; more may be read. */
    bool (*same)(const uint8_t *a, const uint8_t *b, size_t size);
    container_reader *read_container;
} json_kernels;

static inline bool is_space(uint8_t c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static inline const uint8_t *skip_spaces(const uint8_t *at, const uint8_t *end) {
    while (at < end && is_space(*at))
        at++;
    return at;
}

static inline const uint8_t *skip_digits(const uint8_t *at) {
    while (seq_is_digit((char)*at))
        at++;
    return at;
}

static const uint8_t *read_escape(const uint8_t *at) {
    if (at[1] != 'u')
        return at[1] && strchr("\"\\/bfnrt", at[1]) ? at + 2 : NULL;
    return isxdigit(at[2]) && isxdigit(at[3]) && isxdigit(at[4]) && isxdigit(at[5]) ? at + 6 : NULL;
}

/* From after the opening quote up to the closing one. */
INLINED const uint8_t *read_string(const uint8_t *at, const uint8_t *end, uint32_t *kind,
                                   json_kernels kernels) {
    for (;;) {
        at = kernels.find_stop(at, end);
        if (__builtin_expect(at < end && *at == '"', 1))
            return at;
        if (at >= end || *at != '\\' || !(at = read_escape(at)))
            return NULL;
        *kind = SEQ_ESCAPED;
    }
}

static const uint8_t *read_word(const uint8_t *at, uint32_t *kind) {
#define IS(word) (memcmp(at, word, strlen(word)) == 0)
    *kind = IS("null") ? SEQ_MISSING : SEQ_PLAIN;
    size_t size = IS("true") || IS("null") ? 4
                  : IS("false")            ? 5
                  : IS("NaN")              ? 3
                  : IS("Infinity")         ? 8
                  : IS("-Infinity")        ? 9
                                           : 0;
#undef IS
    return size ? at + size : NULL;
}

/* A line is followed by its line end or by zeros, so no run of digits leaves it. */
INLINED const uint8_t *read_scalar(const uint8_t *at, uint32_t *kind) {
    const uint8_t *digits = at + (*at == '-');
    if (!seq_is_digit((char)*digits))
        return read_word(at, kind);
    at = *digits == '0' ? digits + 1 : skip_digits(digits + 1);
    if (*at == '.' && seq_is_digit((char)at[1]))
        at = skip_digits(at + 2);
    if ((*at | 0x20) != 'e')
        return at;
    at += 1 + (at[1] == '+' || at[1] == '-');
    return seq_is_digit((char)*at) ? skip_digits(at) : NULL;
}

static void store_carefully(json_reader *reader, uint32_t slot, seq_span value) {
    const seq_member_request *line = reader->line;
    if (line->elements && slot == line->elements_slot && value.kind != SEQ_MISSING &&
        value.kind != SEQ_ARRAY && reader->status == EDUCE_OK)
        reader->status = VEC_PUSH(reader->job, *line->elements, value);
    if (reader->arrays && value.kind == SEQ_MISSING)
        return;
    if (reader->arrays)
        value.kind = SEQ_SEVERAL;
    line->row[slot] = value;
}

static void note_carefully(json_reader *reader, uint32_t number, seq_span value, bool is_object) {
    seq_members *members = reader->members;
    const seq_member *member = &members->all.items[number];
    bool has_value = !is_object && value.kind != SEQ_MISSING && value.kind != SEQ_ARRAY;
    if (members->discovers && (!member->seen || has_value > member->has_value) &&
        reader->status == EDUCE_OK)
        reader->status =
            VEC_PUSH(reader->job, members->fresh, number | (has_value ? HAS_VALUE : 0));
    if (member->slot)
        store_carefully(reader, member->slot, value);
    if (member->also)
        store_carefully(reader, member->also, value);
}

INLINED const uint8_t *read_value(json_reader *reader, uint32_t number, const uint8_t *at,
                                  json_kernels kernels) {
    const uint8_t *begin = at, *end, *base = reader->line->base;
    uint32_t kind = SEQ_PLAIN;
    if (*at == '"') {
        end = read_string(++begin, reader->end, &kind, kernels);
        at = end ? end + 1 : NULL;
    } else if ((*at | 0x20) == '{') { /* or a bracket */
        kind = *at == '[' ? SEQ_ARRAY : SEQ_PLAIN;
        at = end = kernels.read_container(reader, number, at);
    } else {
        uint32_t scalar_kind = SEQ_PLAIN;
        at = end = read_scalar(at, &scalar_kind);
        kind = scalar_kind;
    }
    if (!at)
        return NULL;
    const seq_member *member = &reader->members->all.items[number];
    if (member->slot || reader->careful) {
        seq_span value = {(uint32_t)(begin - base), (uint32_t)(end - base), kind};
        if (reader->careful || member->also)
            note_carefully(reader, number, value, at == end && *begin == '{');
        else
            reader->line->row[member->slot] = value;
    }
    return at;
}

static uint32_t *recent_slot(const seq_members *members, uint32_t parent, const uint8_t *spelling,
                             size_t size) {
    uint64_t head, tail = 0;
    memcpy(&head, spelling, sizeof head);
    if (size >= sizeof tail)
        memcpy(&tail, spelling + size - sizeof tail, sizeof tail);
    else if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        head <<= 64 - 8 * size;
    return &members->recent[((head + parent) * 0x9e3779b97f4a7c15U + tail * 0xbf58476d1ce4e5b9U) >>
                            (64 - SEQ_RECENT_BITS)];
}

/* Reads a key that was not the guess, up to its value. */
INLINED const uint8_t *read_key(json_reader *reader, uint32_t parent, const uint8_t *spelling,
                                uint32_t *number, json_kernels kernels) {
    const uint8_t *end = reader->end, *key = skip_spaces(spelling, end) + 1;
    const uint8_t *key_end =
        key < end && key[-1] == '"' ? read_string(key, end, &(uint32_t){0}, kernels) : NULL;
    const uint8_t *at = key_end ? skip_spaces(key_end + 1, end) : end;
    if (at == end || *at != ':')
        return NULL;
    at = skip_spaces(at + 1, end);
    seq_members *members = reader->members;
    size_t size = (size_t)(at - spelling);
    uint32_t *recent = recent_slot(members, parent, spelling, size);
    seq_member *member = &members->all.items[ *number = *recent];
    if (member->parent == parent && member->spelling_size == size &&
        kernels.same(member->spelling, spelling, size))
        return at;
    educe_status status =
        seq_members_find(reader->job, members, parent,
                         (sequence_text){(const char *)key, (size_t)(key_end - key)}, number);
    if (status != EDUCE_OK) {
        reader->status = status;
        return NULL;
    }
    member = &members->all.items[ *recent = *number];
    member->spelling_size =
        size <= SEQ_SPELLING_BYTES && member->parent == parent ? (uint32_t)size : 0;
    memcpy(member->spelling, spelling, member->spelling_size);
    return at;
}

/* From after the brace. */
INLINED const uint8_t *read_object(json_reader *reader, uint32_t parent, const uint8_t *at,
                                   json_kernels kernels) {
    const uint8_t *end = reader->end;
    const seq_members *members = reader->members;
    if (*at != '"' && *skip_spaces(at, end) == '}')
        return skip_spaces(at, end) + 1;
    for (uint32_t before = 0, number = members->all.items[parent].first_child;; at++) {
        const seq_member *guess = &members->all.items[number];
        size_t size = guess->spelling_size;
        if (__builtin_expect(
                size && guess->parent == parent && kernels.same(guess->spelling, at, size), 1)) {
            at += size;
            if (__builtin_expect(*at <= ' ', 0))
                at = skip_spaces(at, end);
        } else {
            uint32_t found;
            if (!(at = read_key(reader, parent, at, &found, kernels)))
                return NULL;
            *(before ? &members->all.items[before].next : &members->all.items[parent].first_child) =
                found;
            number = found;
        }
        if (at >= end || !(at = read_value(reader, number, at, kernels)))
            return NULL;
        if (*at != ',' && *(at = skip_spaces(at, end)) != ',')
            return *at == '}' ? at + 1 : NULL;
        before = number;
        number = members->all.items[number].next;
    }
}

/* From after the bracket. The elements count as values of the array's own member. */
INLINED const uint8_t *read_array(json_reader *reader, uint32_t member, const uint8_t *at,
                                  json_kernels kernels) {
    const uint8_t *end = reader->end;
    if (*(at = skip_spaces(at, end)) == ']')
        return at + 1;
    for (;; at = skip_spaces(at + 1, end)) {
        if (at >= end || !(at = read_value(reader, member, at, kernels)))
            return NULL;
        if (*(at = skip_spaces(at, end)) != ',')
            return *at == ']' ? at + 1 : NULL;
    }
}

INLINED const uint8_t *read_container(json_reader *reader, uint32_t member, const uint8_t *at,
                                      json_kernels kernels) {
    if (reader->depth++ == DEEPEST) {
        reader->status =
            job_fail(reader->job, EDUCE_LIMIT,
                     "this line's JSON is nested deeper than the limit of %d", DEEPEST);
        return NULL;
    }
    if (*at == '{') {
        at = read_object(reader, member, at + 1, kernels);
    } else {
        bool was_careful = reader->careful;
        reader->careful = true;
        reader->arrays++;
        at = read_array(reader, member, at + 1, kernels);
        reader->arrays--;
        reader->careful = was_careful;
    }
    reader->depth--;
    return at && at <= reader->end ? at : NULL;
}

static inline const uint8_t *find_stop_portable(const uint8_t *at, const uint8_t *end) {
    while (at < end && *at != '"' && *at != '\\' && *at >= ' ')
        at++;
    return at;
}

static inline bool same_portable(const uint8_t *a, const uint8_t *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

static const uint8_t *read_portable(json_reader *reader, uint32_t member, const uint8_t *at) {
    return read_container(reader, member, at,
                          (json_kernels){find_stop_portable, same_portable, read_portable});
}

#if CPU_X86
TARGET_AVX2 static inline const uint8_t *find_stop_avx2(const uint8_t *at, const uint8_t *end) {
    for (; at < end; at += 32) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
        /* Flipping one bit makes the quote a space, and keeps the controls among themselves. */
        __m256i flipped = bytes ^ _mm256_set1_epi8('"' ^ ' ');
        __m256i stops =
            _mm256_cmpeq_epi8(_mm256_min_epu8(flipped, _mm256_set1_epi8(' ')), flipped) |
            _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'));
        uint32_t found = (uint32_t)_mm256_movemask_epi8(stops);
        if (__builtin_expect(found != 0, 1))
            return at + _tzcnt_u32(found);
    }
    return at;
}

TARGET_AVX2 static inline bool same_avx2(const uint8_t *a, const uint8_t *b, size_t size) {
    __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)a),
                                      _mm256_loadu_si256((const __m256i *)b));
    size_t agreeing = _tzcnt_u32(~(uint32_t)_mm256_movemask_epi8(equal));
    return __builtin_expect(agreeing >= size, 1) ||
           (agreeing == 32 && !memcmp(a + 32, b + 32, size - 32));
}

TARGET_AVX2 static const uint8_t *read_avx2(json_reader *reader, uint32_t member,
                                            const uint8_t *at) {
    return read_container(reader, member, at, (json_kernels){find_stop_avx2, same_avx2, read_avx2});
}
#endif

educe_status seq_read_json(educe_job *job, seq_members *members, const seq_member_request *line) {
    json_reader reader = {job, members, line, line->base + line->end,
                          .careful = members->discovers || line->elements};
    const uint8_t *at = skip_spaces(line->base + line->begin, reader.end);
    if (at == reader.end || *at != '{')
        return EDUCE_OK;
    container_reader *read = read_portable;
#if CPU_X86
    read = job->kernels == KERNELS_PORTABLE ? read : read_avx2;
#endif
    members->fresh.count = 0;
    at = read(&reader, 0, at);
    if (!at || skip_spaces(at, reader.end) != reader.end) {
        memset(line->row, 0, (members->wanted.count + 1) * sizeof *line->row);
        return reader.status;
    }
    for (size_t i = 0; i < members->fresh.count; i++) {
        seq_member *member = &members->all.items[members->fresh.items[i] & ~HAS_VALUE];
        member->seen = true;
        member->has_value |= (members->fresh.items[i] & HAS_VALUE) != 0;
    }
    return reader.status;
}
