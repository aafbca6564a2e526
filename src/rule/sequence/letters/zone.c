/* Time zones, as offsets and as names. */
#include "rule/sequence/letters/time_cursor.h"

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

/* What may end a cell and adds nothing: Java's [Europe/Paris], JavaScript's (Central European
 * Time), and the monotonic clock of Go. */
static void skip_remark(cursor *text) {
    cursor after = *text;
    if (accept_text(&after, " m=")) {
        while (peek(&after, 0) > ' ')
            after.at++;
    } else if ((accept(&after, '[') || accept_text(&after, " (")) && is_letter(peek(&after, 0))) {
        const char *close =
            memchr(after.at, after.at[-1] == '[' ? ']' : ')', (size_t)(after.end - after.at));
        after.at = close ? close + 1 : text->at;
    } else {
        return;
    }
    if (after.at == after.end)
        *text = after;
}

/* Such as Z, +01:00, GMT+1 and Go's +0100 CET. */
int seq_read_zone(cursor *text) {
    int minutes = 0;
    if (!accept(text, 'Z') && !accept(text, 'z') && text->at < text->end) {
        if (read_offset(text, &minutes))
            read_zone_name(text, &(int){0});
        else if (read_zone_name(text, &minutes) && !minutes && peek(text, 0) != ' ')
            read_offset(text, &minutes);
    }
    if (text->at < text->end)
        skip_remark(text);
    return minutes;
}
