/* Writes letter tests as the scanner reads them. */
#include "rule/logic/print.h"
#include "rule/sequence/letters/characters.h"

#include <inttypes.h>
#include <stdio.h>

/* Controls, invisible marks and unusual spaces are escaped. */
static bool is_visible(uint32_t code) {
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)code);
    return code == ' ' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_SO);
}

static void print_character(text_buffer *text, uint32_t code, const char *special) {
    uint8_t bytes[4];
    if (code == '\n' || code == '\r' || code == '\t')
        text_add_string(text, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
    else if (!is_visible(code))
        text_format(text, code < 0x80 ? "\\x%02x" : "\\u{%x}", code);
    else if (code < 0x80 && strchr(special, (int)code))
        text_format(text, "\\%c", (int)code);
    else
        text_add(text, bytes, (size_t)utf8proc_encode_char((utf8proc_int32_t)code, bytes));
}

void print_quoted(text_buffer *text, const char *bytes, size_t size, char quote) {
    text_add_char(text, quote);
    for (size_t at = 0; at < size;) {
        uint32_t code;
        size_t used = seq_decode(bytes + at, size - at, &code);
        if (used > 1 || code < 0x80)
            print_character(text, code, (const char[]){'\\', quote, 0});
        else
            text_format(text, "\\x%02x", code);
        at += used;
    }
    text_add_char(text, quote);
}

static void print_class(text_buffer *text, const letter_test *test) {
    text_add_string(text, test->negated ? "[^" : "[");
    for (size_t i = 0; i < test->range_count; i++) {
        print_character(text, test->ranges[i].first, "\\]-^");
        if (test->ranges[i].last != test->ranges[i].first) {
            text_add_char(text, '-');
            print_character(text, test->ranges[i].last, "\\]-^");
        }
    }
    text_add_char(text, ']');
}

/* Bytes above 127 are kept, since an escape for them would depend on the unit. */
static void print_regex(text_buffer *text, const letter_test *test) {
    text_add_char(text, '/');
    for (size_t at = 0; at < test->size; at++) {
        bool escaped = test->text[at] == '\\' && at + 1 < test->size;
        uint8_t byte = (uint8_t)test->text[at += escaped];
        if (byte < ' ' || byte == 0x7f)
            text_format(text, "\\x%02x", byte);
        else
            text_format(text, "%s%c", escaped || byte == '/' ? "\\" : "", byte);
    }
    text_add_char(text, '/');
}

static bool print_pattern(text_buffer *text, const letter_test *test) {
    if (test->kind == LETTER_TEXT) {
        bool has_apostrophe = test->size && memchr(test->text, '\'', test->size);
        print_quoted(text, test->text, test->size, has_apostrophe ? '"' : '\'');
    } else if (test->kind == LETTER_CLASS) {
        print_class(text, test);
    } else if (test->kind == LETTER_REGEX) {
        print_regex(text, test);
    } else {
        return false;
    }
    return true;
}

bool print_literal(text_buffer *text, const letter_test *test) {
    return !test->column && print_pattern(text, test);
}

const char *print_relation(formula_relation relation) {
    static const char *const SYMBOLS[] = {"<", "<=", "=", "!=", ">=", ">"};
    return SYMBOLS[relation];
}

/* With the fewest digits that read back exactly, whatever the locale's decimal mark. */
void print_number(text_buffer *text, const letter_test *test) {
    if (test->size) {
        text_add(text, test->text, test->size);
        return;
    }
    char digits[40];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, test->number);
        if (strtod(digits, NULL) == test->number)
            break;
    }
    char *comma = strchr(digits, ',');
    if (comma)
        *comma = '.';
    text_add_string(text, digits);
}

static void print_number_test(text_buffer *text, const letter_test *test) {
    static const char *const SYMBOLS[] = {
        [LETTER_LESS] = "<",    [LETTER_EQUAL] = "=",    [LETTER_AT_MOST] = "<=",
        [LETTER_GREATER] = ">", [LETTER_UNEQUAL] = "!=", [LETTER_AT_LEAST] = ">="};
    text_format(text, "%s ", SYMBOLS[test->comparison]);
    print_number(text, test);
}

void print_field(text_buffer *text, const char *field) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    for (size_t size;; field += size + 1) {
        size = strcspn(field, SEQUENCE_PATH_STEP);
        if (size && strspn(field, PLAIN) == size)
            text_add(text, field, size);
        else
            print_quoted(text, field, size, '"');
        if (!field[size])
            return;
        text_add_char(text, '.');
    }
}

void print_test(text_buffer *text, const letter_test *test, bool negated) {
    if (test->column) {
        text_add_char(text, '.');
        print_field(text, test->column);
    }
    bool direct = test->column && test->kind == LETTER_NUMBER && !negated;
    text_add_string(text, direct ? " " : negated ? " is not " : " is ");
    if (test->kind == LETTER_NUMBER)
        print_number_test(text, test);
    else if (test->kind == LETTER_RECORD_START)
        text_add_string(text, "@start");
    else if (!print_pattern(text, test))
        text_format(text, "@%s%" PRIu64, test->kind == LETTER_RANK_BELOW ? "below " : "",
                    test->rank);
}
