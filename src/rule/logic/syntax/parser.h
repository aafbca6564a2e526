/* What the parts of the rule parser share. Failures go to the store, as the builders' do. */
#ifndef LOGIC_PARSER_H
#define LOGIC_PARSER_H

#include "rule/logic/rule.h"
#include "rule/logic/syntax/scanner.h"

typedef struct {
    scanned_word name;
    bool is_set;
    bool implicit;      /* the `it` of an event */
    uint32_t parameter; /* its number if it is a parameter, or 0 */
} parser_variable;

/* Each binder numbers the variables that occur under it afresh, its own first, so that deep nesting
 * does not use up the numbers. Leaving the scope translates them. */
typedef struct {
    size_t height;                       /* of the variables outside */
    uint32_t counts[2];                  /* of positions and of sets */
    uint32_t used[2][FORMULA_VARIABLES]; /* for each number, the index of its variable */
} parser_scope;

typedef struct {
    const formula *body;
    uint32_t arity;
    uint64_t set_arguments; /* bit i: argument i is a set */
} parser_definition;

typedef struct {
    scanned_word name;
    const formula *result;
} parser_call;

typedef struct {
    scanner in;
    formula_store *store;
    VEC(parser_variable) variables;
    VEC(parser_scope) scopes;
    interner definition_names;
    VEC(parser_definition) definitions;
    VEC(parser_call) outer_calls; /* under no parenthesis, quantifier or `not` */
    literal_buffers literal;
    unsigned depth;
    bool internal_tests; /* whether @start and the rank tests may occur */
} parser;

void parser_release(parser *reader);

static inline bool parser_ok(const parser *reader) {
    return reader->store->status == EDUCE_OK;
}

/* Names and scopes (scope.c). */
bool parser_is_reserved(scanned_word word);
const parser_variable *parser_find_variable(const parser *reader, scanned_word name);
const parser_definition *parser_find_definition(const parser *reader, scanned_word name);
/* Takes a word that is not reserved. */
scanned_word parser_new_name(parser *reader, const char *wanted);
void parser_open_scope(parser *reader);
void parser_declare(parser *reader, parser_variable variable);
/* The variable's number in the innermost scope. */
uint32_t parser_number(parser *reader, const parser_variable *variable);
/* Translates a formula to the next scope out. The scope's own position becomes FORMULA_SPARE. */
const formula *parser_close_scope(parser *reader, const formula *inside);
/* Fails on the word that comes next, with a suggestion. */
void parser_fail_unknown(parser *reader);

/* The core language (parse.c). */
const formula *parse_formula(parser *reader);
formula_term parse_term(parser *reader);
/* Whether the next word begins an atom of the core language through a name of the user's. */
bool parser_sees_own_name(const parser *reader);
/* Each successful entry needs a `reader->depth--`. */
bool parser_descend(parser *reader);
/* Reads `starts "..."` or `starts like "..."`, after its first word. */
const formula *parse_starts(parser *reader, formula_term term);

/* The store's copy of the field that comes next. */
const char *parse_field(parser *reader);

/* NULL if no short form comes next (short_forms.c). */
const formula *parse_short_form(parser *reader);

#endif
