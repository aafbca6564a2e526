/* Tokens and literals of the rule language, with their lines and columns. */
#include "rule/logic/syntax/scanner.h"

#include "rule/logic/syntax/durations.h"
#include "rule/sequence/letters/characters.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    NO_BREAK_SPACE = 0xa0,
    BYTE_ORDER_MARK = 0xfeff
};

void literal_buffers_release(literal_buffers *buffers) {
    free(buffers->text.bytes);
    free(buffers->column.bytes);
    free(buffers->ranges.items);
}

static uint32_t decode(const char *at, const char *end, size_t *size) {
    uint32_t code;
    *size = seq_decode(at, (size_t)(end - at), &code);
    return code;
}

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static bool is_letter(uint32_t code) {
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)code);
    return code == '_' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_MC);
}

static void advance(scanner *in, size_t bytes) {
    for (const char *stop = in->at + bytes; in->at < stop;) {
        size_t size;
        uint32_t code = decode(in->at, stop, &size);
        in->at += size;
        in->place.start += size;
        if (code == '\n' || (code == '\r' && (in->at == in->end || *in->at != '\n'))) {
            in->place.line++;
            in->place.column = 1;
        } else if (code != BYTE_ORDER_MARK) {
            in->place.column++;
        }
    }
}

static void skip_blanks(scanner *in) {
    while (in->at < in->end) {
        size_t size;
        uint32_t code = decode(in->at, in->end, &size);
        if (code == '#')
            while (in->at + size < in->end && !is_line_end(in->at[size]))
                size++;
        else if (code != ' ' && (code < '\t' || code > '\r') && code != NO_BREAK_SPACE &&
                 code != BYTE_ORDER_MARK)
            return;
        advance(in, size);
    }
}

scanner scanner_begin(formula_store *store, const char *text, size_t size, text_buffer *tokens) {
    scanner in = {store, text, text + size, text, {.line = 1, .column = 1}, tokens};
    if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        scanner_fail(&in, "this text is UTF-16; save it as UTF-8");
    skip_blanks(&in);
    return in;
}

scanner scanner_ahead(const scanner *in) {
    scanner copy = *in;
    copy.tokens = NULL;
    return copy;
}

void scanner_take(scanner *in, size_t size) {
    if (in->store->status != EDUCE_OK)
        return;
    if (in->tokens) {
        if (in->tokens->size)
            text_add_char(in->tokens, ' ');
        text_add(in->tokens, in->at, size);
        in->store->read_bytes = in->place.start + (uint32_t)size;
    }
    advance(in, size);
    in->token_end = in->at;
    skip_blanks(in);
}

static size_t bytes_left(const scanner *in) {
    return in->store->status == EDUCE_OK ? (size_t)(in->end - in->at) : 0;
}

static char peek_at(const scanner *in, size_t offset) {
    return offset < bytes_left(in) ? in->at[offset] : '\0';
}

char scanner_peek(const scanner *in) {
    return peek_at(in, 0);
}

/* The end of the letters, digits and `others` that start at this offset. */
static size_t name_end(const scanner *in, size_t at, const char *others) {
    size_t step;
    for (char c; (c = peek_at(in, at)); at += step)
        if (!is_letter(decode(in->at + at, in->end, &step)) && !seq_is_digit(c) &&
            !strchr(others, c))
            break;
    return at;
}

static size_t name_size(const scanner *in, const char *others) {
    return name_end(in, 0, others);
}

scanned_word scanner_peek_word(const scanner *in) {
    return (scanned_word){in->at, seq_is_digit(scanner_peek(in)) ? 0 : name_size(in, "")};
}

bool word_is(scanned_word word, const char *text) {
    return word.size == strlen(text) && memcmp(word.bytes, text, word.size) == 0;
}

bool word_is_capitalised(scanned_word word) {
    size_t size;
    uint32_t code = word.size ? decode(word.bytes, word.bytes + word.size, &size) : 0;
    return utf8proc_category((utf8proc_int32_t)code) == UTF8PROC_CATEGORY_LU;
}

static bool comes_next(const scanner *in, const char *bytes) {
    size_t size = strlen(bytes);
    return size <= bytes_left(in) && memcmp(in->at, bytes, size) == 0;
}

