/* One random derivation. Of a conjunction it follows just one conjunct, and it only notes where
 * the boundaries are: the sampler sees to the rest. */
#ifndef GRAMMAR_GENERATE_DERIVE_H
#define GRAMMAR_GENERATE_DERIVE_H

#include "base/random.h"
#include "grammar/generate/menu.h"

/* A rule, and the item of it that must occur, or GRAMMAR_NONE. */
typedef struct {
    uint32_t rule, item;
} derive_turn;

/* One line of a rule that is under way. */
typedef struct {
    const menu_item *at, *end;
    uint32_t slack, sharers;
    uint32_t repetitions, slack_each; /* of the item at `at`, once it has begun */
    uint32_t turn;                    /* from 1, if it is on the route */
    uint32_t span;                    /* to record what it writes, or GRAMMAR_NONE */
    uint32_t tuple;                   /* that it is a component of */
} derive_frame;

/* A nonterminal whose components are written at different times, or more than once. */
typedef struct {
    uint32_t nonterminal, rule; /* the rule is GRAMMAR_NONE until it is chosen */
    uint32_t slack, turn;
    uint32_t first_child, first_span;
} derive_tuple;

typedef struct {
    uint32_t start, end; /* GRAMMAR_NONE until it is written */
} derive_span;

typedef struct {
    sampler_menu menu;
    rng random;
    size_t max_length;
    VEC(derive_turn) route; /* choices that are forced, from the top down */
    bool notes_rules;
    bool is_tight; /* gaps are left empty */
    /* What derivations append to: */
    vec_u32 tokens, boundaries, rules_used;
    size_t effort; /* lines begun; the caller resets it */
    /* Working memory: */
    int64_t room; /* what the length may still exceed the least by */
    VEC(derive_frame) frames;
    VEC(derive_tuple) tuples;
    VEC(derive_span) spans;
} derivation;

enum {
    DERIVE_MAX_EFFORT = 1 << 24
};

/* Appends a string of the nonterminal, unless it gets too long or takes too much effort. */
MUST_USE educe_status derive(educe_job *job, derivation *work, uint32_t nonterminal, uint32_t slack,
                             bool *finished);
void derivation_release(derivation *work);

#endif
