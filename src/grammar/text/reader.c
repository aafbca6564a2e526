/* Messages, names and rules: the reader's common ground. */
#include "grammar/text/reader.h"

#include "grammar/text/types.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    SHOWN_SIZE = 60
};

educe_status reader_fail(const grammar_reader *reader, const lexeme *place, const char *format,
                         ...) {
    char problem[sizeof reader->job->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    return job_fail_at(reader->job, EDUCE_BAD_INPUT, reader->file, place->line, place->column, "%s",
                       problem);
}

educe_status reader_locate(const grammar_reader *reader, const lexeme *place, educe_status status) {
    return status == EDUCE_BAD_INPUT ? reader_fail(reader, place, "%s", reader->job->error.message)
                                     : status;
}

educe_status reader_unexpected(const grammar_reader *reader, const char *wanted) {
    const lexeme *found = reader->at;
    if (found->kind == LEXEME_END)
        return reader_fail(reader, found, "expected %s, but the statement ends", wanted);
    const char *quote = found->kind == LEXEME_LITERAL ? "" : "\"";
    return reader_fail(reader, found, "expected %s, found %s%.*s%s", wanted, quote,
                       (int)MIN(found->size, SHOWN_SIZE), found->text, quote);
}

educe_status reader_expect(grammar_reader *reader, char kind, const char *wanted) {
    return reader_take(reader, kind) ? EDUCE_OK : reader_unexpected(reader, wanted);
}

educe_status reader_descend(grammar_reader *reader) {
    if (++reader->depth > READER_MAX_DEPTH)
        return reader_fail(reader, reader->at, "a rule may nest up to %d deep", READER_MAX_DEPTH);
    return EDUCE_OK;
}

uint32_t reader_find(const grammar_reader *reader, const lexeme *name) {
    return name->kind == LEXEME_NAME ? intern_find(&reader->names, name->text, name->size)
                                     : GRAMMAR_NONE;
}

const reader_variable *reader_find_variable(const grammar_reader *reader, const lexeme *name) {
    for (size_t i = reader->variables.count; i--;) {
        const lexeme *known = reader->variables.items[i].name;
        if (known->size == name->size && !memcmp(known->text, name->text, name->size))
            return &reader->variables.items[i];
    }
    return NULL;
}

static educe_status fail_undefined(const grammar_reader *reader, const lexeme *name) {
    AUTO_FREE const char **known = NULL;
    TRY(ALLOCATE(reader->job, known, reader->names.keys.count + 1));
    for (size_t i = 0; i < reader->names.keys.count; i++)
        known[i] = reader->names.keys.items[i].bytes;
    char word[SHOWN_SIZE + 1];
    snprintf(word, sizeof word, "%.*s", (int)name->size, name->text);
    int close = educe_suggest(word, known, reader->names.keys.count);
    if (close >= 0)
        return reader_fail(reader, name, "%s has no rule; did you mean %s?", word, known[close]);
    return reader_fail(reader, name, "%s has no rule; for that text, write \"%s\"", word, word);
}

educe_status reader_nonterminal(grammar_reader *reader, uint32_t *number) {
    const lexeme *name = reader->at;
    TRY(reader_expect(reader, LEXEME_NAME, "a name"));
    *number = reader_find(reader, name);
    return *number == GRAMMAR_NONE ? fail_undefined(reader, name) : EDUCE_OK;
}

educe_status reader_new_group(grammar_reader *reader, uint32_t *number) {
    return grammar_add_group(reader->job, reader->grammar, reader->lexical, number);
}

educe_status reader_add_rule(grammar_reader *reader, const lexeme *place, uint32_t head,
                             const grammar_items *items, bool with_children) {
    bool is_nothing =
        place->kind == LEXEME_CLASS && lexeme_is(place, "[]") && reader->at == place + 1;
    if (is_nothing)
        return EDUCE_OK;
    grammar_rule rule = {head, items->count, with_children ? reader->children.count : 0,
                         items->items, reader->children.items};
    TRY(reader_locate(reader, place, grammar_validate_rule(reader->job, reader->grammar, &rule)));
    if (reader->grammar->letters.unit == EDUCE_GRAMMAR_LAMBDA)
        TRY(reader_locate(reader, place, types_check_rule(reader->job, reader->grammar, &rule)));
    return grammar_add_rule(reader->job, reader->grammar, rule);
}