bool scanner_sees(const scanner *in, const char *token) {
    if (!comes_next(in, token))
        return false;
    if (is_letter((uint8_t)token[0]))
        return name_size(in, "") == strlen(token);
    return strcmp(token, "-") == 0 ? !comes_next(in, "->")
                                   : strcmp(token, "<") != 0 || !comes_next(in, "<->");
}

bool scanner_accept(scanner *in, const char *token) {
    bool seen = scanner_sees(in, token);
    if (seen)
        scanner_take(in, strlen(token));
    return seen;
}

void scanner_expect(scanner *in, const char *token) {
    if (!scanner_accept(in, token)) {
        char wanted[32];
        snprintf(wanted, sizeof wanted, "'%s'", token);
        scanner_fail_expected(in, wanted);
    }
}

void scanner_fail(scanner *in, const char *format, ...) {
    char message[512];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    in->store->place = in->place;
    formula_fail(in->store, EDUCE_BAD_INPUT, "%s", message);
}

/* Help for those who bring the habits of another language, or of a word processor. */
static const char *hint_for(const scanner *in) {
    static const char *const HINTS[][2] = {
        {"&", "; write 'and'"},         {"|", "; write 'or'"},
        {"!", "; write 'not'"},         {"“", "; use straight quotes"},
        {"”", "; use straight quotes"}, {"‘", "; use straight quotes"},
        {"’", "; use straight quotes"}};
    for (size_t i = 0; i < COUNT_OF(HINTS); i++)
        if (comes_next(in, HINTS[i][0]) && !comes_next(in, "!="))
            return HINTS[i][1];
    return "";
}

void scanner_fail_expected(scanner *in, const char *wanted) {
    if (!bytes_left(in)) {
        scanner_fail(in, "expected %s, but the text ends", wanted);
        return;
    }
    size_t size;
    uint32_t code = decode(in->at, in->end, &size);
    if (code < ' ' || (code >= 0x7f && (code < NO_BREAK_SPACE || size == 1)))
        scanner_fail(in, "expected %s, but found the byte 0x%02x", wanted, (uint8_t)*in->at);
    else
        scanner_fail(in, "expected %s, but found '%.*s'%s", wanted,
                     (int)MAX(size, MIN(name_size(in, ""), 60)), in->at, hint_for(in));
}

bool scanner_relation(scanner *in, formula_relation *relation) {
    static const struct {
        const char *symbol;
        formula_relation relation;
    } SYMBOLS[] = {{"<=", RELATION_AT_MOST}, {">=", RELATION_AT_LEAST}, {"!=", RELATION_UNEQUAL},
                   {"==", RELATION_EQUAL},   {"=", RELATION_EQUAL},     {"<", RELATION_LESS},
                   {">", RELATION_GREATER}};
    for (size_t i = 0; i < COUNT_OF(SYMBOLS); i++)
        if (scanner_accept(in, SYMBOLS[i].symbol)) {
            *relation = SYMBOLS[i].relation;
            return true;
        }
    return false;
}

uint64_t scanner_integer(scanner *in, uint64_t least, uint64_t most) {
    uint64_t value = 0;
    size_t size = 0;
    bool overflow = false;
    for (; seq_is_digit(peek_at(in, size)); size++)
        overflow |= __builtin_mul_overflow(value, 10, &value) ||
                    __builtin_add_overflow(value, in->at[size] - '0', &value);
    if (!size)
        scanner_fail_expected(in, "a whole number");
    else if (overflow || value < least || value > most)
        scanner_fail(in, "this number must be from %" PRIu64 " to %" PRIu64, least, most);
    scanner_take(in, size);
    return in->store->status == EDUCE_OK ? value : least;
}

static size_t skip_signed_digits(const scanner *in, size_t at) {
    at += peek_at(in, at) == '-' || peek_at(in, at) == '+';
    while (seq_is_digit(peek_at(in, at)) || peek_at(in, at) == '.')
        at++;
    return at;
}

void scanner_number(scanner *in, letter_test *test) {
    size_t size = skip_signed_digits(in, 0);
    if (size && (peek_at(in, size) | ' ') == 'e')
        size = skip_signed_digits(in, size + 1);
    double number = 0;
    if (!size || !letter_parse_number(in->at, size, false, &number) || !__builtin_isfinite(number))
        scanner_fail_expected(in, "a number (text is compared with 'is')");
    test->number = number;
    if (__builtin_fabs(number) >= 0x1p53) {
        test->text = in->at;
        test->size = size;
    }
    scanner_take(in, size);
}

