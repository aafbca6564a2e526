/* Rewritings that take features out of a grammar and keep its language. Unless they say otherwise,
 * nonterminals keep their numbers and names, and new ones come after them. */
#ifndef GRAMMAR_LOWER_LOWER_H
#define GRAMMAR_LOWER_LOWER_H

#include "grammar/form/analysis.h"

/* The form on which the parser, the generators and the exports start:
 * - Each gap is a call to `*gap` (GRAMMAR_NONE without layout), a lexical nonterminal with one
 *   rule, of boundaries and skips. Glue means nothing any more.
 * - There are no exceptions, and no rules that derive nothing.
 * - A child of dimension 1 that is not copied is a call. */
MUST_USE educe_status grammar_lower(educe_job *job, const educe_grammar *grammar,
                                    educe_grammar **out, uint32_t *gap);

/* Its steps. */
MUST_USE educe_status grammar_replace_exceptions(educe_job *job, educe_grammar *grammar);
MUST_USE educe_status grammar_prefer_calls(educe_job *job, educe_grammar *grammar);

/* Whether glue is used for more than holding literals together. If not, every rule that is not
 * lexical has a gap on both sides wherever it is used. */
bool grammar_glues_rules(const educe_grammar *grammar);

/* The rest take a lowered grammar. */

/* Replaces ? * + by nonterminals, with right recursion. */
MUST_USE educe_status grammar_remove_repeats(educe_job *job, educe_grammar *grammar);

/* A grammar without boundaries or layout, with new numbers. Beyond 64 apart pairs or a million
 * rules it is EDUCE_LIMIT. */
MUST_USE educe_status grammar_remove_boundaries(educe_job *job, const educe_grammar *grammar,
                                                educe_grammar **out);

/* Takes any context-free grammar: lowers it, and leaves no boundaries or layout. The
 * numbers may be new. */
MUST_USE educe_status grammar_make_plain(educe_job *job, const educe_grammar *grammar,
                                         educe_grammar **out);

/* These two take a plain grammar. After the first, only the start, which nothing calls then, may
 * derive the empty string. The second also removes loops over the empty string. */
MUST_USE educe_status grammar_remove_empty_strings(educe_job *job, educe_grammar *grammar);
MUST_USE educe_status grammar_remove_left_recursion(educe_job *job, educe_grammar *grammar);

/* Takes a plain grammar too. Writes direct left recursion as a loop, and takes the ambiguity out of
 * operators: E = E "+" E | "-" E | "x" becomes E = B ("+" B)* with B = "-" B | "x". */
MUST_USE educe_status grammar_loop_operators(educe_job *job, educe_grammar *grammar);

/* From lambda terms to tuples, with new numbers. Its strings are normal forms as
 * lambda_name_variables spells them. */
MUST_USE educe_status grammar_lower_lambda(educe_job *job, const educe_grammar *grammar,
                                           educe_grammar **out);

/* Appends the term with each binder followed by a token of its own, which then also stands for its
 * variable. */
MUST_USE educe_status lambda_name_variables(educe_job *job, const uint32_t *term, size_t count,
                                            vec_u32 *named);

#endif
