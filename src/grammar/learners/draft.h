/* A grammar over a signature, as a learner writes it: rules X0 <- f(X1, ..., Xn). Most of them are
 * redundant, so each has a mark for being chosen into the grammar that people get to see. */
#ifndef GRAMMAR_LEARNERS_DRAFT_H
#define GRAMMAR_LEARNERS_DRAFT_H

#include "base/map.h"
#include "grammar/form/graph.h"
#include "grammar/signatures/signature.h"

#define DRAFT_NONE UINT32_MAX
#define DRAFT_UNIT SIGNATURE_NONE /* the function of a rule X <- Y */

enum {
    DRAFT_START = 0 /* it has only unit rules */
};

typedef struct {
    uint32_t head, function;
    uint32_t children; /* where they begin in the draft's list */
    uint32_t next;     /* the rule before it with the same function and first child */
    uint32_t earlier;  /* how many of those there are */
    uint32_t twin;     /* the rule before it that differs only in its head */
    uint8_t arity;
    bool chosen;
} draft_rule;

typedef struct {
    signature *sig;
    vec_u32 shapes; /* of the nonterminals */
    VEC(draft_rule) rules;
    vec_u32 children;
    map64 last_rule;      /* by function and first child */
    map64 last_twin;      /* by a fingerprint of the function and all the children */
    uint64_t fingerprint; /* of all the rules in their order */
} draft;

MUST_USE educe_status draft_init(educe_job *job, signature *sig, draft *grammar);
void draft_release(draft *grammar);
size_t draft_bytes(const draft *grammar);

MUST_USE educe_status draft_add_nonterminal(educe_job *job, draft *grammar, uint32_t sort,
                                            uint32_t *nonterminal);

/* A rule that is there already is not added again. */
MUST_USE educe_status draft_add_rule(educe_job *job, draft *grammar, uint32_t head,
                                     uint32_t function, const uint32_t *children);
MUST_USE educe_status draft_add_unit(educe_job *job, draft *grammar, uint32_t head, uint32_t child);

/* Drops the rules that are not chosen. */
MUST_USE educe_status draft_keep_chosen(educe_job *job, draft *grammar);

/* Fills an empty graph, from each nonterminal to the rules that have it as a child. */
MUST_USE educe_status draft_find_users(educe_job *job, const draft *grammar, digraph *users);

/* Pass DRAFT_NONE as the first child of a constant. */
static inline uint32_t draft_last_rule(const draft *grammar, uint32_t function,
                                       uint32_t first_child) {
    return map_get(&grammar->last_rule, map_pair(function, first_child));
}

static inline uint64_t draft_body_key(uint32_t function, const uint32_t *children, size_t arity) {
    uint64_t key = hash_u64(map_pair(function, arity ? children[0] : DRAFT_NONE));
    for (size_t i = 1; i < arity; i++)
        key = hash_u64(key + children[i]);
    return key;
}

static inline const uint32_t *draft_children(const draft *grammar, uint32_t rule) {
    return grammar->children.items + grammar->rules.items[rule].children;
}

/* All the rules, or the chosen ones, in the one rule form. */
MUST_USE educe_status draft_lower(educe_job *job, const draft *grammar, const alphabet *letters,
                                  bool only_chosen, educe_grammar **out);

#endif