bool scanner_duration(scanner *in, int64_t *duration) {
    size_t size = seq_is_digit(scanner_peek(in)) ? name_size(in, ".") : 0;
    duration_reading reading = duration_parse(in->at, size, duration);
    if (reading == DURATION_TOO_LONG)
        scanner_fail(in, "a duration is at most %d days", DURATION_MOST_DAYS);
    if (reading != DURATION_NONE) {
        scanner_take(in, size);
        return true;
    }
    scanner ahead = scanner_ahead(in);
    scanner_take(&ahead, skip_signed_digits(in, 0));
    scanned_word unit = scanner_peek_word(&ahead);
    if (size && duration_is_unit_word(unit.bytes, unit.size))
        scanner_fail(in, "a duration is written as in 500ms, 60s, 5m, 2h or 7d");
    return false;
}

/* Fails at a place inside the token that comes next. */
static void fail_inside(scanner *in, size_t offset, const char *message) {
    scanner there = scanner_ahead(in);
    advance(&there, MIN(offset, bytes_left(in)));
    scanner_fail(&there, "%s", message);
}

static size_t read_hex(const scanner *in, size_t at, size_t most, uint32_t *value) {
    size_t count = 0;
    for (*value = 0; count < most; count++) {
        char c = peek_at(in, at + count), lower = (char)(c | ' ');
        if (!seq_is_digit(c) && (lower < 'a' || lower > 'f'))
            break;
        *value = *value * 16 + (uint32_t)(seq_is_digit(c) ? c - '0' : lower - 'a' + 10);
    }
    return count;
}

/* Reads the escape whose backslash is at `*at`. `literal` lists those that stand for themselves. */
static uint32_t read_escape(scanner *in, size_t *at, const char *literal) {
    size_t start = *at;
    char kind = peek_at(in, start + 1);
    uint32_t code = (uint8_t)kind;
    *at += 2;
    if (kind == 'n' || kind == 'r' || kind == 't')
        return kind == 'n' ? '\n' : kind == 'r' ? '\r' : '\t';
    if (kind == 'x') {
        if (read_hex(in, *at, 2, &code) != 2)
            fail_inside(in, start, "\\x needs two hexadecimal digits");
        *at += 2;
    } else if (kind == 'u') {
        size_t digits = read_hex(in, *at + 1, 8, &code);
        if (peek_at(in, *at) != '{' || !digits || peek_at(in, *at + 1 + digits) != '}' ||
            code > 0x10ffff || !utf8proc_codepoint_valid((utf8proc_int32_t)code))
            fail_inside(in, start, "\\u needs a code point in braces, as in \\u{e9}");
        *at += digits + 2;
    } else if (!kind || !strchr(literal, kind)) {
        fail_inside(in, start, "unknown escape; a backslash is written \\\\");
    }
    return code;
}

/* Whether the literal goes on at `at`. It must be closed on its line. */
static bool literal_continues(scanner *in, size_t at, char closer) {
    if (at >= bytes_left(in) || is_line_end(in->at[at]))
        scanner_fail(in, "the closing %c is missing on this line", closer);
    else if (!in->at[at])
        fail_inside(in, at, "a zero byte is written \\x00");
    return in->store->status == EDUCE_OK && in->at[at] != closer;
}

static void finish_text(scanner *in, text_buffer *text, size_t token_size) {
    if (in->store->status == EDUCE_OK)
        formula_note(in->store, text_finish(in->store->job, text));
    scanner_take(in, token_size);
}

static void clear(text_buffer *text) {
    text->size = 0;
    if (text->bytes)
        text->bytes[0] = '\0';
}

static bool is_quote(char c) {
    return c == '\'' || c == '"';
}

