/* Finds the terminals that a lexer could read past a place where the rules end one.
 *
 * The rules may split a text in any way, and a lexer takes the longest match. If no terminal can
 * overrun, the lexer's split is the rules' own on every member, so a tool with that lexer has the
 * grammar's language. One that can is cut: it is read a letter at a time, which may in turn cut
 * terminals that can begin inside it. */
#ifndef GRAMMAR_EXPORT_LEXER_OVERRUNS_H
#define GRAMMAR_EXPORT_LEXER_OVERRUNS_H

#include "grammar/export/lexer/terminals.h"

typedef enum {
    LEXER_LONGEST, /* tries all terminals everywhere, and goes back to the last that matched */
    LEXER_EACH,    /* the same for each expected terminal by itself, and the parser follows all */
    LEXER_GREEDY   /* tries those that the parser expects, and never goes back */
} lexer_type;

/* Sets `is_cut`, in a form whose layout is not spelled out. If it cuts any, `example` may get the
 * kinds of letters in a text that shows why. */
MUST_USE educe_status token_form_cut(educe_job *job, token_form *form, lexer_type type,
                                     bool *has_cut, vec_u32 *example);

#endif
