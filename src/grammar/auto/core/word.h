/* The learner reads every input as a word of 8-bit letters (see letters.h), so that a set of
 * letters, or of places in a short word, is a value of 256 bits. */
#ifndef GRAMMAR_AUTO_CORE_WORD_H
#define GRAMMAR_AUTO_CORE_WORD_H

#include "base/bits.h"
#include "base/hash.h"

#include <string.h>

enum {
    SHORT_WORD = 250, /* rules are only made from, and repaired by, words up to this size */
    BYTESET_SIZE = 256
};

/* Borrowed letters. */
typedef struct {
    const uint8_t *at;
    size_t size;
} word;

/* Holds a word that is put together from a few short ones. What does not fit is dropped, which
 * leaves a word that is too long to be used. */
typedef struct {
    uint8_t at[4 * BYTESET_SIZE];
    size_t size;
} word_room;

typedef struct {
    uint64_t bits[BYTESET_SIZE / 64];
} byteset;

#define BYTESET_EACH(member, set)                                                                  \
    for (size_t member = byteset_next(set, 0); member < BYTESET_SIZE;                              \
         member = byteset_next(set, member + 1))

static inline word word_of(const char *string) {
    return (word){(const uint8_t *)string, strlen(string)};
}

static inline word word_part(word whole, size_t from, size_t to) {
    return (word){whole.at + from, to - from};
}

static inline word word_from(word whole, size_t from) {
    return word_part(whole, from, whole.size);
}

static inline bool word_equal(word a, word b) {
    return a.size == b.size && (!a.size || !memcmp(a.at, b.at, a.size));
}

static inline bool word_has_at(word whole, size_t at, word part) {
    return part.size <= whole.size - at && word_equal(word_part(whole, at, at + part.size), part);
}

static inline uint64_t word_hash(word w) {
    return hash_bytes(w.at, w.size);
}

static inline word room_word(const word_room *room) {
    return (word){room->at, room->size};
}

static inline void room_add_letter(word_room *room, uint8_t letter) {
    if (room->size < sizeof room->at)
        room->at[room->size++] = letter;
}

static inline void room_add(word_room *room, word added) {
    size_t left = sizeof room->at - room->size, size = added.size < left ? added.size : left;
    if (size)
        memcpy(room->at + room->size, added.at, size);
    room->size += size;
}

/* The word with [from, to) replaced. Neither word may lie in the room. */
static inline word room_splice(word_room *room, word w, size_t from, size_t to, word inserted) {
    room->size = 0;
    room_add(room, word_part(w, 0, from));
    room_add(room, inserted);
    room_add(room, word_from(w, to));
    return room_word(room);
}

static inline bool is_one_of(uint8_t letter, const char *letters) {
    return letter && strchr(letters, letter);
}

static inline bool is_lower(size_t letter) {
    return letter >= 'a' && letter <= 'z';
}

static inline bool is_upper(size_t letter) {
    return letter >= 'A' && letter <= 'Z';
}

static inline bool is_digit(size_t letter) {
    return letter >= '0' && letter <= '9';
}

static inline bool is_alpha(size_t letter) {
    return is_lower(letter) || is_upper(letter);
}

static inline bool is_alnum(size_t letter) {
    return is_alpha(letter) || is_digit(letter);
}

static inline bool is_hex(size_t letter) {
    return is_digit(letter) || (is_alpha(letter) && (letter | 0x20) <= 'f');
}

static inline bool is_wordy(size_t letter) {
    return is_alnum(letter) || letter == '_';
}

static inline bool is_blank(size_t letter) {
    return letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r';
}

static inline bool is_punctuation(size_t letter) {
    return letter > ' ' && letter <= '~' && !is_alnum(letter);
}

static inline bool is_quote(size_t letter) {
    return letter == '"' || letter == '\'' || letter == '`';
}

static inline uint8_t other_case(uint8_t letter) {
    return is_alpha(letter) ? letter ^ 0x20 : letter;
}

static inline uint8_t mirrored(uint8_t letter) {
    const char *brackets = "()[]{}<>", *found = letter ? strchr(brackets, letter) : NULL;
    return found ? brackets[(found - brackets) ^ 1] : letter;
}

static inline bool word_has_at_in_any_case(word whole, size_t at, word part) {
    if (part.size > whole.size - at)
        return false;
    for (size_t i = 0; i < part.size; i++)
        if (whole.at[at + i] != part.at[i] && whole.at[at + i] != other_case(part.at[i]))
            return false;
    return true;
}

static inline bool word_equal_in_any_case(word a, word b) {
    return a.size == b.size && word_has_at_in_any_case(a, 0, b);
}

static inline bool byteset_has(const byteset *set, size_t member) {
    return bits_get(set->bits, member);
}

static inline void byteset_add(byteset *set, size_t member) {
    bits_set(set->bits, member);
}

static inline void byteset_remove(byteset *set, size_t member) {
    bits_clear(set->bits, member);
}

/* The first member from `from` on, or BYTESET_SIZE. */
static inline size_t byteset_next(const byteset *set, size_t from) {
    return bits_next(set->bits, from, BYTESET_SIZE);
}

/* The set must not be empty. */
static inline size_t byteset_last(const byteset *set) {
    size_t member = BYTESET_SIZE - 1;
    while (member && !byteset_has(set, member))
        member--;
    return member;
}

static inline size_t byteset_count(byteset set) {
    return bits_count(set.bits, BYTESET_SIZE / 64);
}

static inline bool byteset_is_empty(byteset set) {
    return !(set.bits[0] | set.bits[1] | set.bits[2] | set.bits[3]);
}

static inline byteset byteset_or(byteset a, byteset b) {
    for (size_t i = 0; i < BYTESET_SIZE / 64; i++)
        a.bits[i] |= b.bits[i];
    return a;
}

static inline byteset byteset_and(byteset a, byteset b) {
    for (size_t i = 0; i < BYTESET_SIZE / 64; i++)
        a.bits[i] &= b.bits[i];
    return a;
}

static inline byteset byteset_minus(byteset a, byteset b) {
    for (size_t i = 0; i < BYTESET_SIZE / 64; i++)
        a.bits[i] &= ~b.bits[i];
    return a;
}

static inline bool byteset_equal(byteset a, byteset b) {
    return !memcmp(&a, &b, sizeof a);
}

static inline bool byteset_within(byteset part, byteset whole) {
    return byteset_is_empty(byteset_minus(part, whole));
}

static inline byteset byteset_range(size_t first, size_t last) {
    byteset set = {0};
    for (size_t member = first; member <= last; member++)
        byteset_add(&set, member);
    return set;
}

static inline byteset byteset_of(size_t member) {
    return byteset_range(member, member);
}

static inline byteset byteset_of_word(word w) {
    byteset set = {0};
    for (size_t i = 0; i < w.size; i++)
        byteset_add(&set, w.at[i]);
    return set;
}

static inline byteset byteset_where(bool (*test)(size_t letter)) {
    byteset set = {0};
    for (size_t letter = 0; letter < BYTESET_SIZE; letter++)
        if (test(letter))
            byteset_add(&set, letter);
    return set;
}

/* The digits, the small letters or the capitals, or else the letter alone. */
static inline byteset byteset_family(size_t letter) {
    return is_digit(letter)   ? byteset_range('0', '9')
           : is_lower(letter) ? byteset_range('a', 'z')
           : is_upper(letter) ? byteset_range('A', 'Z')
                              : byteset_of(letter);
}

#endif
