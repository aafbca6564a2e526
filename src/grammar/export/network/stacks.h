/* What is still to be read, as a top-down parser sees it: a stack of the rests of rules. Equal
 * stacks have equal numbers, and 0 is the empty one. */
#ifndef GRAMMAR_EXPORT_NETWORK_STACKS_H
#define GRAMMAR_EXPORT_NETWORK_STACKS_H

#include "grammar/export/network/network.h"

typedef struct {
    uint64_t last_sides; /* that its strings end in */
    uint32_t rank;       /* higher than that of any phrase that it can begin with */
    bool is_group;       /* it is never worth a call */
} phrase_facts;

typedef struct {
    uint32_t depth;
    bool repeats; /* it has some rest twice, so that it could grow for ever */
} stack_facts;

typedef struct {
    educe_job *job;
    const token_form *form; /* no phrase of it is left-recursive or derives the empty string */
    const digraph *symbols_of;
    /* A set has a bit for each symbol, and then one more word for the symbols' first sides. */
    size_t words;
    grammar_index index;
    phrase_facts *phrases;
    uint64_t *firsts;     /* by phrase, a set */
    uint32_t *rule_rests; /* by rule: all of it */
    interner rests, stacks;
    VEC(stack_facts) facts;
} stack_table;

MUST_USE educe_status stack_table_init(stack_table *table, size_t symbol_count);
void stack_table_release(stack_table *table);

MUST_USE educe_status stack_push(stack_table *table, uint32_t rest, uint32_t below, uint32_t *out);

/* The top item of a stack that is not empty; the stack after one reading of it; and the stack
 * without it. */
MUST_USE educe_status stack_pop(stack_table *table, uint32_t stack, grammar_item *item,
                                uint32_t *after, uint32_t *without);

/* These add to a set what the item or stack can begin with. The second returns whether the stack
 * can read nothing. */
void stack_add_item_firsts(const stack_table *table, grammar_item item, uint64_t *set);
bool stack_add_firsts(const stack_table *table, uint32_t stack, uint64_t *set);

#endif
