/* Numbers, literals and classes, with their escapes. */
#include "grammar/text/reader.h"

#include <utf8proc.h>

/* Walks the inside of a literal or class, which the lexer found to be closed and UTF-8. */
typedef struct {
    const grammar_reader *reader;
    lexeme place; /* its text and column move along */
    const char *end;
} quoted;

typedef struct {
    uint32_t value;
    bool is_byte; /* written as \xHH */
} letter;

static quoted open_quoted(grammar_reader *reader) {
    lexeme place = *reader->at++;
    quoted inside = {reader, place, place.text + place.size - 1};
    inside.place.text++;
    inside.place.column++;
    return inside;
}

static bool has_more(const quoted *inside) {
    return inside->place.text < inside->end;
}

static uint32_t next_character(quoted *inside) {
    int32_t character = 0;
    const uint8_t *text = (const uint8_t *)inside->place.text;
    inside->place.text += utf8proc_iterate(text, inside->end - inside->place.text, &character);
    inside->place.column++;
    return character;
}

static bool take_character(quoted *inside, char wanted) {
    return has_more(inside) && *inside->place.text == wanted && next_character(inside);
}

/* Returns how many digits there were, up to `most`. */
static size_t take_hex(quoted *inside, size_t most, uint32_t *value) {
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    size_t count = 0;
    for (*value = 0; count < most && has_more(inside); count++) {
        const char *digit = memchr(digits, *inside->place.text, sizeof digits - 1);
        if (!digit)
            break;
        *value = *value * 16 + (digit - digits) % 16;
        next_character(inside);
    }
    return count;
}

static educe_status next_letter(quoted *inside, letter *next) {
    lexeme place = inside->place;
    *next = (letter){next_character(inside), false};
    if (next->value != '\\')
        return EDUCE_OK;
    uint32_t sign = next->value = next_character(inside);
    if (sign == 'n' || sign == 'r' || sign == 't') {
        next->value = sign == 'n' ? '\n' : sign == 'r' ? '\r' : '\t';
    } else if (sign == 'x') {
        next->is_byte = true;
        if (take_hex(inside, 2, &next->value) != 2)
            return reader_fail(inside->reader, &place, "\\x takes two hexadecimal digits");
    } else if (sign == 'u') {
        if (!take_character(inside, '{') || !take_hex(inside, 6, &next->value) ||
            !take_character(inside, '}') || !utf8proc_codepoint_valid((int32_t)next->value))
            return reader_fail(inside->reader, &place, "\\u takes a code point, as in \\u{20ac}");
    } else if (!sign || sign > 0x7f || !strchr("\\'\"[]^-/", (int)sign)) {
        return reader_fail(inside->reader, &place,
                           "unknown escape: there are \\\\ \\' \\\" \\] \\- \\^ \\n \\r \\t \\xHH "
                           "and \\u{H}");
    }
    return EDUCE_OK;
}

educe_status reader_number(grammar_reader *reader, uint32_t most, uint32_t *number) {
    const lexeme *digits = reader->at;
    TRY(reader_expect(reader, LEXEME_NUMBER, "a number"));
    uint64_t value = 0;
    for (size_t i = 0; i < digits->size; i++) {
        value = value * 10 + (digits->text[i] - '0');
        if (value > most)
            return reader_fail(reader, digits, "this number may be up to %u", most);
    }
    *number = value;
    return EDUCE_OK;
}

educe_status reader_label(grammar_reader *reader, text_buffer *label) {
    if (reader->at->kind == LEXEME_NAME || reader->at->kind == LEXEME_NUMBER) {
        text_add(label, reader->at->text, reader->at->size);
        reader->at++;
        return text_finish(reader->job, label);
    }
    if (reader->at->kind != LEXEME_LITERAL)
        return reader_unexpected(reader, "a name or a literal");
    bool has_bytes = reader->grammar->letters.unit != EDUCE_GRAMMAR_CHAR;
    for (quoted inside = open_quoted(reader); has_more(&inside);) {
        letter next;
        TRY(next_letter(&inside, &next));
        uint8_t bytes[4] = {next.value};
        text_add(label, bytes,
                 next.is_byte && has_bytes ? 1 : utf8proc_encode_char((int32_t)next.value, bytes));
    }
    return text_finish(reader->job, label);
}

