/* How a grammar is laid out for people: which nonterminals head a definition, in which order and
 * under which names. The others are groups, and are shown where they are called. */
#ifndef GRAMMAR_TEXT_PLAN_H
#define GRAMMAR_TEXT_PLAN_H

#include "grammar/form/grammar.h"

/* Turns a name into one that a format allows. Letters and digits may be added to the result. */
typedef void (*plan_respell_fn)(const char *name, text_buffer *respelled);

typedef struct {
    plan_respell_fn respell;     /* may be NULL */
    const char *const *reserved; /* names to avoid, up to a NULL; may be NULL */
    bool no_groups;
} plan_naming;

typedef struct {
    const educe_grammar *grammar;
    grammar_index index;
    vec_u32 order;      /* the start, the other rules, and then the tokens */
    const char **names; /* distinct; NULL for a group */
    interner taken;
} grammar_plan;

MUST_USE educe_status grammar_plan_make(educe_job *job, const educe_grammar *grammar,
                                        plan_naming naming, grammar_plan *plan);
void grammar_plan_release(grammar_plan *plan);

static inline size_t plan_rule_count(const grammar_plan *plan, uint32_t nonterminal) {
    return plan->index.first[nonterminal + 1] - plan->index.first[nonterminal];
}

static inline const grammar_rule *plan_rule(const grammar_plan *plan, uint32_t nonterminal,
                                            size_t i) {
    return &plan->grammar->rules.items[plan->index.rules[plan->index.first[nonterminal] + i]];
}

/* How many items from `from` on make one literal; 0 if that item is not a token. */
size_t plan_literal_size(const educe_grammar *grammar, const grammar_rule *rule, size_t from);

#endif
