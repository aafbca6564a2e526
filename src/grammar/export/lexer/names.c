/* Names for lexemes: the token's own, the keyword in capitals, or the signs spelled out. */
#include "grammar/export/lexer/lexemes.h"

enum {
    LONGEST_NAME = 32
};

static const char *const sign_names[] = {
    ['\t'] = "TAB",     ['\n'] = "LF",       ['\r'] = "CR",      [' '] = "BLANK",
    ['!'] = "BANG",     ['"'] = "QUOTE",     ['#'] = "HASH",     ['$'] = "DOLLAR",
    ['%'] = "PERCENT",  ['&'] = "AMPERSAND", ['\''] = "TICK",    ['('] = "LPAREN",
    [')'] = "RPAREN",   ['*'] = "STAR",      ['+'] = "PLUS",     [','] = "COMMA",
    ['-'] = "MINUS",    ['.'] = "DOT",       ['/'] = "SLASH",    [':'] = "COLON",
    [';'] = "SEMI",     ['<'] = "LESS",      ['='] = "EQUAL",    ['>'] = "GREATER",
    ['?'] = "QUESTION", ['@'] = "AT",        ['['] = "LBRACKET", ['\\'] = "BACKSLASH",
    [']'] = "RBRACKET", ['^'] = "CARET",     ['`'] = "BACKTICK", ['{'] = "LBRACE",
    ['|'] = "BAR",      ['}'] = "RBRACE",    ['~'] = "TILDE"};

static bool is_capital(uint32_t letter) {
    return letter - 'A' < 26;
}

static void add_letter(text_buffer *name, uint32_t letter) {
    letter -= letter - 'a' < 26 ? 'a' - 'A' : 0;
    const char *sign = letter < COUNT_OF(sign_names) ? sign_names[letter] : NULL;
    if (sign)
        text_format(name, "%s%s", name->size ? "_" : "", sign);
    else if (is_capital(letter) || letter - '0' < 10 || letter == '_')
        text_format(name, "%s%c", name->size || is_capital(letter) ? "" : "T", letter);
    else
        text_format(name, "U%X", letter);
}

/* The letters of a literal, whatever their case. It adds nothing for any other chain. */
static educe_status spell_chain(educe_job *job, const lexed_grammar *words, const fsm *own,
                                text_buffer *name) {
    for (size_t state = 0; state + 1 < own->states.count && name->size < LONGEST_NAME; state++) {
        const fsm_edge *edges = fsm_edges(own, state);
        size_t count = own->states.items[state].count;
        grammar_item item = item_mark(ITEM_CALL);
        if (count <= 2)
            TRY(token_form_letters(job, &words->form,
                                   (uint32_t[]){edges[0].symbol, edges[count - 1].symbol}, 2,
                                   &item));
        uint32_t caseless = grammar_caseless_letter(words->form.source, item);
        if (item.kind != ITEM_TOKEN && !caseless) {
            name->size = 0;
            break;
        }
        add_letter(name, caseless ? caseless : item.value);
    }
    return EDUCE_OK;
}

educe_status lexed_name(educe_job *job, lexed_grammar *words, lexeme *named, const fsm *own,
                        const char *given) {
    AUTO_FREE text_buffer name = {0};
    if (named->is_keyword && !(given && named->is_skip))
        TRY(spell_chain(job, words, own, &name));
    if (!name.size)
        for (given = given ? given : named->is_keyword ? "CHARS" : "TEXT"; *given; given++)
            add_letter(&name, *given);
    TRY(text_finish(job, &name));
    for (size_t size = name.size, suffix = 2; !named->name; suffix++) {
        uint32_t number = 0, known = words->names.keys.count;
        TRY(text_finish(job, &name));
        TRY(intern(job, &words->names, name.bytes, name.size, &number));
        if (number == known)
            named->name = words->names.keys.items[number].bytes;
        name.size = size;
        text_format(&name, "_%zu", suffix);
    }
    return EDUCE_OK;
}
