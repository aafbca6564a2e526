/* The steps in which timestamp.c and zone.c read a text. */
#ifndef SEQUENCE_LETTERS_TIME_CURSOR_H
#define SEQUENCE_LETTERS_TIME_CURSOR_H

#include "rule/sequence/letters/characters.h"

enum {
    BILLION = 1000000000
};

typedef struct {
    const char *at, *end;
} cursor;

static inline char peek(const cursor *text, size_t ahead) {
    return ahead < (size_t)(text->end - text->at) ? text->at[ahead] : '\0';
}

static inline bool accept(cursor *text, char wanted) {
    bool found = text->at < text->end && *text->at == wanted;
    text->at += found;
    return found;
}

static inline bool accept_text(cursor *text, const char *wanted) {
    bool found = seq_text_starts((sequence_text){text->at, text->end - text->at}, wanted);
    text->at += found ? strlen(wanted) : 0;
    return found;
}

static inline bool is_letter(char c) {
    return seq_lower((uint8_t)c) >= 'a' && seq_lower((uint8_t)c) <= 'z';
}

/* So that a host named pm1 or EST-2 is not taken for a part of the time. */
static inline bool ends_word(const cursor *text, size_t size) {
    char next = peek(text, size);
    return !is_letter(next) && !seq_is_digit(next) && next != '_' &&
           (next != '-' || peek(text, size + 1) <= ' ');
}

static inline bool accept_word(cursor *text, const char *word) {
    size_t size = strlen(word);
    bool found = size <= (size_t)(text->end - text->at) && strncasecmp(text->at, word, size) == 0 &&
                 ends_word(text, size);
    text->at += found ? size : 0;
    return found;
}

static inline bool accept_spaces(cursor *text) {
    const char *first = text->at;
    while (accept(text, ' '))
        continue;
    return text->at > first;
}

/* Reads a run of digits, and returns its length. The value is right for up to 19. */
static inline int read_run(cursor *text, uint64_t *value) {
    const char *first = text->at;
    for (*value = 0; text->at < text->end && seq_is_digit(*text->at); text->at++)
        *value = *value * 10 + (uint64_t)(*text->at - '0');
    return (int)MIN(text->at - first, 100);
}

static inline bool read_number(cursor *text, int fewest, int most, int *value) {
    uint64_t run;
    int size = read_run(text, &run);
    *value = (int)(run % BILLION);
    return size >= fewest && size <= most;
}

/* Reads the zone after a time, if there is one, and returns its minutes ahead of UTC. */
int seq_read_zone(cursor *text);

#endif
