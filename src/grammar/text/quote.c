#include "grammar/text/quote.h"

#include "grammar/text/printer.h"

#include <utf8proc.h>

static void add_letter(text_buffer *text, uint32_t letter, bool is_byte, const char *special) {
    if (printer_add_line_escape(text, letter))
        return;
    if (letter && letter < 0x80 && strchr(special, (int)letter))
        text_format(text, "\\%c", letter);
    else if (printer_is_visible(letter) && (letter < 0x80 || !is_byte))
        printer_add_utf8(text, letter);
    else
        text_format(text, letter < 0x80 || is_byte ? "\\x%02x" : "\\u{%x}", letter);
}

void quote_label(const char *bytes, size_t size, text_buffer *text) {
    text_add_char(text, '"');
    for (size_t at = 0; at < size;) {
        int32_t letter = 0;
        ssize_t width = utf8proc_iterate((const uint8_t *)bytes + at, size - at, &letter);
        add_letter(text, width < 0 ? (uint8_t)bytes[at] : (uint32_t)letter, width < 0, "\"\\");
        at += MAX(width, 1);
    }
    text_add_char(text, '"');
}

static void quote_token(const alphabet *letters, uint32_t token, bool is_first, bool is_last,
                        text_buffer *text) {
    if (token_is_mark(token)) {
        mark_describe(&letters->lenses, token, text);
        return;
    }
    if (unit_is_text(letters->unit)) {
        text_add_string(text, is_first ? "\"" : "");
        add_letter(text, token, letters->unit == EDUCE_GRAMMAR_BYTE, "\"\\");
        text_add_string(text, is_last ? "\"" : "");
        return;
    }
    alphabet_symbol symbol = alphabet_symbol_of(letters, token);
    quote_label(symbol.label, symbol.size, text);
    if (symbol.rank || !symbol.size)
        text_format(text, "/%u", symbol.rank);
    text_add_string(text, is_last ? "" : " ");
}

void quote_tokens(const alphabet *letters, const uint32_t *tokens, size_t count,
                  text_buffer *text) {
    for (size_t i = 0; i < count; i++) {
        bool follows_mark = i && token_is_mark(tokens[i - 1]);
        text_add_string(text, follows_mark || (i && token_is_mark(tokens[i])) ? " " : "");
        quote_token(letters, tokens[i], !i || follows_mark,
                    i + 1 == count || token_is_mark(tokens[i + 1]), text);
    }
}

void quote_items(const alphabet *letters, const grammar_item *items, size_t count,
                 text_buffer *text) {
    for (size_t i = 0; i < count; i++)
        quote_token(letters, items[i].value, i == 0, i + 1 == count, text);
}

static void add_class_character(text_buffer *text, uint32_t letter) {
    add_letter(text, letter, false, "]\\^-");
}

static void add_class_byte(text_buffer *text, uint32_t letter) {
    add_letter(text, letter, true, "]\\^-");
}

void quote_class(const educe_grammar *grammar, uint32_t class, text_buffer *text) {
    bool has_bytes = grammar->letters.unit == EDUCE_GRAMMAR_BYTE;
    text_add_char(text, '[');
    printer_ranges(grammar, class, true, has_bytes ? add_class_byte : add_class_character, text);
    text_add_char(text, ']');
}
