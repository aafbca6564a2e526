#include "grammar/form/alphabet.h"

#include "grammar/form/lambda.h"
#include "grammar/form/notation.h"

#include <utf8proc.h>

enum {
    MAX_INPUT_SIZE = 1 << 30
};

static const char *const unit_names[] = {"char", "byte", "word", "tree", "penn", "xml", "lambda"};

const char *unit_name(educe_grammar_unit unit) {
    return unit_names[unit];
}

educe_status educe_grammar_unit_named(educe_job *job, const char *name, educe_grammar_unit *out) {
    for (size_t i = 0; i < COUNT_OF(unit_names); i++) {
        if (!strcmp(name, unit_names[i])) {
            *out = (educe_grammar_unit)i;
            return EDUCE_OK;
        }
    }
    return job_fail(job, EDUCE_BAD_INPUT,
                    "unknown unit \"%s\": use char, byte, word, tree, penn, xml or lambda", name);
}

static educe_status make_key(educe_job *job, alphabet_symbol symbol, vec_u8 *key) {
    key->count = 0;
    TRY(VEC_APPEND(job, *key, &symbol.rank, sizeof symbol.rank));
    return VEC_APPEND(job, *key, symbol.label, symbol.size);
}

static educe_status add_with_key(educe_job *job, alphabet *letters, alphabet_symbol symbol,
                                 vec_u8 *key, uint32_t *token) {
    if (!notation_can_write(letters->unit, symbol))
        return job_fail(job, EDUCE_BAD_INPUT, "\"%.*s\" cannot be written with the unit %s",
                        (int)MIN(symbol.size, 80), symbol.size ? symbol.label : "",
                        unit_name(letters->unit));
    if (letters->symbols.keys.count == TOKEN_MARK)
        return job_fail(job, EDUCE_LIMIT, "too many different symbols");
    TRY(make_key(job, symbol, key));
    return intern(job, &letters->symbols, key->items, key->count, token);
}

educe_status alphabet_add(educe_job *job, alphabet *letters, alphabet_symbol symbol,
                          uint32_t *token) {
    AUTO_FREE vec_u8 key = {0};
    return add_with_key(job, letters, symbol, &key, token);
}

alphabet_symbol alphabet_symbol_of(const alphabet *letters, uint32_t token) {
    if (token >= letters->symbols.keys.count)
        return (alphabet_symbol){"?", 1, 0};
    interned key = letters->symbols.keys.items[token];
    const uint32_t *rank = key.bytes;
    return (alphabet_symbol){(const char *)(rank + 1), key.size - sizeof *rank, *rank};
}

uint32_t alphabet_rank(const alphabet *letters, uint32_t token) {
    if (letters->unit == EDUCE_GRAMMAR_LAMBDA)
        return token == TOKEN_APPLY ? 2 : token == TOKEN_LAMBDA;
    return unit_is_tree(letters->unit) ? alphabet_symbol_of(letters, token).rank : 0;
}

size_t alphabet_subtree_end(const alphabet *letters, const uint32_t *tokens, size_t count,
                            size_t from) {
    for (size_t missing = 1; from < count;) {
        missing += alphabet_rank(letters, tokens[from++]);
        if (!--missing)
            return from;
    }
    return SIZE_MAX;
}

static educe_status read_text(outline *input, bool as_bytes, vec_u32 *tokens, vec_u32 *offsets) {
    const uint8_t *bytes = (const uint8_t *)input->bytes;
    size_t size = input->size;
    TRY(VEC_RESERVE(input->job, *tokens, tokens->count + size + 1));
    uint32_t *next = tokens->items + tokens->count;
    for (size_t at = 0; at < size;) {
        int32_t letter = bytes[at];
        ssize_t width = 1;
        if (letter >= 0x80 && !as_bytes)
            width = utf8proc_iterate(bytes + at, size - at, &letter);
        if (width < 0) {
            input->at = at;
            return outline_fail(input, "invalid UTF-8");
        }
        if (offsets)
            TRY(VEC_PUSH(input->job, *offsets, (uint32_t)at));
        *next++ = letter;
        at += width;
    }
    tokens->count = next - tokens->items;
    return EDUCE_OK;
}

/* `growing` is `letters` if new symbols are to be numbered, and otherwise NULL. */
static educe_status number_outline(const outline *input, const alphabet *letters, alphabet *growing,
                                   vec_u32 *tokens) {
    AUTO_FREE vec_u8 key = {0};
    for (size_t i = 0; i < input->nodes.count; i++) {
        const outline_node *node = &input->nodes.items[i];
        const char *label = node->label_size ? input->labels.items + node->label : "";
        alphabet_symbol symbol = {label, node->label_size, node->rank};
        uint32_t token = node->token;
        if (!token && growing) {
            TRY(add_with_key(input->job, growing, symbol, &key, &token));
        } else if (!token) {
            TRY(make_key(input->job, symbol, &key));
            token = intern_find(&letters->symbols, key.items, key.count);
            token = token == INTERN_NONE ? TOKEN_UNKNOWN : token;
        }
        TRY(VEC_PUSH(input->job, *tokens, token));
    }
    return EDUCE_OK;
}

