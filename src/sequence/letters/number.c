#include "sequence/letters/number.h"

#include "sequence/letter_test.h"
#include "sequence/letters/characters.h"

#include <stdio.h>

enum {
    LONGEST_NUMBER = 400,
    EXACT_DIGITS = 15 /* a double holds them, and their power of ten */
};

typedef struct {
    const char *at, *end;
} cursor;

static bool accept(cursor *text, const char *choices) {
    bool found = text->at < text->end && *text->at && strchr(choices, *text->at);
    text->at += found;
    return found;
}

static bool at_digit(const cursor *text) {
    return text->at < text->end && seq_is_digit(*text->at);
}

/* Reads from `fewest` to `most` digits. */
static bool read_digits(cursor *text, int fewest, int most, int *value) {
    int count = 0;
    for (*value = 0; count < most && at_digit(text); count++)
        *value = *value * 10 + (*text->at++ - '0');
    return count >= fewest;
}

/* Whether `mark` divides the digits before `end` into thousands. */
static bool groups_thousands(const char *digits, const char *end, char mark) {
    size_t size = (size_t)(end - digits);
    for (size_t i = 0; i < size; i++)
        if ((size - i) % 4 == 0 ? digits[i] != mark : !seq_is_digit(digits[i]))
            return false;
    return size % 4 != 0 && digits[0] != '0';
}

/* Where the whole part of digits with commas and points ends, or NULL if they are no number. */
static const char *find_decimal_mark(const char *digits, const char *end, bool decimal_comma) {
    const char *last = NULL;
    size_t marks = 0;
    for (const char *at = digits; at < end; at++)
        if (!seq_is_digit(*at)) {
            last = at;
            marks++;
        }
    if (!last)
        return end;
    bool may_group = *last == (decimal_comma ? '.' : ',') || (marks > 1 && *last == ',');
    if (may_group && groups_thousands(digits, end, *last))
        return end;
    return marks == 1 || groups_thousands(digits, last, *last == ',' ? '.' : ',') ? last : NULL;
}

/* The size of a space or apostrophe that stands between a digit and exactly three more, or 0. */
static size_t thousands_gap(sequence_text text, size_t at) {
    static const char *const GAPS[] = {" ", "'", "\u00a0", "\u202f"};
    for (size_t i = 0; i < COUNT_OF(GAPS) && at && seq_is_digit(text.bytes[at - 1]); i++) {
        if (!seq_text_starts((sequence_text){text.bytes + at, text.size - at}, GAPS[i]))
            continue;
        cursor after = {text.bytes + at + strlen(GAPS[i]), text.bytes + text.size};
        int group;
        return read_digits(&after, 3, 3, &group) && !at_digit(&after) ? strlen(GAPS[i]) : 0;
    }
    return 0;
}

static cursor close_gaps(sequence_text text, char *closed) {
    size_t size = 0;
    for (size_t at = 0, digits = 0; at < text.size; at++) {
        size_t gap = digits <= 3 ? thousands_gap(text, at) : 0;
        at += gap;
        digits = seq_is_digit(text.bytes[at]) ? (gap ? 0 : digits) + 1 : 0;
        closed[size++] = text.bytes[at];
    }
    return (cursor){closed, closed + size};
}

/* Rewrites a number as digits and an exponent, which strtod reads the same in every locale. */
static bool normalise(sequence_text written, bool decimal_comma, char plain[LONGEST_NUMBER + 16]) {
    written = seq_trim(written);
    if (!written.size || written.size > LONGEST_NUMBER)
        return false;
    char closed[LONGEST_NUMBER];
    cursor text = close_gaps(written, closed);
    if (accept(&text, "+-"))
        *plain++ = text.at[-1];
    const char *digits = text.at, *first = plain;
    while (accept(&text, "0123456789.,"))
        if (seq_is_digit(text.at[-1]))
            *plain++ = text.at[-1];
    const char *mark = find_decimal_mark(digits, text.at, decimal_comma);
    if (!mark || plain == first)
        return false;
    int decimals = mark < text.at ? (int)(text.at - mark - 1) : 0, exponent = 0;
    if (accept(&text, "eE")) {
        bool negative = accept(&text, "+-") && text.at[-1] == '-';
        if (!read_digits(&text, 1, 6, &exponent))
            return false;
        exponent = negative ? -exponent : exponent;
    }
    snprintf(plain, 16, "e%d", exponent - decimals);
    return text.at == text.end;
}