/* Appends the string whose opening quote is at `at`, and returns its end. */
static size_t read_string(scanner *in, size_t at, text_buffer *text) {
    for (char quote = peek_at(in, at++); literal_continues(in, at, quote);) {
        bool unicode = peek_at(in, at + 1) == 'u';
        if (in->at[at] != '\\') {
            text_add_char(text, in->at[at++]);
            continue;
        }
        uint32_t code = read_escape(in, &at, "\\'\"");
        uint8_t bytes[4] = {(uint8_t)code};
        text_add(text, bytes,
                 unicode ? (size_t)utf8proc_encode_char((utf8proc_int32_t)code, bytes) : 1);
    }
    return at + 1;
}

void scanner_string(scanner *in, text_buffer *text) {
    if (!is_quote(scanner_peek(in)))
        scanner_fail_expected(in, "a text in quotes");
    clear(text);
    finish_text(in, text, read_string(in, 0, text));
}

void scanner_column(scanner *in, text_buffer *text) {
    static const char PUNCTUATION[] = ":-@$"; /* as in org:group, user-agent and @timestamp */
    if (!is_quote(scanner_peek(in)) && !name_size(in, PUNCTUATION) && scanner_peek(in) != '.')
        scanner_fail_expected(in, "the name of a column");
    clear(text);
    size_t at = 0;
    for (;; at++) {
        size_t end = is_quote(peek_at(in, at)) ? at : name_end(in, at, PUNCTUATION);
        text_add(text, in->at + at, end - at);
        at = is_quote(peek_at(in, at)) ? read_string(in, at, text) : end;
        if (peek_at(in, at) != '.')
            break;
        text_add_string(text, SEQUENCE_PATH_STEP);
    }
    if (text->size && memchr(text->bytes, 0, text->size))
        scanner_fail(in, "a column's name cannot hold a zero byte");
    finish_text(in, text, at);
}

static uint32_t read_class_member(scanner *in, size_t *at) {
    if (in->at[*at] == '\\')
        return read_escape(in, at, "\\'\"]-^[");
    size_t size;
    uint32_t code = decode(in->at + *at, in->end, &size);
    *at += size;
    return code;
}

static void read_class(scanner *in, literal_buffers *buffers, letter_test *test) {
    bool negated = peek_at(in, 1) == '^';
    size_t at = 1 + negated;
    buffers->ranges.count = 0;
    while (literal_continues(in, at, ']')) {
        size_t start = at;
        letter_range range;
        range.first = range.last = read_class_member(in, &at);
        if (peek_at(in, at) == '-' && literal_continues(in, at + 1, ']')) {
            at++;
            range.last = read_class_member(in, &at);
        }
        if (range.last < range.first)
            fail_inside(in, start, "this range runs backward");
        if (in->store->status == EDUCE_OK)
            formula_note(in->store, VEC_PUSH(in->store->job, buffers->ranges, range));
    }
    scanner_take(in, at + 1);
    *test = (letter_test){.kind = LETTER_CLASS, .negated = negated};
    test->ranges = buffers->ranges.items;
    test->range_count = buffers->ranges.count;
}

static void read_regex(scanner *in, text_buffer *text, letter_test *test) {
    scanner start = scanner_ahead(in);
    size_t at = 1;
    for (clear(text); literal_continues(in, at, '/'); at++) {
        char next = peek_at(in, at + 1);
        if (in->at[at] == '\\' && next == '\\')
            text_add_char(text, in->at[at++]);
        else if (in->at[at] == '\\' && next == '/')
            at++;
        text_add_char(text, in->at[at]);
    }
    finish_text(in, text, at + 1);
    *test = (letter_test){.kind = LETTER_REGEX, .text = text->bytes, .size = text->size};
    if (in->store->status != EDUCE_OK)
        return;
    size_t offset = 0;
    educe_status status = letter_test_check(in->store->job, test, &offset);
    if (status == EDUCE_BAD_INPUT)
        fail_inside(&start, MIN(offset + 1, at), in->store->job->error.message);
    formula_note(in->store, status);
}

bool scanner_literal(scanner *in, literal_buffers *buffers, letter_test *test) {
    char opener = scanner_peek(in);
    if (opener == '[') {
        read_class(in, buffers, test);
    } else if (opener == '/') {
        read_regex(in, &buffers->text, test);
    } else if (opener == '\'' || opener == '"') {
        scanner_string(in, &buffers->text);
        *test = (letter_test){
            .kind = LETTER_TEXT, .text = buffers->text.bytes, .size = buffers->text.size};
    } else {
        return false;
    }
    return true;
}
