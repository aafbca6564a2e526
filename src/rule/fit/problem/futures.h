/* The backward sweep of a fit. Once the parameters after a cut are placed, all that matters of the
 * rest of the data is its future: the set of states from which it is accepted. */
#ifndef RULE_FIT_PROBLEM_FUTURES_H
#define RULE_FIT_PROBLEM_FUTURES_H

#include "rule/fit/problem/problem.h"

typedef struct {
    uint32_t states;    /* a number in `sets` */
    variable_set later; /* the parameters placed after the cut */
} future;

typedef struct {
    const future *items;
    size_t count;
} future_family;

/* An example's own future after a step, if no more parameters are placed but the fixed ones. */
typedef struct {
    uint32_t step, example, states;
} outlook_change;

/* Set `m`, and zero the rest. The sets and their memo serve any number of sweeps. */
typedef struct {
    monoid *m;
    interner sets, families;
    map64 preimages;
    map64 earlier; /* families, by an element and the family after it; for one sweep */
    vec_u64 scratch;

    vec_u32 family_at;           /* the futures that can occur before each step, and at the end */
    VEC(outlook_change) changes; /* of examples that span several steps; the latest step first */
} futures;

void futures_release(futures *f);

MUST_USE educe_status futures_sweep(educe_job *job, futures *f, const fit_problem *problem,
                                    const fit_layout *layout);

/* The family before a step of the layout that was swept last, from the one after it. */
MUST_USE educe_status futures_before(educe_job *job, futures *f, const fit_layout *layout,
                                     const fit_step *step, uint32_t after, uint32_t *before);

/* The set of the accepting states. */
MUST_USE educe_status futures_accepting(educe_job *job, futures *f, uint32_t *states);

/* The set of the states that `map` takes into a set. */
MUST_USE educe_status futures_preimage(educe_job *job, futures *f, uint32_t map, uint32_t states,
                                       uint32_t *before);

static inline bool futures_accept(const futures *f, uint32_t states, uint32_t state) {
    return bits_get(f->sets.keys.items[states].bytes, state);
}

/* The members of a family that place exactly these parameters. */
future_family futures_placing(const futures *f, uint32_t family, variable_set later);

#endif
