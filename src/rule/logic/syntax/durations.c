#include "rule/logic/syntax/durations.h"

#include "rule/sequence/letters/characters.h"

#include <inttypes.h>

#define SECOND INT64_C(1000000000)
#define DAY (86400 * SECOND)

/* From the largest. */
static const struct {
    const char *name;
    int64_t length;
} UNITS[] = {{"d", DAY},      {"h", 3600 * SECOND}, {"m", 60 * SECOND}, {"s", SECOND},
             {"ms", 1000000}, {"us", 1000},         {"ns", 1}};

/* 0 if it is no unit. */
static int64_t unit_length(sequence_text name) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (seq_text_equal(name, seq_text_of(UNITS[i].name)))
            return UNITS[i].length;
    return 0;
}

static const char *skip(const char *at, const char *end, bool digits) {
    while (at < end && seq_is_digit(*at) == digits)
        at++;
    return at;
}

duration_reading duration_parse(const char *text, size_t size, int64_t *duration) {
    const __int128 too_long = DURATION_MOST_DAYS * DAY + 1;
    __int128 total = 0;
    for (const char *at = text, *end = text + size; at < end;) {
        const char *point = skip(at, end, true);
        const char *unit = point < end && *point == '.' ? skip(point + 1, end, true) : point;
        const char *next = skip(unit, end, false);
        int64_t length = unit_length((sequence_text){unit, (size_t)(next - unit)});
        if (!length)
            return DURATION_NONE;
        __int128 whole = 0;
        for (; at < point; at++)
            whole = MIN(10 * whole + (*at - '0'), too_long);
        total = MIN(total + whole * length, too_long);
        for (at = point + 1; at < unit; at++)
            total += (*at - '0') * (length /= 10);
        at = next;
    }
    *duration = (int64_t)MIN(total, too_long);
    return !size ? DURATION_NONE : total < too_long ? DURATION_READ : DURATION_TOO_LONG;
}

bool duration_is_unit_word(const char *word, size_t size) {
    static const char *const STARTS[] = {"sec", "min", "hour", "hr", "day", "week", "milli"};
    sequence_text text = {word, size};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (seq_text_starts(text, STARTS[i]))
            return true;
    return size == 1 || unit_length(text);
}

void duration_print(text_buffer *text, int64_t duration) {
    size_t unit = 0;
    while (duration % UNITS[unit].length)
        unit++;
    text_format(text, "%" PRId64 "%s", duration / UNITS[unit].length,
                duration ? UNITS[unit].name : "s");
}
