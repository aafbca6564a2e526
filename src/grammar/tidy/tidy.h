/* Rewritings that keep a grammar's language and make it easier to read. tidy.c runs them in rounds
 * until none finds anything to do. Nonterminals that have names keep their definitions. */
#ifndef GRAMMAR_TIDY_TIDY_H
#define GRAMMAR_TIDY_TIDY_H

#include "grammar/form/analysis.h"

typedef struct {
    educe_job *job;
    educe_grammar *grammar;
    bool glues_rules;    /* see grammar_glues_rules */
    bool keeps_start;    /* as it is, since the glue at the end of the input concerns only that */
    bool keeps_keywords; /* alternatives that begin with different ones stay apart */
    bool changed;
    /* As they were when the pass began, for the nonterminals of that time: */
    size_t count;
    grammar_index index;
    uint32_t *uses;    /* calls and children; the start, the skip and exceptions count double */
    bool *only_called; /* it is none of those, and no child */
} tidier;

/* A pass removes a rule by setting its head to GRAMMAR_NONE, and may add rules at the end. Adding
 * moves the rules, but not their items. */
typedef educe_status (*tidy_pass)(tidier *work);

static inline size_t tidy_rule_count(const tidier *work, uint32_t head) {
    return work->index.first[head + 1] - work->index.first[head];
}

static inline grammar_rule *tidy_rule(const tidier *work, uint32_t head, size_t i) {
    return &work->grammar->rules.items[work->index.rules[work->index.first[head] + i]];
}

static inline void tidy_remove(tidier *work, grammar_rule *rule) {
    rule->head = GRAMMAR_NONE;
    work->changed = true;
}

/* Puts a copy of `with` in the place of the i-th rule of its head. */
MUST_USE educe_status tidy_replace(tidier *work, size_t i, grammar_rule with);

/* The nonterminal whose tuples the rule just passes on, or GRAMMAR_NONE. */
uint32_t tidy_unit_callee(const educe_grammar *grammar, const grammar_rule *rule);

/* Whether the nonterminal is of plain strings: no tuples, conjunction, exception, trees or terms,
 * and no glue that rearranging its rules could disturb. */
bool tidy_may_rearrange(const tidier *work, uint32_t head);

MUST_USE educe_status tidy_merge_unit_cycles(tidier *work);
MUST_USE educe_status tidy_merge_alike(tidier *work);
MUST_USE educe_status tidy_remove_derivable(tidier *work);
MUST_USE educe_status tidy_inline(tidier *work);
MUST_USE educe_status tidy_splice(tidier *work);
MUST_USE educe_status tidy_fold_recursion(tidier *work);
MUST_USE educe_status tidy_lift_empty(tidier *work);
MUST_USE educe_status tidy_join_repeats(tidier *work);
MUST_USE educe_status tidy_join_letters(tidier *work);
MUST_USE educe_status tidy_factor_prefixes(tidier *work);
MUST_USE educe_status tidy_factor_suffixes(tidier *work);
MUST_USE educe_status tidy_share_alternatives(tidier *work);
MUST_USE educe_status tidy_share_phrases(tidier *work);

/* Like educe_grammar_tidy, and what recurs is written once. For context-free grammars of text. */
MUST_USE educe_status grammar_tidy_and_share(educe_job *job, const educe_grammar *grammar,
                                             educe_grammar **out);

/* Only drops what is useless and writes small or single-use nonterminals in place, so it never adds
 * left recursion or lets a repeated item be empty. */
MUST_USE educe_status grammar_tidy_lightly(educe_job *job, const educe_grammar *grammar,
                                           educe_grammar **out);

/* The same, but equal groups stay apart. */
MUST_USE educe_status grammar_splice_groups(educe_job *job, const educe_grammar *grammar,
                                            educe_grammar **out);

#endif
