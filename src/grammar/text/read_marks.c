/* The notation of lenses: %indent, <label> and </label>, and fields such as u32be(length data). */
#include "grammar/text/reader.h"

enum {
    MAX_UNIT = 1 << 20,
    MAX_OFFSET = 1 << 30
};

static educe_status require_text(const grammar_reader *reader, const lexeme *place) {
    if (unit_is_text(reader->grammar->letters.unit))
        return EDUCE_OK;
    return reader_fail(reader, place,
                       "indentation, spans and fields are for the units char and byte");
}

static size_t find_word(const lexeme *word, const char *const *words, size_t count) {
    size_t found = 0;
    while (found < count && !lexeme_is(word, words[found]))
        found++;
    return found;
}

educe_status reader_indentation(grammar_reader *reader) {
    indentation *indent = &reader->grammar->letters.lenses.indent;
    AUTO_FREE text_buffer sign = {0};
    TRY(require_text(reader, reader->at - 1));
    indent->is_on = true;
    for (size_t i = 0; i < COUNT_OF(indent_mark_names); i++)
        if (intern_find(&reader->names, indent_mark_names[i], strlen(indent_mark_names[i])) !=
            INTERN_NONE)
            return reader_fail(reader, reader->at - 1, "%%indent defines %s, so no rule may",
                               indent_mark_names[i]);
    while (reader->at->kind != LEXEME_END) {
        if (lexeme_is(reader->at, "spaced")) {
            indent->spaced = true;
            reader->at++;
            continue;
        }
        sign_role role = find_word(reader->at, sign_role_names, SIGN_ROLES);
        if (role == SIGN_ROLES)
            return reader_unexpected(reader,
                                     "comment, quote, long, join, continue, hang or spaced");
        if ((++reader->at)->kind != LEXEME_LITERAL)
            return reader_unexpected(reader, "a literal");
        while (reader->at->kind == LEXEME_LITERAL) {
            sign.size = 0;
            TRY(reader_label(reader, &sign));
            TRY(reader_locate(reader, reader->at - 1,
                              indentation_add(reader->job, indent, role, sign.bytes, sign.size)));
        }
    }
    return EDUCE_OK;
}

static educe_status read_label(grammar_reader *reader, const char *name, size_t size,
                               span_mark *mark) {
    const lexeme *place = reader->at++;
    return reader_locate(
        reader, place,
        marks_add_label(reader->job, &reader->grammar->letters.lenses, name, size, &mark->label));
}

static educe_status read_span_name(grammar_reader *reader, span_mark *mark) {
    if (reader->at->kind != LEXEME_NAME)
        return reader_unexpected(reader, "the label of a span");
    return read_label(reader, reader->at->text, reader->at->size, mark);
}

static educe_status read_unit(grammar_reader *reader, span_mark *mark) {
    TRY(reader_number(reader, MAX_UNIT, &mark->unit));
    return mark->unit ? EDUCE_OK : reader_fail(reader, reader->at - 1, "this must be at least 1");
}

/* "/ 4 + 2 max 255", of which each part may be missing. */
static educe_status read_arithmetic(grammar_reader *reader, span_mark *mark) {
    mark->unit = 1;
    if (reader_take(reader, '/'))
        TRY(read_unit(reader, mark));
    bool subtracts = reader_take(reader, '-');
    uint32_t offset = 0;
    if (subtracts || reader_take(reader, '+'))
        TRY(reader_number(reader, MAX_OFFSET, &offset));
    mark->offset = subtracts ? -(int32_t)offset : (int32_t)offset;
    if (!lexeme_is(reader->at, "max"))
        return EDUCE_OK;
    reader->at++;
    TRY(reader_number(reader, UINT32_MAX, &mark->most));
    return mark->most ? EDUCE_OK : reader_fail(reader, reader->at - 1, "this must be at least 1");
}

