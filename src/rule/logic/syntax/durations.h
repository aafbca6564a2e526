/* Durations as rules write them, such as 500ms, 1.5h and 1h30m. They count nanoseconds. */
#ifndef LOGIC_DURATIONS_H
#define LOGIC_DURATIONS_H

#include "base/text.h"

enum {
    DURATION_MOST_DAYS = 36500 /* well within 64 bits */
};

typedef enum {
    DURATION_NONE,
    DURATION_READ,
    DURATION_TOO_LONG
} duration_reading;

/* Reads the whole text. */
duration_reading duration_parse(const char *text, size_t size, int64_t *duration);

/* Whether someone might put this word after a number to mean a duration. */
bool duration_is_unit_word(const char *word, size_t size);

/* In the largest unit that divides it. */
void duration_print(text_buffer *text, int64_t duration);

#endif
