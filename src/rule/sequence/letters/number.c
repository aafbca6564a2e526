#include "rule/sequence/letters/number.h"

#include "rule/sequence/letters/characters.h"

#include <math.h>
#include <stdio.h>

enum {
    LONGEST_NUMBER = 400,
    EXACT_DIGITS = 15 /* a double holds them, and their power of ten */
};

static const char MINUS_SIGN[] = "\u2212";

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
    static const char *const GAPS[] = {" ", "'", "\u2019", "\u00a0", "\u202f"};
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
    if (seq_text_starts(written, MINUS_SIGN)) {
        text.at += strlen(MINUS_SIGN);
        *plain++ = '-';
    } else if (accept(&text, "+-")) {
        *plain++ = text.at[-1];
    }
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

/* A double holds every integer below this. */
static const double EXACT_BELOW = 0x1p53;

/* Both sides are reduced modulo 2^64, which leaves their difference as it is while that is small.
 */
static int64_t excess_of(const char *plain, double rounded) {
    const char *exponent = strchr(plain, 'e'), *end = exponent;
    long zeros = strtol(exponent + 1, NULL, 10);
    for (; zeros < 0 && end > plain && end[-1] == '0'; zeros++)
        end--;
    if (zeros < 0 || !isfinite(rounded))
        return 0;
    uint64_t low = 0;
    for (const char *at = plain + !seq_is_digit(*plain); at < end; at++)
        low = low * 10 + (uint64_t)(*at - '0');
    for (; zeros > 0; zeros--)
        low *= 10;
    uint64_t excess = low - (uint64_t)fmod(fabs(rounded), 0x1p64);
    return (int64_t)(rounded < 0 ? 0 - excess : excess);
}

static bool parse_in_style(sequence_text text, bool decimal_comma, letter_number *number) {
    char plain[LONGEST_NUMBER + 16];
    if (!normalise(text, decimal_comma, plain))
        return false;
    double value = strtod(plain, NULL) + 0.0; /* which turns -0 into 0 */
    *number = (letter_number){value, fabs(value) < EXACT_BELOW ? 0 : excess_of(plain, value)};
    return true;
}

static seq_number_clue parse_any(sequence_text text, bool decimal_comma, letter_number *number) {
    for (size_t i = 1; i < text.size; i++) /* most texts that start with a digit end here */
        if ((text.bytes[i] > '9' && seq_lower((uint8_t)text.bytes[i]) != 'e' &&
             (uint8_t)text.bytes[i] < 0x80) ||
            (text.bytes[i] == '-' && seq_is_digit(text.bytes[i - 1])))
            return SEQ_NO_NUMBER;
    const char *point = memrchr(text.bytes, '.', text.size);
    const char *comma = memrchr(text.bytes, ',', text.size);
    if (!point && !comma)
        return parse_in_style(text, false, number) ? SEQ_UNMARKED_NUMBER : SEQ_NO_NUMBER;
    letter_number with_point, with_comma;
    if (!parse_in_style(text, true, &with_comma))
        return SEQ_NO_NUMBER;
    *number = with_comma;
    if (!parse_in_style(text, false, &with_point))
        return SEQ_SHOWS_COMMA;
    bool comma_is_last = !point || (comma && comma > point);
    if (with_point.value != with_comma.value) {
        *number = decimal_comma ? with_comma : with_point;
        return comma_is_last ? SEQ_UNCLEAR_COMMA : SEQ_UNCLEAR_POINT;
    }
    bool one_comma = comma == memchr(text.bytes, ',', text.size);
    return comma_is_last && one_comma ? SEQ_SHOWS_COMMA : SEQ_SHOWS_POINT;
}

/* Short digits with at most one mark, for which one division rounds correctly. */
static seq_number_clue parse_short(sequence_text text, bool decimal_comma, letter_number *number) {
    static const double POWERS[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    size_t first = text.bytes[0] == '-', mark = text.size;
    if (first == text.size || !seq_is_digit(text.bytes[first]) || text.size > EXACT_DIGITS)
        return SEQ_NO_NUMBER;
    int64_t digits = 0;
    for (size_t at = first; at < text.size; at++) {
        char c = text.bytes[at];
        if (seq_is_digit(c))
            digits = digits * 10 + (c - '0');
        else if ((c == '.' || c == ',') && mark == text.size)
            mark = at;
        else
            return SEQ_NO_NUMBER;
    }
    *number = (letter_number){(double)(first ? -digits : digits), 0};
    bool few_before = mark - first <= 3;
    if (mark == text.size)
        return few_before ? SEQ_SHORT_INTEGER : SEQ_UNMARKED_NUMBER;
    size_t decimals = text.size - mark - 1;
    bool comma = text.bytes[mark] == ',';
    bool unclear = few_before && decimals == 3 && text.bytes[first] != '0';
    if (!unclear || comma == decimal_comma)
        number->value /= POWERS[decimals];
    if (unclear)
        return comma ? SEQ_UNCLEAR_COMMA : SEQ_UNCLEAR_POINT;
    return comma ? SEQ_SHOWS_COMMA : SEQ_SHOWS_POINT;
}

seq_number_clue seq_parse_number(sequence_text text, bool decimal_comma, letter_number *number) {
    seq_number_clue clue = SEQ_NO_NUMBER;
    if (text.size && ((uint8_t)text.bytes[0] <= '9' || text.bytes[0] == *MINUS_SIGN)) {
        clue = parse_short(text, decimal_comma, number);
        if (!clue)
            clue = parse_any(text, decimal_comma, number);
    }
    if (!clue)
        *number = (letter_number){NAN, 0};
    return clue;
}

bool letter_parse_number(const char *text, size_t size, bool decimal_comma, double *number) {
    letter_number parsed;
    if (!seq_parse_number((sequence_text){text, size}, decimal_comma, &parsed))
        return false;
    *number = parsed.value;
    return true;
}

letter_number seq_number_of_test(const letter_test *test) {
    letter_number number;
    if (seq_parse_number((sequence_text){test->text, test->size}, false, &number))
        return number;
    return (letter_number){test->number + 0.0, 0};
}
