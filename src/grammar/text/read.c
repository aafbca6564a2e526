/* Reads a grammar's statements: directives and the heads of definitions. */
#include "base/file.h"
#include "grammar/lower/lower.h"
#include "grammar/text/reader.h"

enum {
    NEWEST_FORMAT = 2,
    MAX_FILE_SIZE = 1 << 30
};

typedef educe_status (*statement_reader)(grammar_reader *reader);

static void reader_release(grammar_reader *reader) {
    educe_grammar_free(reader->grammar);
    interner_release(&reader->names);
    free(reader->variables.items);
    free(reader->children.items);
}

static educe_status read_version(grammar_reader *reader) {
    if (!lexeme_is(reader->at, "grammar"))
        return reader_unexpected(reader, "\"grammar\"");
    const lexeme *place = ++reader->at;
    uint32_t version = 0;
    TRY(reader_number(reader, INT32_MAX, &version));
    if (version && version <= NEWEST_FORMAT)
        return EDUCE_OK;
    return reader_fail(reader, place,
                       "the grammar has format %u, and this educe reads formats 1 to %d", version,
                       NEWEST_FORMAT);
}

static educe_status read_unit(grammar_reader *reader) {
    const lexeme *place = reader->at;
    if (reader->grammar->nonterminals.count)
        return reader_fail(reader, place - 1, "%%unit must come before the rules");
    AUTO_FREE text_buffer name = {0};
    TRY(reader_label(reader, &name));
    return reader_locate(
        reader, place,
        educe_grammar_unit_named(reader->job, name.bytes, &reader->grammar->letters.unit));
}

static educe_status read_start(grammar_reader *reader) {
    return reader_nonterminal(reader, &reader->grammar->start);
}

static educe_status read_skip(grammar_reader *reader) {
    reader->lexical = true;
    if (reader->grammar->layout.skip == GRAMMAR_NONE)
        TRY(reader_new_group(reader, &reader->grammar->layout.skip));
    return reader_choice(reader, reader->grammar->layout.skip);
}

static educe_status read_apart(grammar_reader *reader) {
    grammar_apart pair;
    TRY(reader_class(reader, &pair.left));
    TRY(reader_class(reader, &pair.right));
    return VEC_PUSH(reader->job, reader->grammar->layout.apart, pair);
}

static educe_status read_glue(grammar_reader *reader) {
    grammar_layout *layout = &reader->grammar->layout;
    do {
        bool is_start = lexeme_is(reader->at, "start");
        if (!is_start && !lexeme_is(reader->at, "end"))
            return reader_unexpected(reader, "\"start\" or \"end\"");
        *(is_start ? &layout->glued_start : &layout->glued_end) = true;
    } while ((++reader->at)->kind == LEXEME_NAME);
    return EDUCE_OK;
}

/* The pass in which a statement is read. */
typedef enum {
    PASS_DECLARE,
    PASS_LAYOUT,
    PASS_RULES
} reading_pass;

static const struct {
    const char *name;
    reading_pass pass;
    statement_reader read;
} directives[] = {
    {"%educe", PASS_DECLARE, read_version},       {"%unit", PASS_DECLARE, read_unit},
    {"%start", PASS_LAYOUT, read_start},          {"%skip", PASS_LAYOUT, read_skip},
    {"%apart", PASS_LAYOUT, read_apart},          {"%glue", PASS_LAYOUT, read_glue},
    {"%indent", PASS_LAYOUT, reader_indentation},
};

static bool is_clause(const lexeme *name) {
    return name[1].kind == '(' && lexeme_after_brackets(name + 1)->kind != LEXEME_DEFINES;
}

static uint32_t dimension_of(const lexeme *name) {
    if (name[1].kind != '(')
        return 1;
    uint32_t commas = 0;
    const lexeme *end = lexeme_after_brackets(name + 1);
    for (const lexeme *word = name + 2; word < end;) {
        commas += word->kind == ',';
        word = word->kind == '(' ? lexeme_after_brackets(word) : word + 1;
    }
    return commas + (is_clause(name) ? 1 : 2);
}

