/* Prints rules in any dialect of EBNF: educe's own, and those of the exports. */
#ifndef GRAMMAR_TEXT_PRINTER_H
#define GRAMMAR_TEXT_PRINTER_H

#include "grammar/text/plan.h"

typedef struct grammar_printer grammar_printer;

typedef struct {
    const char *empty;      /* the empty string */
    const char *wrap_end;   /* what ends a line between two alternatives */
    const char *wrap_begin; /* and what begins the next, in the column of the defining sign */
    bool has_counts;        /* x{2,4} */
    bool splits_literals;   /* so that one of several letters needs brackets before a repeat */
    /* The values of `count` TOKEN items. */
    void (*literal)(grammar_printer *printer, const grammar_item *items, size_t count);
    void (*class)(grammar_printer *printer, uint32_t number);
} printer_dialect;

struct grammar_printer {
    const printer_dialect *dialect;
    const grammar_plan *plan;
    text_buffer *text;
    const void *user;
    /* Prints an alternative of a definition; NULL for printer_sequence. */
    void (*alternative)(grammar_printer *printer, const grammar_rule *rule);
    void (*variable)(grammar_printer *printer, const grammar_rule *rule, grammar_item item);
    bool may_ignore_case; /* literals such as "select"i may be printed */
    bool ignored_case;    /* and one was */
};

void printer_sequence(grammar_printer *printer, const grammar_rule *rule);

/* The name of a nonterminal, or its rules as one operand. */
void printer_operand(grammar_printer *printer, uint32_t nonterminal);
/* Its rules in brackets, unless they are one operand already. */
void printer_group(grammar_printer *printer, uint32_t nonterminal);

/* The rules as alternatives, in lines that continue under the last sign printed. Those that
 * `wanted` refuses are left out; it may be NULL. Returns how many were printed. */
size_t printer_alternatives(grammar_printer *printer, uint32_t nonterminal,
                            bool (*wanted)(const grammar_plan *plan, const grammar_rule *rule));

/* Prints one letter of a class or a literal. */
typedef void (*printer_letter_fn)(text_buffer *text, uint32_t letter);

/* The inside of [...], after a "^" if the complement is shorter and `may_negate`. */
void printer_ranges(const educe_grammar *grammar, uint32_t class, bool may_negate,
                    printer_letter_fn letter, text_buffer *text);

/* For a format of Unicode text, in which a negated class needs a member and would outgrow bytes. */
void printer_foreign_ranges(const educe_grammar *grammar, uint32_t class, printer_letter_fn letter,
                            text_buffer *text);

/* Adds \n, \r or \t, if the letter is one of those. */
bool printer_add_line_escape(text_buffer *text, uint32_t letter);

/* Whether a code point may stand for itself: it is visible, or the space. */
bool printer_is_visible(uint32_t letter);
void printer_add_utf8(text_buffer *text, uint32_t letter);

#endif
