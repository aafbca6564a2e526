#include "grammar/auto/core/letters.h"

#include <utf8proc.h>

enum {
    LAST_CODE_POINT = 0x10ffff,
    /* From here on come over 127 ordinary letters, so one of them has no letter of its own. */
    FIRST_SPARE_CODE_POINT = 0x4e00
};

uint8_t auto_letter_of(const letter_map *map, uint32_t code) {
    if (map->bytes || code < LETTER_FOREIGN)
        return code;
    for (size_t i = 0; i < map->foreign_count; i++)
        if (map->foreign[i] == code)
            return LETTER_FOREIGN + i;
    return LETTER_OTHER;
}

uint32_t auto_code_of(const letter_map *map, uint8_t letter) {
    if (map->bytes || letter < LETTER_FOREIGN)
        return letter;
    if ((size_t)letter - LETTER_FOREIGN < map->foreign_count)
        return map->foreign[letter - LETTER_FOREIGN];
    uint32_t code = FIRST_SPARE_CODE_POINT;
    while (auto_letter_of(map, code) != LETTER_OTHER)
        code++;
    return code;
}

void auto_letters_admit(letter_map *map, uint32_t code) {
    if (!map->bytes && auto_letter_of(map, code) == LETTER_OTHER &&
        map->foreign_count < COUNT_OF(map->foreign))
        map->foreign[map->foreign_count++] = code;
}

static uint32_t next_code(const letter_map *map, educe_string text, size_t *at) {
    const uint8_t *bytes = (const uint8_t *)text.bytes + *at;
    int32_t code = *bytes;
    ssize_t size = map->bytes ? 1 : utf8proc_iterate(bytes, text.size - *at, &code);
    *at += MAX(size, 1);
    return size > 0 ? (uint32_t)code : *bytes;
}

void auto_letters_admit_text(letter_map *map, educe_string text) {
    for (size_t at = 0; at < text.size;)
        auto_letters_admit(map, next_code(map, text, &at));
}

void auto_letters_encode(const letter_map *map, educe_string text, text_buffer *letters) {
    for (size_t at = 0; at < text.size;)
        text_add_char(letters, (char)auto_letter_of(map, next_code(map, text, &at)));
}

void auto_letters_decode(const letter_map *map, word letters, text_buffer *text) {
    size_t copied = 0;
    for (size_t i = 0; i < letters.size && !map->bytes; i++) {
        if (letters.at[i] < LETTER_FOREIGN)
            continue;
        uint8_t encoded[4];
        text_add(text, letters.at + copied, i - copied);
        text_add(text, encoded, utf8proc_encode_char(auto_code_of(map, letters.at[i]), encoded));
        copied = i + 1;
    }
    text_add(text, letters.at + copied, letters.size - copied);
}

byteset auto_letters_foreign(const letter_map *map) {
    size_t count = map->bytes ? COUNT_OF(map->foreign) : map->foreign_count;
    return byteset_or(byteset_range(LETTER_FOREIGN, LETTER_FOREIGN + count - 1),
                      byteset_of(LETTER_OTHER));
}

static educe_status add_other_ranges(educe_job *job, const letter_map *map, range_list *ranges) {
    letter_map sorted = *map;
    qsort(sorted.foreign, sorted.foreign_count, sizeof *sorted.foreign, compare_u32);
    uint32_t first = LETTER_FOREIGN;
    for (size_t i = 0; i <= sorted.foreign_count; i++) {
        uint32_t end = i < sorted.foreign_count ? sorted.foreign[i] : LAST_CODE_POINT + 1;
        if (first < end)
            TRY(VEC_PUSH(job, *ranges, (grammar_range){first, end - 1}));
        first = end + 1;
    }
    return EDUCE_OK;
}

educe_status auto_letters_ranges(educe_job *job, const letter_map *map, byteset letters,
                                 range_list *ranges) {
    BYTESET_EACH (letter, &letters) {
        uint32_t code = auto_code_of(map, letter);
        if (letter == LETTER_OTHER && !map->bytes)
            TRY(add_other_ranges(job, map, ranges));
        else
            TRY(VEC_PUSH(job, *ranges, (grammar_range){code, code}));
    }
    return EDUCE_OK;
}
