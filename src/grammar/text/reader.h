/* What the parts of the grammar reader share. The first pass over the statements declares every
 * nonterminal, so that the second can tell them from labels and check each rule in its place. */
#ifndef GRAMMAR_TEXT_READER_H
#define GRAMMAR_TEXT_READER_H

#include "grammar/form/grammar.h"
#include "grammar/text/lexer.h"

enum {
    READER_MAX_DEPTH = 200
};

typedef struct {
    const lexeme *name;
    grammar_item item;
} reader_variable;

typedef struct {
    educe_job *job;
    const char *file;
    educe_grammar *grammar;
    const lexeme *at;
    interner names; /* numbered as their nonterminals */
    /* Of the statement being read: */
    bool lexical;
    size_t depth;
    VEC(reader_variable) variables; /* or its holes, or the variables that are bound here */
    vec_u32 children;
} grammar_reader;

static inline bool reader_take(grammar_reader *reader, char kind) {
    bool found = reader->at->kind == kind;
    reader->at += found;
    return found;
}

educe_status reader_fail(const grammar_reader *reader, const lexeme *place, const char *format, ...)
    PRINTF_LIKE(3);
/* Gives a failure of bad input that has no place yet this one. */
MUST_USE educe_status reader_locate(const grammar_reader *reader, const lexeme *place,
                                    educe_status status);
/* "expected WANTED, found ...". */
educe_status reader_unexpected(const grammar_reader *reader, const char *wanted);
MUST_USE educe_status reader_expect(grammar_reader *reader, char kind, const char *wanted);
/* Counts one more level of nesting. The caller lowers `depth` again. */
MUST_USE educe_status reader_descend(grammar_reader *reader);

/* The nonterminal of this name, or GRAMMAR_NONE. */
uint32_t reader_find(const grammar_reader *reader, const lexeme *name);
/* The last variable of this name, or NULL. */
const reader_variable *reader_find_variable(const grammar_reader *reader, const lexeme *name);
MUST_USE educe_status reader_nonterminal(grammar_reader *reader, uint32_t *number);
MUST_USE educe_status reader_new_group(grammar_reader *reader, uint32_t *number);
/* Checks and adds a rule. Those of a clause or a tree take the reader's children. */
MUST_USE educe_status reader_add_rule(grammar_reader *reader, const lexeme *place, uint32_t head,
                                      const grammar_items *items, bool with_children);

/* Literals, in read_literal.c. Each consumes its lexeme. */
MUST_USE educe_status reader_number(grammar_reader *reader, uint32_t most, uint32_t *number);
MUST_USE educe_status reader_literal(grammar_reader *reader, grammar_items *items);
MUST_USE educe_status reader_class(grammar_reader *reader, uint32_t *number);
/* The bytes of a name or a literal. */
MUST_USE educe_status reader_label(grammar_reader *reader, text_buffer *label);
/* Reads `[]`, which stands for nothing in every unit, if it is next. */
MUST_USE educe_status reader_nothing(grammar_reader *reader, grammar_items *items, bool *found);

/* Lenses, in read_marks.c. */
MUST_USE educe_status reader_indentation(grammar_reader *reader);
/* Reads a mark, if one is next. */
MUST_USE educe_status reader_mark(grammar_reader *reader, grammar_items *items, bool *found);
/* Whether a rule of this name would hide a mark. */
bool reader_is_mark_name(const char *name);

/* Right-hand sides, in read_strings.c and read_terms.c. */
MUST_USE educe_status reader_choice(grammar_reader *reader, uint32_t head);
MUST_USE educe_status reader_clause(grammar_reader *reader, uint32_t head);
MUST_USE educe_status reader_holes(grammar_reader *reader);
MUST_USE educe_status reader_terms(grammar_reader *reader, uint32_t head);

#endif
