/* PRIMAL, DUAL and their combination (sections 6.2, 6.4 and 6.6) as one construction.
 *
 * A nonterminal has a head, which is a set of contexts, and a body, which is a set of values. A
 * primal [S] has the known contexts that accept all of S, and S. A dual [C] has C, and the known
 * values that all of C accept. There is a rule X0 <- f(X1, ..., Xn) if every context in the head of
 * X0 accepts f of the bodies of the others, wherever that is defined (section 9).
 *
 * A nonterminal with an empty head or body, and a rule that is nowhere defined, would pass every
 * test for want of one. They are left out until there is a test, which changes no limit. */
#ifndef GRAMMAR_LEARNERS_CONSTRUCTION_H
#define GRAMMAR_LEARNERS_CONSTRUCTION_H

#include "grammar/learners/observations.h"

typedef struct {
    uint32_t head, body;
    learner_side side;
} table_nonterminal;

/* Heads and bodies are strings: the sort, and then ascending places in that sort's table. */
typedef struct {
    observations *table;
    interner heads, bodies;
    VEC(table_nonterminal) nonterminals;

    /* What the draft's symbols stand for. A rule with a function has a set of heads on its left:
     * all those that accept it. On its right stand bodies, which lead on to sets by unit rules. */
    interner head_sets;
    map64 set_of_symbol;
    vec_u32 rule_bodies; /* for each place in the draft's list of children */
} construction;

/* nonterminals.c. Sets of up to `kernel_size` values or `context_size` contexts. */
MUST_USE educe_status construction_find_nonterminals(educe_job *job, construction *built,
                                                     size_t kernel_size, size_t context_size);
void construction_release(construction *built);
size_t construction_bytes(const construction *built);

/* Whether the head has the identity context. */
bool construction_is_initial(const construction *built, uint32_t head);

static inline token_string construction_places(const interner *lists, uint32_t number) {
    token_string list = interned_tokens(lists, number);
    return (token_string){list.tokens + 1, list.count - 1};
}

static inline const sort_table *construction_sort(const construction *built, const interner *lists,
                                                  uint32_t number) {
    return &built->table->sorts.items[interned_tokens(lists, number).tokens[0]];
}

static inline uint32_t construction_body_value(const construction *built, uint32_t body,
                                               size_t index) {
    return construction_sort(built, &built->bodies, body)
        ->values.items.items[construction_places(&built->bodies, body).tokens[index]];
}

/* rules.c. Fills an empty draft. */
MUST_USE educe_status construction_find_rules(educe_job *job, construction *built, draft *grammar);

/* witness.c. Given a derivation of an object that the oracle rejects, adds to the table the tests
 * that refute one of its rules (WITNESSP and WITNESSD, sections 6.3 and 6.5). */
MUST_USE educe_status construction_refute(educe_job *job, const construction *built,
                                          const hypothesis *guess, derivation_item root);

#endif
