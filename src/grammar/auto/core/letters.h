/* Maps inputs to 8-bit letters and back. Bytes and ASCII stand for themselves. In text, the first
 * 127 other code points that are met get a letter each, and LETTER_OTHER stands for all the rest.
 */
#ifndef GRAMMAR_AUTO_CORE_LETTERS_H
#define GRAMMAR_AUTO_CORE_LETTERS_H

#include "grammar/auto/core/word.h"
#include "grammar/form/grammar.h"

enum {
    LETTER_FOREIGN = 128,
    LETTER_OTHER = 255
};

/* {.bytes = ...} is an empty map. */
typedef struct {
    bool bytes;
    uint32_t foreign[LETTER_OTHER - LETTER_FOREIGN];
    size_t foreign_count;
} letter_map;

typedef VEC(grammar_range) range_list;

/* Gives the code point a letter of its own, if one is left. */
void auto_letters_admit(letter_map *map, uint32_t code);
void auto_letters_admit_text(letter_map *map, educe_string text);

uint8_t auto_letter_of(const letter_map *map, uint32_t code);
/* For LETTER_OTHER, one of the code points that it stands for. */
uint32_t auto_code_of(const letter_map *map, uint8_t letter);

/* These append. Text must be valid UTF-8. */
void auto_letters_encode(const letter_map *map, educe_string text, text_buffer *letters);
void auto_letters_decode(const letter_map *map, word letters, text_buffer *text);

/* The letters from LETTER_FOREIGN on that stand for something. */
byteset auto_letters_foreign(const letter_map *map);

/* Appends the code points or bytes of a set of letters. */
MUST_USE educe_status auto_letters_ranges(educe_job *job, const letter_map *map, byteset letters,
                                          range_list *ranges);

#endif
