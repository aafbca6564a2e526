/* A little programming language in many dialects: its parser, and random programs.
 *
 *   statement = NAME "=" sum end | "print" sum end | "while" sum block
 *             | "if" sum block ("else" block)?
 *   block     = "{" statement* "}"
 *   sum       = term (("+" | "*") term)*
 *   term      = NAME | NUMBER | TEXT | "(" sum ")" */
#ifndef TESTS_CATEGORIES_DIALECT_H
#define TESTS_CATEGORIES_DIALECT_H

#include "base/random.h"
#include "base/text.h"

typedef struct {
    const char *line_comment, *opener, *closer; /* each may be NULL */
    bool nests_comments;
    bool comments_only_at_top; /* of the random programs; they are valid anywhere */
    bool doubles_quotes, has_escapes;
    bool has_hyphens; /* within names */
    bool is_caseless;
    bool has_break;
    bool has_lines; /* a line end stands for the semicolon, and is no blank */
    bool has_types; /* after `type t;`, `t x;` is a statement */
} dialect;

/* An oracle, whose user is a dialect. */
educe_status dialect_ask(void *user, const char *bytes, size_t size, bool *accepted);

/* Appends a valid program. It declares no types. */
void dialect_write(const dialect *speech, rng *random, text_buffer *out);

#endif