static educe_status read_input(outline *input, const alphabet *letters, alphabet *growing,
                               vec_u32 *tokens, vec_u32 *offsets) {
    if (input->size > MAX_INPUT_SIZE)
        return job_fail(input->job, EDUCE_LIMIT, "an input is larger than 1 GiB");
    if (unit_is_text(letters->unit))
        return read_text(input, letters->unit == EDUCE_GRAMMAR_BYTE, tokens, offsets);
    if (letters->unit == EDUCE_GRAMMAR_LAMBDA) {
        AUTO_FREE vec_u32 term = {0};
        TRY(notation_read_lambda(input));
        TRY(number_outline(input, letters, growing, &term));
        input->at = 0;
        TRY(lambda_normalise(input->job, term.items, term.count, tokens));
    } else {
        TRY(unit_is_tree(letters->unit) ? notation_read_tree(input) : notation_read_words(input));
        TRY(number_outline(input, letters, growing, tokens));
    }
    for (size_t i = 0; offsets && i < input->nodes.count; i++)
        TRY(VEC_PUSH(input->job, *offsets, input->nodes.items[i].offset));
    return EDUCE_OK;
}

educe_status alphabet_encode(educe_job *job, alphabet *letters, const char *bytes, size_t size,
                             vec_u32 *tokens) {
    AUTO(outline_release) outline input = {.job = job, .bytes = bytes, .size = size};
    return read_input(&input, letters, letters, tokens, NULL);
}

educe_status alphabet_look_up(educe_job *job, const alphabet *letters, const char *bytes,
                              size_t size, vec_u32 *tokens, vec_u32 *offsets) {
    AUTO(outline_release) outline input = {.job = job, .bytes = bytes, .size = size};
    educe_status status = read_input(&input, letters, NULL, tokens, offsets);
    if (status == EDUCE_BAD_INPUT && offsets)
        TRY(VEC_PUSH(job, *offsets, (uint32_t)input.at));
    return status;
}

static void write_text(const uint32_t *tokens, size_t count, bool as_bytes, text_buffer *text) {
    enum {
        BLOCK = 256,
        LONGEST_CHARACTER = 4
    };
    uint8_t block[BLOCK * LONGEST_CHARACTER];
    for (size_t from = 0; from < count; from += BLOCK) {
        size_t size = 0;
        for (size_t i = from, end = MIN(count, from + BLOCK); i < end; i++) {
            if (tokens[i] < (as_bytes ? 0x100 : 0x80))
                block[size++] = tokens[i];
            else if (tokens[i] >= TOKEN_MARK)
                block[size++] = UINT8_MAX;
            else
                size += utf8proc_encode_char((int32_t)tokens[i], block + size);
        }
        text_add(text, block, size);
    }
}

static void write_label(const void *letters, uint32_t token, text_buffer *text) {
    alphabet_symbol symbol = alphabet_symbol_of(letters, token);
    text_add(text, symbol.label, symbol.size);
}

void alphabet_describe(const alphabet *letters, const uint32_t *tokens, size_t count,
                       text_buffer *text) {
    if (unit_is_text(letters->unit)) {
        write_text(tokens, count, letters->unit == EDUCE_GRAMMAR_BYTE, text);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (i)
            text_add_char(text, ' ');
        if (tokens[i] == TOKEN_APPLY || tokens[i] == TOKEN_LAMBDA)
            text_add_string(text, tokens[i] == TOKEN_APPLY ? "@" : "λ");
        else if (token_is_bound(tokens[i]))
            text_format(text, "#%u", tokens[i] - TOKEN_BOUND);
        else
            write_label(letters, tokens[i], text);
        if (unit_is_tree(letters->unit) && alphabet_rank(letters, tokens[i]))
            text_format(text, "/%u", alphabet_rank(letters, tokens[i]));
    }
}

void alphabet_decode(const alphabet *letters, const uint32_t *tokens, size_t count,
                     text_buffer *text) {
    if (letters->unit == EDUCE_GRAMMAR_LAMBDA)
        notation_write_lambda(letters, tokens, count, write_label, letters, text);
    else if (unit_is_tree(letters->unit))
        notation_write_tree(letters, tokens, count, text);
    else
        alphabet_describe(letters, tokens, count, text);
}

educe_status alphabet_copy(educe_job *job, alphabet *to, const alphabet *from) {
    to->unit = from->unit;
    for (size_t i = 0; i < from->symbols.keys.count; i++) {
        interned key = from->symbols.keys.items[i];
        TRY(intern(job, &to->symbols, key.bytes, key.size, &(uint32_t){0}));
    }
    return marks_copy(job, &to->lenses, &from->lenses);
}

void alphabet_release(alphabet *letters) {
    marks_release(&letters->lenses);
    interner_release(&letters->symbols);
}
