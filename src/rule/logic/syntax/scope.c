/* The names that a rule declares, and the numbers that its variables get. */
#include "rule/logic/syntax/parser.h"

#include <stdio.h>

static const char *const RESERVED[] = {"let",   "rule",   "not",    "and",   "or",  "true",
                                       "false", "exists", "forall", "first", "last"};

void parser_release(parser *reader) {
    free(reader->variables.items);
    free(reader->scopes.items);
    free(reader->outer_calls.items);
    free(reader->definitions.items);
    interner_release(&reader->definition_names);
    literal_buffers_release(&reader->literal);
}

bool parser_is_reserved(scanned_word word) {
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++)
        if (word_is(word, RESERVED[i]))
            return true;
    return false;
}

const parser_variable *parser_find_variable(const parser *reader, scanned_word name) {
    for (size_t i = name.size ? reader->variables.count : 0; i-- > 0;) {
        const parser_variable *variable = &reader->variables.items[i];
        if (variable->name.size == name.size &&
            !memcmp(variable->name.bytes, name.bytes, name.size))
            return variable;
    }
    return NULL;
}

const parser_definition *parser_find_definition(const parser *reader, scanned_word name) {
    uint32_t number = intern_find(&reader->definition_names, name.bytes, name.size);
    return number < reader->definitions.count ? &reader->definitions.items[number] : NULL;
}

scanned_word parser_new_name(parser *reader, const char *wanted) {
    scanned_word name = scanner_peek_word(&reader->in);
    if (!name.size)
        scanner_fail_expected(&reader->in, wanted);
    if (parser_is_reserved(name))
        scanner_fail(&reader->in, "'%.*s' is a reserved word, and cannot be %s", (int)name.size,
                     name.bytes, wanted);
    scanner_take(&reader->in, name.size);
    return name;
}

void parser_open_scope(parser *reader) {
    if (parser_ok(reader))
        formula_note(reader->store, VEC_PUSH(reader->store->job, reader->scopes,
                                             (parser_scope){.height = reader->variables.count}));
}

void parser_declare(parser *reader, parser_variable variable) {
    if (parser_ok(reader) &&
        formula_note(reader->store, VEC_PUSH(reader->store->job, reader->variables, variable)))
        parser_number(reader, &reader->variables.items[reader->variables.count - 1]);
}

uint32_t parser_number(parser *reader, const parser_variable *variable) {
    if (variable->parameter || !parser_ok(reader))
        return variable->parameter;
    parser_scope *scope = &reader->scopes.items[reader->scopes.count - 1];
    uint32_t *used = scope->used[variable->is_set], *count = &scope->counts[variable->is_set];
    uint32_t index = (uint32_t)(variable - reader->variables.items);
    for (uint32_t number = 0; number < *count; number++)
        if (used[number] == index)
            return number;
    if (*count == FORMULA_MAX_LOCALS) {
        reader->store->place = reader->in.place;
        formula_fail(reader->store, EDUCE_LIMIT, "more than %d %s variables are in use at once",
                     FORMULA_MAX_LOCALS, variable->is_set ? "set" : "position");
        return 0;
    }
    used[*count] = index;
    return (*count)++;
}

const formula *parser_close_scope(parser *reader, const formula *inside) {
    if (!parser_ok(reader))
        return inside;
    const parser_scope *scope = &reader->scopes.items[--reader->scopes.count];
    const parser_variable *variables = reader->variables.items;
    formula_mapping mapping;
    formula_mapping_identity(&mapping);
    FOR_EACH_VARIABLE (number, inside->positions & bits_low(FORMULA_MAX_LOCALS)) {
        uint32_t index = scope->used[0][number];
        mapping.positions[number].base =
            index < scope->height ? parser_number(reader, &variables[index]) : FORMULA_SPARE;
    }
    FOR_EACH_VARIABLE (number, inside->sets)
        mapping.sets[number] = (uint8_t)parser_number(reader, &variables[scope->used[1][number]]);
    reader->variables.count = scope->height;
    return formula_substitute(reader->store, inside, &mapping);
}

void parser_fail_unknown(parser *reader) {
    static const char *const WORDS[] = {"exists", "forall", "first",   "last",     "never",
                                        "ever",   "count",  "exactly", "distance", "previous"};
    enum {
        MOST = 200
    };
    scanned_word word = scanner_peek_word(&reader->in);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)MIN(word.size, sizeof name), word.bytes);
    const char *known[MOST + COUNT_OF(WORDS)];
    size_t count = 0;
    for (; count < MIN(reader->definitions.count, MOST); count++)
        known[count] = reader->definition_names.keys.items[count].bytes;
    memcpy(known + count, WORDS, sizeof WORDS);
    int nearest = word.size > 2 ? educe_suggest(name, known, count + COUNT_OF(WORDS)) : -1;
    if (nearest >= 0)
        scanner_fail(&reader->in, "'%s' is not defined here; did you mean '%s'?", name,
                     known[nearest]);
    else
        scanner_fail(&reader->in,
                     "'%s' is not defined here: it is no argument, no quantified variable and no "
                     "earlier let",
                     name);
}
