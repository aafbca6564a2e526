/* Pieces of rule text. formula_print writes whole formulas. */
#ifndef LOGIC_PRINT_H
#define LOGIC_PRINT_H

#include "rule/logic/formula.h"

/* Any bytes as a literal, with nothing in it that could disturb a terminal. */
void print_quoted(text_buffer *text, const char *bytes, size_t size, char quote);

/* The number of a LETTER_NUMBER test. */
void print_number(text_buffer *text, const letter_test *test);

/* A field's name as a rule spells it, without the dot before it. */
void print_field(text_buffer *text, const char *field);

/* What follows a term: " is 'a'", ".latency > 500". */
void print_test(text_buffer *text, const letter_test *test, bool negated);

/* The test alone, as an event. False, with nothing written, if it is no plain literal. */
bool print_literal(text_buffer *text, const letter_test *test);

const char *print_relation(formula_relation relation);
void print_default_name(text_buffer *text, size_t variable);

#endif