static educe_status read_type(grammar_reader *reader, text_buffer *type) {
    TRY(reader_descend(reader));
    for (;; reader->at++) {
        if (reader_take(reader, '(')) {
            text_add_char(type, '(');
            TRY(read_type(reader, type));
            TRY(reader_expect(reader, ')', "\")\""));
            text_add_char(type, ')');
        } else {
            text_add(type, reader->at->text, reader->at->size);
            TRY(reader_expect(reader, LEXEME_NAME, "a type"));
        }
        if (!lexeme_is(reader->at, "->") && !lexeme_is(reader->at, "→"))
            break;
        text_add_string(type, " -> ");
    }
    reader->depth--;
    return text_finish(reader->job, type);
}

/* Reads ": type", if that is next. */
static educe_status state_type(grammar_reader *reader, uint32_t head) {
    if (reader->grammar->letters.unit != EDUCE_GRAMMAR_LAMBDA || !reader_take(reader, ':'))
        return EDUCE_OK;
    const lexeme *place = reader->at;
    const char **stated = &reader->grammar->nonterminals.items[head].type;
    AUTO_FREE text_buffer type = {0};
    TRY(read_type(reader, &type));
    if (*stated && strcmp(*stated, type.bytes) != 0)
        return reader_fail(reader, place, "this nonterminal has the type %s elsewhere", *stated);
    return grammar_set_text(reader->job, reader->grammar, stated, type.bytes);
}

static educe_status declare(grammar_reader *reader) {
    const lexeme *name = reader->at;
    TRY(reader_expect(reader, LEXEME_NAME, "a rule, such as S = \"a\" S | \"b\""));
    uint32_t number = 0, dimension = dimension_of(name);
    if (dimension > GRAMMAR_MAX_DIMENSION)
        return reader_fail(reader, name, "a nonterminal may have up to %d components",
                           GRAMMAR_MAX_DIMENSION);
    TRY(intern(reader->job, &reader->names, name->text, name->size, &number));
    educe_grammar *grammar = reader->grammar;
    if (number == grammar->nonterminals.count) {
        TRY(grammar_add_nonterminal(reader->job, grammar, reader->names.keys.items[number].bytes,
                                    dimension, &number));
        grammar->nonterminals.items[number].lexical = reader->lexical;
    }
    const grammar_nonterminal *known = &grammar->nonterminals.items[number];
    if (known->lexical != reader->lexical)
        return reader_fail(reader, name, "%s is defined both with and without %%token",
                           known->name);
    if (known->dimension != dimension)
        return reader_fail(reader, name, "%s has another number of components or holes earlier",
                           known->name);
    return state_type(reader, number);
}

static educe_status read_exception(grammar_reader *reader, uint32_t head, size_t earlier_rules) {
    educe_grammar *grammar = reader->grammar;
    size_t alternatives = 0;
    for (size_t i = 0; i < grammar->rules.count; i++)
        alternatives += grammar->rules.items[i].head == head ? 1 + (i < earlier_rules) : 0;
    if (!reader->lexical || alternatives > 1)
        return reader_fail(reader, reader->at - 1,
                           "\"-\" is for a %%token with one alternative, which may be a group");
    uint32_t taken = 0;
    TRY(reader_new_group(reader, &taken));
    grammar->nonterminals.items[head].except = taken;
    const lexeme *opening = reader->at;
    bool is_group = opening->kind == '(' && lexeme_after_brackets(opening)->kind == LEXEME_END;
    reader->at += is_group;
    size_t before = grammar->rules.count;
    TRY(reader_choice(reader, taken));
    if (is_group)
        return reader_expect(reader, ')', "\")\"");
    for (size_t i = before; i + 1 < grammar->rules.count; i++)
        if (grammar->rules.items[i].head == taken)
            return reader_fail(reader, opening, "put brackets around what is taken away");
    return EDUCE_OK;
}

