/* A timestamp is a weekday, a date, a time of day and a zone, most of which may be missing. Each
 * reader below moves the cursor past its part, and leaves it anywhere if it fails. */
#include "rule/sequence/letters/timestamp.h"

#include "rule/sequence/letters/time_cursor.h"

enum {
    CENTURY_TURN = 69 /* as in POSIX, a year of two digits below this is in the 2000s */
};

typedef struct {
    int year, month, day;
} date;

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

/* What follows the 31 of 31.01.2024, 01/31/24, 31 Jan 2024, 31JAN2024 or Android's 01-31. */
static bool read_after_day(cursor *text, int first, date *read, seq_timestamp *stamp) {
    skip_ordinal(text);
    char mark = peek(text, 0);
    if (mark == '.' || mark == '/' || mark == '-' || mark == ' ')
        text->at++;
    else if (!is_letter(mark))
        return false;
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

/* What follows the year of 2024-01-31, 2024 Jan 31, Exif's 2024:01:31 or 2024-01. */
static inline bool read_after_year(cursor *text, date *read) {
    if (accept_text(text, "年"))
        return read_number(text, 1, 2, &read->month) && accept_text(text, "月") &&
               read_number(text, 1, 2, &read->day) && accept_text(text, "日");
    char mark = *text->at++;
    if (is_letter(peek(text, 0)))
        read->month = read_month(text);
    else if (!read_number(text, 1, 2, &read->month))
        return false;
    read->day = 1;
    return (mark == '-' && text->at == text->end) ||
           (accept(text, mark) && read_number(text, 1, 2, &read->day));
}

/* Whether four digits before the cursor are a year. A space or a colon also follows a count. */
static inline bool follows_year(const cursor *text, int digits) {
    char mark = peek(text, 0);
    if (mark == '-' || mark == '/' || mark == '.' ||
        accept_text(&(cursor){text->at, text->end}, "年"))
        return true;
    bool likely = digits >= 1970 && digits < 2100;
    return likely && (mark == ' ' ? is_letter(peek(text, 1)) : mark == ':' && peek(text, 6) == ' ');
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
    if (size == 4 && follows_year(text, first)) {
        read->year = first;
        return read_after_year(text, read);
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
    if (!accept(&after, ' '))
        accept_text(&after, "\u202f");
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

static inline bool read_time_after_date(cursor *text, bool compact, seq_timestamp *stamp) {
    cursor after = *text;
    if (accept(&after, 'T') || accept(&after, 't')) {
        compact = true;
    } else if (!accept(&after, ':') && !accept(&after, '_') && !accept(&after, '-') &&
               !accept(&after, '\t')) {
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
    stamp->seconds -= (int64_t)seq_read_zone(&after) * 60;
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

/* 12:00:00 31/01/2024, or Cisco's 12:00:00 UTC Wed Jan 31 2024. After a time of day, a shorter date
 * could be anything. */
static void read_date_after_time(cursor *text, seq_timestamp *stamp) {
    cursor after = *text;
    seq_timestamp dated;
    accept(&after, ',');
    if (!accept(&after, ' ') || !read_dated(&after, &dated) || dated.form != SEQ_DATE_ONLY ||
        dated.yearless || after.at - text->at <= (ptrdiff_t)strlen("31/01/24 "))
        return;
    dated.form = SEQ_DATE_AND_TIME;
    dated.seconds += stamp->seconds;
    dated.nanoseconds = stamp->nanoseconds;
    *stamp = dated;
    *text = after;
}

static bool read_time_first(cursor *text, bool may_have_date, seq_timestamp *stamp) {
    *stamp = (seq_timestamp){.form = SEQ_TIME_ONLY};
    if (!read_time(text, false, false, stamp))
        return false;
    stamp->seconds -= (int64_t)seq_read_zone(text) * 60;
    if (may_have_date)
        read_date_after_time(text, stamp);
    return true;
}

/* What follows the 1 of 1.7066952e+09, as Go writes a float. */
static bool read_billions(cursor *text, uint64_t billions, seq_timestamp *stamp) {
    cursor after = *text;
    if (!accept(&after, '.'))
        return false;
    cursor rest = after;
    uint32_t seconds = read_fraction(&after);
    rest.at = MIN(rest.at + 9, after.at);
    if (!accept_word(&after, "e+09") && !accept_word(&after, "e9"))
        return false;
    *stamp = (seq_timestamp){(int64_t)(billions * BILLION + seconds), read_fraction(&rest),
                             .form = SEQ_EPOCH};
    *text = after;
    return true;
}

/* The count of digits tells the unit: up to 11 are seconds, which lasts until the year 5000.
 * Returns that count, or 0. */
static int read_epoch(cursor *text, seq_timestamp *stamp) {
    uint64_t count, per_second = 1;
    int size = read_run(text, &count);
    if (!size || size > 19)
        return 0;
    if (size == 1 && read_billions(text, count, stamp))
        return 10;
    for (int digits = size; digits > 11; digits -= 3)
        per_second *= 1000;
    uint64_t fraction = seq_is_digit(peek(text, 1)) && accept(text, '.') ? read_fraction(text) : 0;
    *stamp = (seq_timestamp){.seconds = (int64_t)(count / per_second),
                             .nanoseconds =
                                 (uint32_t)((count % per_second * BILLION + fraction) / per_second),
                             .form = SEQ_EPOCH};
    return size;
}

/* The two digits from the byte `at` of seq_load_digits. */
static inline int pair_at(uint64_t digits, int at) {
    return (int)((digits * 10 + (digits >> 8)) >> 8 * at & 0xff);
}

/* 2024-01-31T12:00:00.5Z and its like, which most timestamps are. The masks are of the marks
 * between the digits. What this refuses is left to read_dated. */
static bool read_iso(cursor text, seq_timestamp *stamp) {
    const char *at = text.at;
    if (text.end - at < (ptrdiff_t)strlen("2024-01-31T12:00:00") || at[4] != '-' || at[7] != '-' ||
        (at[10] != 'T' && at[10] != ' ') || at[13] != ':' || at[16] != ':' ||
        !seq_is_digit(at[8]) || !seq_is_digit(at[9]) ||
        seq_find_non_digits(at) != 0x8000008000000000U ||
        seq_find_non_digits(at + 11) != 0x0000800000800000U)
        return false;
    uint64_t day = seq_load_digits(at) & 0x00ffff00ffffffffU,
             time = seq_load_digits(at + 11) & 0xffff00ffff00ffffU;
    date read = {pair_at(day, 0) * 100 + pair_at(day, 2), pair_at(day, 5),
                 (at[8] - '0') * 10 + at[9] - '0'};
    int hour = pair_at(time, 0), minute = pair_at(time, 3), second = pair_at(time, 6);
    text.at += strlen("2024-01-31T12:00:00");
    *stamp = (seq_timestamp){.form = SEQ_DATE_AND_TIME};
    if (seq_is_digit(peek(&text, 1)) && accept(&text, '.'))
        stamp->nanoseconds = read_fraction(&text);
    int zone = seq_read_zone(&text);
    if (text.at != text.end || !exists(read) || hour > 23 || minute > 59 || second > 59)
        return false;
    stamp->seconds = seq_days_to(read.year, read.month, read.day) * SEQ_DAY +
                     (hour * 3600 + (minute - zone) * 60 + second);
    return true;
}

bool seq_timestamp_parse(sequence_text text, bool counts, seq_timestamp *stamp) {
    text = seq_trim(text);
    const cursor whole = {text.bytes, text.bytes + text.size};
    cursor dated = whole, timed = whole, counted = whole;
    if (counts && read_epoch(&counted, stamp) && counted.at == whole.end)
        return true;
    return read_iso(whole, stamp) || (read_dated(&dated, stamp) && dated.at == whole.end) ||
           (!counts && read_epoch(&counted, stamp) && counted.at == whole.end) ||
           (read_time_first(&timed, true, stamp) && timed.at == whole.end);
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
    if (forms & (SEQ_TIME_ONLY | SEQ_DATE_AND_TIME) &&
        read_time_first(text, forms & SEQ_DATE_AND_TIME, stamp))
        return forms & stamp->form && text->at - start.at >= (ptrdiff_t)strlen("9:00:00") &&
               peek(text, 0) != ':';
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
