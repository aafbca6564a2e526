/* The writers of other tools' formats. */
#ifndef GRAMMAR_EXPORT_EXPORT_H
#define GRAMMAR_EXPORT_EXPORT_H

#include "grammar/text/printer.h"

/* All but the last get a context-free grammar of characters or bytes. */
typedef educe_status (*export_fn)(educe_job *job, const educe_grammar *grammar, const char *name,
                                  text_buffer *text);

MUST_USE educe_status export_lark(educe_job *job, const educe_grammar *grammar, const char *name,
                                  text_buffer *text);
MUST_USE educe_status export_gbnf(educe_job *job, const educe_grammar *grammar, const char *name,
                                  text_buffer *text);
MUST_USE educe_status export_antlr(educe_job *job, const educe_grammar *grammar, const char *name,
                                   text_buffer *text);
MUST_USE educe_status export_antlr_tokens(educe_job *job, const educe_grammar *grammar,
                                          const char *name, text_buffer *text);
MUST_USE educe_status export_ebnf(educe_job *job, const educe_grammar *grammar, const char *name,
                                  text_buffer *text);
MUST_USE educe_status export_fuzzer_json(educe_job *job, const educe_grammar *grammar,
                                         const char *name, text_buffer *text);
MUST_USE educe_status export_railroad(educe_job *job, const educe_grammar *grammar,
                                      text_buffer *text);

/* Spells out the layout and the exceptions. An empty language is EDUCE_BAD_INPUT. */
MUST_USE educe_status export_make_plain(educe_job *job, const educe_grammar *grammar,
                                        educe_grammar **out);

/* Replaces the grammar by grammar_tidy_lightly's. */
MUST_USE educe_status export_tidy(educe_job *job, educe_grammar **grammar);

/* Gives the start this name, by way of a new rule if it has another or is called. */
MUST_USE educe_status export_name_start(educe_job *job, educe_grammar *grammar, const char *name);

/* Lower case, and a letter first. */
void export_lower_case(const char *name, text_buffer *respelled);

/* Prints each definition as the name, `defines`, the alternatives and `end`. */
void export_definitions(grammar_printer *printer, const char *defines, const char *end);

#endif