static educe_status read_number_field(grammar_reader *reader, const lexeme *name, span_mark *mark) {
    if (mark->written.style < NUMERAL_DECIMAL &&
        reader->grammar->letters.unit != EDUCE_GRAMMAR_BYTE)
        return reader_fail(reader, name, "a binary number needs %%unit byte");
    size_t checksum = find_word(reader->at, checksum_names, CHECKSUM_KINDS);
    mark->kind = lexeme_is(reader->at, "length")  ? MARK_LENGTH
                 : lexeme_is(reader->at, "count") ? MARK_COUNT
                                                  : MARK_CHECKSUM;
    if (mark->kind == MARK_CHECKSUM && checksum == CHECKSUM_KINDS)
        return reader_unexpected(reader, "length, count, crc32, adler32, sum, negsum or xor");
    reader->at++;
    TRY(read_span_name(reader, mark));
    if (mark->kind != MARK_CHECKSUM)
        return read_arithmetic(reader, mark);
    mark->checksum = checksum;
    if (!mark->written.width)
        return reader_fail(reader, name, "a checksum needs a fixed width, as in u32be or hex8");
    return EDUCE_OK;
}

static educe_status read_padding(grammar_reader *reader, span_mark *mark) {
    TRY(read_unit(reader, mark));
    mark->filler = ANY_FILLER;
    if (reader->at->kind != LEXEME_LITERAL)
        return EDUCE_OK;
    AUTO_FREE text_buffer filler = {0};
    TRY(reader_label(reader, &filler));
    if (filler.size != 1)
        return reader_fail(reader, reader->at - 1, "padding is made of one byte");
    mark->filler = (uint8_t)filler.bytes[0];
    return EDUCE_OK;
}

/* Sets the kind, or the numeral, by the name before a field's brackets. */
static bool name_field(const char *name, size_t size, span_mark *mark) {
    static const char *const names[] = {"same", "pad", "drop"};
    size_t found = find_word(&(lexeme){.text = name, .size = size}, names, COUNT_OF(names));
    mark->kind = found < COUNT_OF(names) ? MARK_SAME + found : MARK_LENGTH;
    return found < COUNT_OF(names) || numeral_named(name, size, &mark->written);
}

bool reader_is_mark_name(const char *name) {
    lexeme word = {.text = name, .size = strlen(name)};
    return name_field(name, word.size, &(span_mark){0}) ||
           find_word(&word, indent_mark_names, COUNT_OF(indent_mark_names)) <
               COUNT_OF(indent_mark_names);
}

static educe_status read_field(grammar_reader *reader, span_mark *mark) {
    const lexeme *name = reader->at;
    reader->at += 2;
    TRY(mark->kind == MARK_LENGTH ? read_number_field(reader, name, mark)
                                  : read_span_name(reader, mark));
    if (mark->kind == MARK_PAD)
        TRY(read_padding(reader, mark));
    return reader_expect(reader, ')', "\")\"");
}

educe_status reader_mark(grammar_reader *reader, grammar_items *items, bool *found) {
    mark_table *table = &reader->grammar->letters.lenses;
    const lexeme *word = reader->at;
    size_t line_mark = find_word(word, indent_mark_names, COUNT_OF(indent_mark_names));
    span_mark mark = {0};
    *found = true;
    if (table->indent.is_on && line_mark < COUNT_OF(indent_mark_names)) {
        reader->at++;
        return VEC_PUSH(reader->job, *items, item_token(TOKEN_NEWLINE + line_mark));
    }
    *found = word->kind == LEXEME_TAG ||
             (lexeme_is_applied(word) && reader_find(reader, word) == GRAMMAR_NONE &&
              !reader_find_variable(reader, word) && name_field(word->text, word->size, &mark));
    if (!*found)
        return EDUCE_OK;
    TRY(require_text(reader, word));
    if (word->kind == LEXEME_TAG) {
        bool closes = word->text[1] == '/';
        mark.kind = closes ? MARK_CLOSE : MARK_OPEN;
        TRY(read_label(reader, word->text + 1 + closes, word->size - 2 - closes, &mark));
    } else {
        TRY(read_field(reader, &mark));
    }
    uint32_t token = 0;
    TRY(reader_locate(reader, word, marks_add(reader->job, table, mark, &token)));
    return VEC_PUSH(reader->job, *items, item_token(token));
}
