/* A timestamp is a weekday, a date, a time of day and a zone, most of which may be missing. Each
 * reader below moves the cursor past its part, and leaves it anywhere if it fails. */
#include "sequence/letters/timestamp.h"

#include "sequence/letters/characters.h"

enum {
    BILLION = 1000000000,
    CENTURY_TURN = 69 /* as in POSIX, a year of two digits below this is in the 2000s */
};

typedef struct {
    const char *at, *end;
} cursor;

typedef struct {
    int year, month, day;
} date;

static inline char peek(const cursor *text, size_t ahead) {
    return ahead < (size_t)(text->end - text->at) ? text->at[ahead] : '\0';
}

static inline bool accept(cursor *text, char wanted) {
    bool found = text->at < text->end && *text->at == wanted;
    text->at += found;
    return found;
}

static inline bool is_letter(char c) {
    return seq_lower((uint8_t)c) >= 'a' && seq_lower((uint8_t)c) <= 'z';
}

/* So that a host named pm1 or EST-2 is not taken for a part of the time. */
static bool ends_word(const cursor *text, size_t size) {
    char next = peek(text, size);
    return !is_letter(next) && !seq_is_digit(next) && next != '_' &&
           (next != '-' || peek(text, size + 1) <= ' ');
}

static bool accept_word(cursor *text, const char *word) {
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

/* A name or at least its first three letters. Returns its number from 1, or 0. */
static int read_name(cursor *text, const char *const *names, int count) {
    size_t size = 0;
    while (is_letter(peek(text, size)))
        size++;
    for (int i = 0; i < count && size >= 3; i++)
        if (seq_lower((uint8_t)*text->at) == (uint8_t)*names[i] &&
            !strncasecmp(text->at, names[i], size)) {
            text->at += size;
            accept(text, '.');
            return i + 1;
        }
    return 0;
}

static int read_month(cursor *text) {
    static const char *const MONTHS[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    return read_name(text, MONTHS, COUNT_OF(MONTHS));
}

static void skip_weekday(cursor *text) {
    static const char *const DAYS[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
    if (read_name(text, DAYS, COUNT_OF(DAYS))) {
        accept(text, ',');
        accept_spaces(text);
    }
}

static void skip_ordinal(cursor *text) {
    static const char *const ENDINGS[] = {"st", "nd", "rd", "th"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS) && is_letter(peek(text, 0)); i++)
        accept_word(text, ENDINGS[i]);
}

static int full_year(int year) {
    return year >= 100 ? year : year + (year < CENTURY_TURN ? 2000 : 1900);
}

static inline bool exists(date given) {
    static const uint8_t LENGTHS[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (given.month < 1 || given.month > 12 || given.day < 1 ||
        given.day > LENGTHS[given.month - 1])
        return false;
    return given.month != 2 || given.day < 29 ||
           (given.year % 4 == 0 && (given.year % 100 != 0 || given.year % 400 == 0));
}

int64_t seq_days_to(int year, int month, int day) {
    /* A year that starts in March has its leap day last. */
    unsigned years = (unsigned)(year + 400 - (month <= 2)), months = (unsigned)(month + 9) % 12;
    const int64_t day_of_1970 = 865566;
    return (int64_t)years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 +
           day - day_of_1970;
}

static date in_order(const int16_t *numbers, seq_date_order order) {
    if (order == SEQ_YEAR_FIRST)
        return (date){full_year(numbers[0]), numbers[1], numbers[2]};
    bool day_first = order == SEQ_DAY_FIRST;
    return (date){full_year(numbers[2]), numbers[day_first], numbers[!day_first]};
}

int64_t seq_timestamp_day(const seq_timestamp *stamp, seq_date_order order) {
    date read = in_order(stamp->numbers, order);
    return seq_days_to(read.year, read.month, read.day);
}

/* Digits that a colon follows are an hour. Without a year, the cursor stays. */
static void read_year(cursor *text, bool may_be_short, date *read, seq_timestamp *stamp) {
    cursor after = *text;
    accept(&after, ',');
    if (!accept(&after, '-') && !accept(&after, '/'))
        accept_spaces(&after);
    uint64_t year;
    int size = read_run(&after, &year);
    stamp->yearless = size != 4 && (size != 2 || !may_be_short || peek(&after, 0) == ':');
    read->year = stamp->yearless ? SEQ_LEAP_YEAR : full_year((int)year);
    if (!stamp->yearless)
        *text = after;
}

/* Jan 31, 2024 or Jan 2024 */
static bool read_month_first(cursor *text, date *read, seq_timestamp *stamp) {
    read->month = read_month(text);
    if (!read->month || !(accept_spaces(text) || accept(text, '-') || accept(text, '/')))
        return false;
    if (!read_number(text, 1, 2, &read->day)) {
        *read = (date){read->day, read->month, 1};
        return read->year >= 1000 && read->year <= 9999 && text->at == text->end;
    }
    skip_ordinal(text);
    read_year(text, peek(text, 0) != ' ', read, stamp);
    return true;
}

/* What follows the 31 of 31.01.2024, 01/31/24, 31 Jan 2024 or Android's 01-31. */
static bool read_after_day(cursor *text, int first, date *read, seq_timestamp *stamp) {
    skip_ordinal(text);
    char mark = peek(text, 0);
    if (mark != '.' && mark != '/' && mark != '-' && mark != ' ')
        return false;
    text->at++;
    cursor named = *text;
    accept(&named, ' ');
    *read = (date){0, read_month(&named), first};
    if (read->month) {
        *text = named;
        read_year(text, true, read, stamp);
        return true;
    }
    int second;
    if (mark == ' ' || !read_number(text, 1, 2, &second))
        return false;
    if (!accept(text, mark)) {
        *read = (date){SEQ_LEAP_YEAR, first, second};
        return stamp->yearless = mark == '-' && peek(text, 0) == ' ' && peek(text, 3) == ':';
    }
    uint64_t third;
    int size = read_run(text, &third);
    if (size != 2 && (size != 4 || third < 100))
        return false;
    stamp->dotted = mark == '.';
    memcpy(stamp->numbers, (int16_t[]){(int16_t)first, (int16_t)second, (int16_t)third},
           sizeof stamp->numbers);
    for (seq_date_order order = 0; order < SEQ_DATE_ORDERS; order++)
        stamp->orders |= (uint8_t)(exists(in_order(stamp->numbers, order)) << order);
    return stamp->orders;
}

/* `compact` is set for a date without marks, whose time may lack them too. */
static inline bool read_date(cursor *text, date *read, bool *compact, seq_timestamp *stamp) {
    if (is_letter(peek(text, 0))) {
        skip_weekday(text);
        if (is_letter(peek(text, 0)))
            return read_month_first(text, read, stamp);
    }
    uint64_t run;
    int size = read_run(text, &run), first = (int)(run % BILLION);
    char mark = peek(text, 0);
    if (size == 4 && (mark == '-' || mark == '/' || mark == '.')) {
        text->at++;
        read->year = first;
        if (is_letter(peek(text, 0)))
            read->month = read_month(text);
        else if (!read_number(text, 1, 2, &read->month))
            return false;
        read->day = 1;
        return (mark == '-' && text->at == text->end) ||
               (accept(text, mark) && read_number(text, 1, 2, &read->day));
    }
    if (size == 1 || size == 2)
        return read_after_day(text, first, read, stamp);
    *compact = true;
    if (size == 14) {
        text->at -= 6;
        first = (int)(run / 1000000);
    }
    *read = (date){first / 10000, first / 100 % 100, first % 100};
    if (size == 6) { /* Hadoop's 240131 120000 */
        read->year = full_year(read->year);
        cursor after = *text;
        return accept(&after, ' ') && read_run(&after, &run) == 6;
    }
    if (size == 4) { /* glog's 0131 12:00:00 */
        read->year = SEQ_LEAP_YEAR;
        return stamp->yearless = mark == ' ' && peek(text, 3) == ':' && peek(text, 6) == ':';
    }
    return (size == 8 || size == 14) && read->year >= 1900 && read->year < 2100;
}

static inline uint32_t read_fraction(cursor *text) {
    uint32_t nanoseconds = 0;
    for (uint32_t worth = BILLION / 10; seq_is_digit(peek(text, 0)); worth /= 10)
        nanoseconds += worth * (uint32_t)(*text->at++ - '0');
    return nanoseconds;
}

static bool read_half_of_day(cursor *text, int *hour) {
    cursor after = *text;
    if (!accept(&after, ' ') &&
        seq_text_starts((sequence_text){after.at, after.end - after.at}, "\u202f"))
        after.at += strlen("\u202f");
    char half = (char)seq_lower((uint8_t)peek(&after, 0));
    if ((half != 'a' && half != 'p') || *hour > 12)
        return false;
    after.at++;
    if (!accept_word(&after, "m") && !accept_word(&after, ".m."))
        return false;
    *text = after;
    *hour = *hour % 12 + (half == 'p' ? 12 : 0);
    return true;
}

/* `after_date` allows more than 12:00: 12.00.00, 3 PM, and after a compact date or a T 120000. */
static inline bool read_time(cursor *text, bool after_date, bool compact, seq_timestamp *stamp) {
    uint64_t run;
    int size = read_run(text, &run), hour = (int)(run % BILLION), minute = 0, second = 0;
    char mark = peek(text, 0);
    bool has_seconds = size == 6;
    if (compact && (size == 6 || size == 4)) {
        int digits = size == 6 ? hour : hour * 100;
        hour = digits / 10000;
        minute = digits / 100 % 100;
        second = digits % 100;
    } else if (size != 1 && size != 2) {
        return false;
    } else if (mark == ':' ||
               (after_date && (mark == '.' || mark == '-') && peek(text, 3) == mark)) {
        text->at++;
        if (!read_number(text, after_date ? 1 : 2, 2, &minute))
            return false;
        has_seconds = seq_is_digit(peek(text, 1)) && accept(text, mark);
        if (has_seconds && !read_number(text, after_date ? 1 : 2, 2, &second))
            return false;
    } else {
        cursor after = *text;
        if (!after_date || !read_half_of_day(&after, &(int){hour}))
            return false;
    }
    mark = peek(text, 0);
    if (has_seconds && (mark == '.' || mark == ',' || (after_date && mark == ':')) &&
        seq_is_digit(peek(text, 1))) {
        text->at++;
        if (mark == ':') { /* a count of milliseconds, perhaps not padded */
            int milliseconds;
            if (!read_number(text, 1, 3, &milliseconds))
                return false;
            stamp->nanoseconds = (uint32_t)milliseconds * 1000000;
        } else {
            stamp->nanoseconds = read_fraction(text);
        }
    }
    if (text->end - text->at >= 2)
        read_half_of_day(text, &hour);
    stamp->seconds = (int64_t)hour * 3600 + (int64_t)minute * 60 + second;
    return minute < 60 && second <= 60 && (hour < 24 || stamp->seconds == SEQ_DAY);
}

/* After a space, -05 could be anything, so the minutes are needed. */
static bool read_offset(cursor *text, int *minutes) {
    cursor after = *text;
    bool spaced = accept(&after, ' '), west = accept(&after, '-');
    if (!west && !accept(&after, '+'))
        return false;
    uint64_t hours, rest = 0;
    int size = read_run(&after, &hours);
    if (size == 4) {
        rest = hours % 100;
        hours /= 100;
    } else if (size < 1 || size > 2 ||
               (seq_is_digit(peek(&after, 1)) && accept(&after, ':') ? read_run(&after, &rest) != 2
                                                                     : spaced)) {
        return false;
    }
    if (hours > 14 || rest > 59)
        return false;
    *minutes = (west ? -1 : 1) * (int)(hours * 60 + rest);
    *text = after;
    return true;
}

/* Some names have several meanings, but only the step between summer and winter matters within
 * one column. */
static bool read_zone_name(cursor *text, int *minutes) {
    static const struct {
        char name[5];
        int minutes;
    } ZONES[] = {{"UTC", 0},     {"GMT", 0},     {"UT", 0},     {"Z", 0},      {"WET", 0},
                 {"WEST", 60},   {"BST", 60},    {"CET", 60},   {"CEST", 120}, {"EET", 120},
                 {"EEST", 180},  {"MSK", 180},   {"IST", 330},  {"SGT", 480},  {"HKT", 480},
                 {"JST", 540},   {"KST", 540},   {"AEST", 600}, {"AEDT", 660}, {"NZST", 720},
                 {"NZDT", 780},  {"BRT", -180},  {"EDT", -240}, {"EST", -300}, {"CDT", -300},
                 {"CST", -360},  {"MDT", -360},  {"MST", -420}, {"PDT", -420}, {"PST", -480},
                 {"AKDT", -480}, {"AKST", -540}, {"HST", -600}, {"ADT", -180}, {"AST", -240},
                 {"SAST", 120},  {"AWST", 480},  {"MEZ", 60},   {"MESZ", 120}};
    cursor after = *text;
    accept(&after, ' ');
    size_t size = 0;
    while (size < sizeof ZONES->name && peek(&after, size) >= 'A' && peek(&after, size) <= 'Z')
        size++;
    for (size_t i = 0; i < COUNT_OF(ZONES) && size && size < sizeof ZONES->name; i++)
        if (*after.at == *ZONES[i].name && !ZONES[i].name[size] &&
            memcmp(after.at, ZONES[i].name, size) == 0 &&
            (ends_word(&after, size) || (!ZONES[i].minutes && peek(&after, size) == '-'))) {
            text->at = after.at + size;
            *minutes = ZONES[i].minutes;
            return true;
        }
    return false;
}

/* Such as Z, +01:00, GMT+1, Go's +0100 CET and Java's +01:00[Europe/Paris]. */
static inline int read_zone(cursor *text) {
    int minutes = 0;
    if (!accept(text, 'Z') && !accept(text, 'z') && text->at < text->end) {
        if (read_offset(text, &minutes))
            read_zone_name(text, &(int){0});
        else if (read_zone_name(text, &minutes) && !minutes && peek(text, 0) != ' ')
            read_offset(text, &minutes);
    }
    if (peek(text, 0) == '[' && is_letter(peek(text, 1))) {
        const char *close = memchr(text->at, ']', (size_t)(text->end - text->at));
        text->at = close && close + 1 == text->end ? text->end : text->at;
    }
    return minutes;
}

static inline bool read_time_after_date(cursor *text, bool compact, seq_timestamp *stamp) {
    cursor after = *text;
    if (accept(&after, 'T') || accept(&after, 't')) {
        compact = true;
    } else if (!accept(&after, ':') && !accept(&after, '_') && !accept(&after, '-')) {
        accept(&after, ',');
        accept_spaces(&after);
        if (accept(&after, '-') || accept(&after, '@') ||
            (peek(&after, 0) == 'a' && accept_word(&after, "at")))
            accept_spaces(&after);
    }
    if (!read_time(&after, true, compact, stamp)) {
        stamp->seconds = stamp->nanoseconds = 0;
        return false;
    }
    stamp->seconds -= (int64_t)read_zone(&after) * 60;
    *text = after;
    return true;
}

static bool read_dated(cursor *text, seq_timestamp *stamp) {
    *stamp = (seq_timestamp){0};
    date read = {0};
    bool compact = false, named = is_letter(peek(text, 0));
    if (!read_date(text, &read, &compact, stamp))
        return false;
    bool timed = read_time_after_date(text, compact, stamp);
    if (timed && named && stamp->yearless && peek(text, 0) == ' ') { /* as ctime writes it */
        cursor after = {text->at + 1, text->end};
        int year;
        bool ends =
            read_number(&after, 4, 4, &year) && (peek(&after, 0) == ']' || peek(&after, 0) == '"' ||
                                                 peek(&after, peek(&after, 0) == ':') <= ' ');
        if (ends && year >= 1970 && year < 2100) {
            read.year = year;
            stamp->yearless = false;
            *text = after;
        }
    }
    stamp->form = timed ? SEQ_DATE_AND_TIME : SEQ_DATE_ONLY;
    if (stamp->orders)
        return true;
    if (!exists(read))
        return false;
    stamp->seconds += seq_days_to(read.year, read.month, read.day) * SEQ_DAY;
    return true;
}

static bool read_time_only(cursor *text, seq_timestamp *stamp) {
    *stamp = (seq_timestamp){.form = SEQ_TIME_ONLY};
    if (!read_time(text, false, false, stamp))
        return false;
    stamp->seconds -= (int64_t)read_zone(text) * 60;
    return true;
}

/* The count of digits tells the unit: up to 11 are seconds, which lasts until the year 5000.
 * Returns that count, or 0. */
static int read_epoch(cursor *text, seq_timestamp *stamp) {
    uint64_t count, per_second = 1;
    int size = read_run(text, &count);
    if (!size || size > 19)
        return 0;
    for (int digits = size; digits > 11; digits -= 3)
        per_second *= 1000;
    uint64_t fraction = seq_is_digit(peek(text, 1)) && accept(text, '.') ? read_fraction(text) : 0;
    *stamp = (seq_timestamp){.seconds = (int64_t)(count / per_second),
                             .nanoseconds =
                                 (uint32_t)((count % per_second * BILLION + fraction) / per_second),
                             .form = SEQ_EPOCH};
    return size;
}

bool seq_timestamp_parse(sequence_text text, bool counts, seq_timestamp *stamp) {
    text = seq_trim(text);
    const cursor whole = {text.bytes, text.bytes + text.size};
    cursor dated = whole, timed = whole, counted = whole;
    if (counts && read_epoch(&counted, stamp) && counted.at == whole.end)
        return true;
    return (read_dated(&dated, stamp) && dated.at == whole.end) ||
           (!counts && read_epoch(&counted, stamp) && counted.at == whole.end) ||
           (read_time_only(&timed, stamp) && timed.at == whole.end);
}

/* Among other text, only what is hardly anything else counts: not 1.2.10, "May 5" or 10:20. */
static bool read_in_line(cursor *text, unsigned forms, seq_timestamp *stamp) {
    const cursor start = *text;
    if (read_dated(text, stamp)) {
        bool clear = !stamp->yearless && text->at - start.at >= (ptrdiff_t)strlen("1/31/2024");
        if (stamp->form == SEQ_DATE_AND_TIME || clear)
            return forms & stamp->form;
    }
    *text = start;
    if (forms & SEQ_TIME_ONLY && read_time_only(text, stamp))
        return text->at - start.at >= (ptrdiff_t)strlen("9:00:00") && peek(text, 0) != ':';
    *text = start;
    int digits = forms & SEQ_EPOCH && *text->at == '1' ? read_epoch(text, stamp) : 0;
    return digits >= 10 && digits % 3 == 1 && !is_letter(peek(text, 0));
}

bool seq_timestamp_find(sequence_text line, unsigned forms, seq_timestamp *stamp,
                        sequence_text *found) {
    for (size_t at = 0; at < line.size; at++) {
        char first = line.bytes[at], before = at ? line.bytes[at - 1] : ' ';
        bool digit = seq_is_digit(first);
        if (!digit && !(first >= 'A' && first <= 'Z'))
            continue;
        bool after_level = at == 1 && digit && !seq_is_digit(before); /* glog's I0131 */
        bool in_number =
            at > 1 && (before == '.' || before == ':') && seq_is_digit(line.bytes[at - 2]);
        if (seq_is_digit(before) || (is_letter(before) && !after_level) ||
            (in_number && before == '.'))
            continue;
        cursor text = {line.bytes + at, line.bytes + line.size};
        if (read_in_line(&text, in_number ? forms & ~SEQ_TIME_ONLY : forms, stamp)) {
            *found = (sequence_text){line.bytes + at, (size_t)(text.at - line.bytes) - at};
            return true;
        }
    }
    return false;
}