static educe_status read_definition(grammar_reader *reader) {
    educe_grammar *grammar = reader->grammar;
    educe_grammar_unit unit = grammar->letters.unit;
    const lexeme *name = reader->at++;
    uint32_t head = reader_find(reader, name);
    if (grammar->nonterminals.items[head].except != GRAMMAR_NONE)
        return reader_fail(reader, name, "a token with \"-\" may have just one definition");
    if (is_clause(name) && unit != EDUCE_GRAMMAR_LAMBDA)
        return reader_clause(reader, head);
    if (unit_is_tree(unit))
        TRY(reader_holes(reader));
    TRY(state_type(reader, head));
    TRY(reader_expect(reader, LEXEME_DEFINES,
                      reader->at->kind == '(' ? "\"=\" (holes need %unit tree)" : "\"=\""));
    reader_take(reader, '|');
    if (unit_is_tree(unit) || unit == EDUCE_GRAMMAR_LAMBDA)
        return reader_terms(reader, head);
    size_t earlier_rules = grammar->rules.count;
    TRY(reader_choice(reader, head));
    return reader_take(reader, '-') ? read_exception(reader, head, earlier_rules) : EDUCE_OK;
}

static educe_status read_whole(grammar_reader *reader, statement_reader read) {
    TRY(read(reader));
    if (reader->at->kind == LEXEME_END)
        return EDUCE_OK;
    return reader_unexpected(reader, reader->at->kind == LEXEME_DEFINES
                                         ? "a new line or \";\" before the next rule"
                                         : "the end of the statement");
}

static educe_status read_statement(grammar_reader *reader, reading_pass pass) {
    reader->variables.count = reader->children.count = 0;
    reader->lexical = lexeme_is(reader->at, "%token");
    reader->at += reader->lexical;
    if (reader->at->kind != LEXEME_DIRECTIVE || reader->lexical) {
        if (pass == PASS_LAYOUT)
            return EDUCE_OK;
        return pass == PASS_DECLARE ? declare(reader) : read_whole(reader, read_definition);
    }
    const lexeme *name = reader->at++;
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (lexeme_is(name, directives[i].name))
            return directives[i].pass == pass ? read_whole(reader, directives[i].read) : EDUCE_OK;
    return reader_fail(reader, name,
                       "unknown directive: there are %%educe, %%unit, %%start, %%token, %%skip, "
                       "%%apart, %%glue and %%indent");
}

/* The first rule that is not a token, if there is one. */
static educe_status choose_start(grammar_reader *reader) {
    educe_grammar *grammar = reader->grammar;
    if (!grammar->nonterminals.count)
        return job_fail_at(reader->job, EDUCE_BAD_INPUT, reader->file, 0, 0,
                           "the grammar has no rules");
    for (size_t i = grammar->nonterminals.count; i--;)
        if (!grammar->nonterminals.items[i].lexical)
            grammar->start = i;
    return EDUCE_OK;
}

/* So that a difference that cannot be worked out is found now, and not at the first use. */
static educe_status try_exceptions(const grammar_reader *reader) {
    if (!grammar_has_exceptions(reader->grammar))
        return EDUCE_OK;
    AUTO(grammar_release) educe_grammar *lowered = NULL;
    return reader_locate(reader, &(lexeme){0},
                         grammar_lower(reader->job, reader->grammar, &lowered, &(uint32_t){0}));
}

educe_status educe_grammar_read(educe_job *job, const char *name, const char *text, size_t size,
                                educe_grammar **out) {
    AUTO_FREE lexeme_list lexemes = {0};
    TRY(lexer_split(job, name, text, size, &lexemes));
    AUTO(reader_release) grammar_reader reader = {.job = job, .file = name};
    TRY(grammar_new(job, &(alphabet){.unit = EDUCE_GRAMMAR_CHAR}, &reader.grammar));
    for (reading_pass pass = PASS_DECLARE; pass <= PASS_RULES; pass++) {
        for (size_t i = 0; i < lexemes.count; i++) {
            if (i && lexemes.items[i - 1].kind != LEXEME_END)
                continue;
            reader.at = &lexemes.items[i];
            TRY(read_statement(&reader, pass));
        }
        if (pass == PASS_DECLARE)
            TRY(choose_start(&reader));
    }
    TRY(reader_locate(&reader, &(lexeme){0}, grammar_validate(job, reader.grammar)));
    TRY(try_exceptions(&reader));
    *out = TAKE(reader.grammar);
    return EDUCE_OK;
}

educe_status educe_grammar_load(educe_job *job, const char *path, educe_grammar **out) {
    AUTO_FREE text_buffer text = {0};
    TRY(file_read_all(job, path, MAX_FILE_SIZE, &text));
    return educe_grammar_read(job, strcmp(path, "-") ? path : "standard input", text.bytes,
                              text.size, out);
}
