/* Sentential forms of any formalism, and which of them derive which.
 *
 * A form is a template whose arguments are nonterminals, so it stands for all the values that those
 * can fill it to. If one form derives another, it stands for all that the other does. A binder of a
 * lambda term and its variable are the two components of one more argument. */
#ifndef GRAMMAR_LEARNERS_FORMS_H
#define GRAMMAR_LEARNERS_FORMS_H

#include "grammar/learners/draft.h"

typedef struct {
    uint32_t from, to;
} form_span;

/* Forms are numbered as they are met. Set `source` and leave the rest {0}. */
typedef struct {
    const draft *source; /* whose nonterminals and functions these are */
    interner forms;
    vec_u64 rules;       /* a nonterminal and a form, ascending once they are settled */
    map64 first_rules;   /* by nonterminal, into `rules` */
    map64 within;        /* 1 for the pairs of which the first derives no more than the second */
    bool has_empty;      /* some component of some rule is */
    uint64_t effort;     /* steps so far */
    uint64_t max_effort; /* past it, nothing is derived any more */

    map64 verdicts;
    uint64_t epoch; /* of the verdicts */
    size_t depth, matches;
    VEC(form_span) bindings;
    vec_u32 pattern, arguments, offsets, renamed, symbols, built;
} form_grammar;

void form_grammar_release(form_grammar *grammar);

/* The form that is just this nonterminal. */
MUST_USE educe_status form_of_nonterminal(educe_job *job, form_grammar *grammar,
                                          uint32_t nonterminal, uint32_t *form);

/* The right side of a rule of the source, with a form for each child. */
MUST_USE educe_status form_of_rule(educe_job *job, form_grammar *grammar, uint32_t rule,
                                   const uint32_t *children, uint32_t *form);

/* Its tokens and components of arguments. */
size_t form_size(const form_grammar *grammar, uint32_t form);
bool form_has_arguments(const form_grammar *grammar, uint32_t form);

/* Call it after changing `rules`. It replaces those that only name another nonterminal. */
MUST_USE educe_status form_grammar_settle(educe_job *job, form_grammar *grammar);

/* Yes is a proof, and no is not. */
MUST_USE educe_status form_derives(educe_job *job, form_grammar *grammar, uint32_t general,
                                   uint32_t special, bool *derives);

#endif
