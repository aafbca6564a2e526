/* The rules of tree grammars and of abstract categorial grammars, in their usual notation. */
#ifndef GRAMMAR_TEXT_WRITE_TERMS_H
#define GRAMMAR_TEXT_WRITE_TERMS_H

#include "grammar/text/printer.h"

/* Whether the rule is a tree with holes, in which each child occurs once with its holes filled. */
bool writer_rule_is_tree(const grammar_plan *plan, const grammar_rule *rule);

/* Holes are x1, x2 and so on. */
void writer_tree(grammar_printer *printer, const grammar_rule *rule);
void writer_lambda(grammar_printer *printer, const grammar_rule *rule);

/* Whether a name has the form of those that the writer gives to variables and holes. */
bool writer_is_variable_name(const char *name, size_t size);

#endif
