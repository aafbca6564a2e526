/* Prints regular expressions over a token form's kinds of letters, in any tool's notation. */
#ifndef GRAMMAR_EXPORT_LEXER_PATTERN_H
#define GRAMMAR_EXPORT_LEXER_PATTERN_H

#include "grammar/export/lexer/regex.h"
#include "grammar/export/lexer/terminals.h"

typedef struct {
    const char *open, *between, *choice; /* a bracket, and what parts items and alternatives */
    bool has_counts;                     /* x{2,4} */
    uint32_t deepest;                    /* brackets that the tool can read inside each other */
    void (*literal)(const uint32_t *letters, size_t count, text_buffer *text);
    void (*class)(const educe_grammar *grammar, uint32_t class, text_buffer *text);
} pattern_dialect;

typedef struct {
    educe_job *job;
    const token_form *form;
    const pattern_dialect *dialect;
    regex_pool pool;
} pattern_printer;

void pattern_printer_release(pattern_printer *printer);

/* REGEX_NONE if it would be too long or too deep for the tools to read. */
MUST_USE educe_status pattern_make(pattern_printer *printer, const fsm *words, uint32_t *pattern);
/* Cuts each terminal that has no pattern and is not cut yet. */
MUST_USE educe_status pattern_cut_unwritable(pattern_printer *printer, token_form *form,
                                             bool *has_cut);

/* With `in_sequence`, a choice gets brackets. */
MUST_USE educe_status pattern_print(pattern_printer *printer, uint32_t pattern, bool in_sequence,
                                    text_buffer *text);

/* The letters of the only word that the machine has, or none if it has more. */
MUST_USE educe_status pattern_literal(pattern_printer *printer, const fsm *words, vec_u32 *letters);

#endif