/* Short digits with at most a decimal mark: one division then rounds correctly. */
static bool parse_short(const char *text, size_t size, bool decimal_comma, double *number) {
    static const double POWERS[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    size_t at = text[0] == '-', point = size;
    if (at == size || !seq_is_digit(text[at]) || size > EXACT_DIGITS)
        return false;
    int64_t digits = 0;
    for (; at < size; at++) {
        if (seq_is_digit(text[at]))
            digits = digits * 10 + (text[at] - '0');
        else if (text[at] == (decimal_comma ? ',' : '.') && point == size)
            point = at;
        else
            return false;
    }
    double value = (double)(text[0] == '-' ? -digits : digits);
    *number = point == size ? value : value / POWERS[size - point - 1];
    return true;
}

bool letter_parse_number(const char *text, size_t size, bool decimal_comma, double *number) {
    if (!size || text[0] > '9')
        return false;
    if (parse_short(text, size, decimal_comma, number))
        return true;
    char plain[LONGEST_NUMBER + 16];
    if (!normalise((sequence_text){text, size}, decimal_comma, plain))
        return false;
    *number = strtod(plain, NULL);
    return true;
}

static bool read_month_name(cursor *text, int *month) {
    static const char NAMES[] = "janfebmaraprmayjunjulaugsepoctnovdec";
    for (*month = 1; *month <= 12 && text->end - text->at >= 3; ++*month)
        if (strncasecmp(text->at, NAMES + 3 * (*month - 1), 3) == 0) {
            text->at += 3;
            return true;
        }
    return false;
}

/* 2024-01-31, 31.01.2024 or 31 Jan 2024. With slashes, day and month cannot be told apart. */
static bool read_day(cursor *text, int *year, int *month, int *day) {
    const char *first = text->at;
    if (read_digits(text, 4, 4, year))
        return accept(text, "-/.") && read_digits(text, 1, 2, month) && accept(text, "-/.") &&
               read_digits(text, 1, 2, day);
    text->at = first;
    if (!read_digits(text, 1, 2, day))
        return false;
    bool has_month = accept(text, ".") ? read_digits(text, 1, 2, month)
                                       : accept(text, " -/") && read_month_name(text, month);
    return has_month && accept(text, " -/.") && read_digits(text, 4, 4, year);
}

static bool read_date(cursor *text, long double *seconds) {
    int year, month, day;
    if (!read_day(text, &year, &month, &day))
        return false;
    /* A year that starts in March has its leap day last. */
    int64_t years = year + 400 - (month <= 2), months = (month + 9) % 12;
    int64_t days =
        years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day;
    const int64_t day_of_1970 = 865566;
    *seconds = (long double)((days - day_of_1970) * 86400);
    return month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

static bool read_time(cursor *text, long double *seconds) {
    int hour, minute, second = 0;
    if (!read_digits(text, 1, 2, &hour) || !accept(text, ":") ||
        !read_digits(text, 2, 2, &minute) ||
        (accept(text, ":") && !read_digits(text, 2, 2, &second)))
        return false;
    long double fraction = 0, scale = 1;
    if (accept(text, ".,"))
        for (; at_digit(text); scale *= 10)
            fraction = fraction * 10 + (*text->at++ - '0');
    accept(text, " ");
    if (accept(text, "+-")) {
        int sign = text->at[-1] == '-' ? -1 : 1, zone_hours, zone_minutes;
        if (!read_digits(text, 2, 2, &zone_hours))
            return false;
        accept(text, ":");
        read_digits(text, 0, 2, &zone_minutes);
        minute -= sign * (zone_hours * 60 + zone_minutes);
    } else if (text->end - text->at == 3 && memcmp(text->at, "UTC", 3) == 0) {
        text->at = text->end;
    } else {
        accept(text, "Zz");
    }
    *seconds = *seconds + (hour * 3600 + minute * 60 + second) + fraction / scale;
    return true;
}

static bool parse_moment(sequence_text written, long double *seconds) {
    cursor text = {written.bytes, written.bytes + written.size};
    if (!read_date(&text, seconds)) {
        text.at = written.bytes;
        *seconds = 0;
    } else if (!accept(&text, "Tt :")) {
        return text.at == text.end;
    }
    return read_time(&text, seconds) && text.at == text.end;
}

bool seq_parse_sort_key(sequence_text text, bool decimal_comma, long double *key) {
    double number;
    if (text.size && parse_short(text.bytes, text.size, false, &number) &&
        !memchr(text.bytes, '.', text.size)) {
        *key = number;
        return true;
    }
    if (parse_moment(seq_trim(text), key))
        return true;
    char plain[LONGEST_NUMBER + 16];
    if (!normalise(text, decimal_comma, plain))
        return false;
    *key = strtold(plain, NULL);
    return true;
}