static educe_status encode_symbol(grammar_reader *reader, const lexeme *place,
                                  const text_buffer *label, vec_u32 *tokens) {
    alphabet_symbol symbol = {label->bytes, label->size, 0};
    if (reader_take(reader, '/'))
        TRY(reader_number(reader, INT32_MAX, &symbol.rank));
    else if (!symbol.size)
        return EDUCE_OK;
    uint32_t token = 0;
    TRY(reader_locate(reader, place,
                      alphabet_add(reader->job, &reader->grammar->letters, symbol, &token)));
    return VEC_PUSH(reader->job, *tokens, token);
}

/* The i of "select"i. In format 1 that could be a name, which then keeps its meaning. */
static bool take_caseless_sign(grammar_reader *reader, const lexeme *literal) {
    const lexeme *sign = reader->at;
    bool found = unit_is_text(reader->grammar->letters.unit) && lexeme_is(sign, "i") &&
                 sign->text == literal->text + literal->size &&
                 reader_find(reader, sign) == GRAMMAR_NONE && !reader_find_variable(reader, sign);
    reader->at += found;
    return found;
}

educe_status reader_literal(grammar_reader *reader, grammar_items *items) {
    const lexeme *place = reader->at;
    alphabet *letters = &reader->grammar->letters;
    AUTO_FREE text_buffer label = {0};
    AUTO_FREE vec_u32 tokens = {0};
    TRY(reader_label(reader, &label));
    if (unit_is_tree(letters->unit))
        TRY(encode_symbol(reader, place, &label, &tokens));
    else
        TRY(alphabet_encode(reader->job, letters, label.bytes, label.size, &tokens));
    bool is_caseless = take_caseless_sign(reader, place);
    for (size_t i = 0; i < tokens.count; i++) {
        grammar_item item = item_token(tokens.items[i]);
        if (is_caseless)
            TRY(grammar_add_either_case(reader->job, reader->grammar, item.value, &item));
        item.glued = i > 0;
        TRY(VEC_PUSH(reader->job, *items, item));
    }
    return EDUCE_OK;
}

static educe_status next_member(quoted *inside, uint32_t *member) {
    lexeme place = inside->place;
    letter next;
    TRY(next_letter(inside, &next));
    *member = next.value;
    if (inside->reader->grammar->letters.unit == EDUCE_GRAMMAR_BYTE && *member > 0x7f &&
        !next.is_byte)
        return reader_fail(inside->reader, &place, "in a class of bytes, write this as \\xHH");
    return EDUCE_OK;
}

educe_status reader_class(grammar_reader *reader, uint32_t *number) {
    if (reader->at->kind != LEXEME_CLASS)
        return reader_unexpected(reader, "a class such as [a-z]");
    if (!unit_is_text(reader->grammar->letters.unit))
        return reader_fail(reader, reader->at, "classes are for the units char and byte");
    AUTO_FREE VEC(grammar_range) ranges = {0};
    quoted inside = open_quoted(reader);
    bool negated = take_character(&inside, '^');
    while (has_more(&inside)) {
        lexeme place = inside.place;
        grammar_range range;
        TRY(next_member(&inside, &range.first));
        range.last = range.first;
        if (inside.end - inside.place.text > 1 && take_character(&inside, '-'))
            TRY(next_member(&inside, &range.last));
        if (range.last < range.first)
            return reader_fail(reader, &place, "this range runs backwards");
        TRY(VEC_PUSH(reader->job, ranges, range));
    }
    return grammar_add_class(reader->job, reader->grammar, ranges.items, ranges.count, negated,
                             number);
}

educe_status reader_nothing(grammar_reader *reader, grammar_items *items, bool *found) {
    *found = lexeme_is(reader->at, "[]");
    if (!*found)
        return EDUCE_OK;
    reader->at++;
    uint32_t ruleless = 0;
    TRY(reader_new_group(reader, &ruleless));
    return VEC_PUSH(reader->job, *items, item_call(ruleless, REPEAT_ONCE));
}
