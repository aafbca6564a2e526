/* Finds promising fillings for a gap: new atoms (propose.c), and changes to one that stands there
 * (refine.c). */
#ifndef RULE_LEARN_PROPOSE_H
#define RULE_LEARN_PROPOSE_H

#include "rule/learn/search/gap.h"

typedef VEC(learn_candidate) learn_candidates;

typedef struct {
    learn_id id;
    float merit; /* the best score of an atom about it, in the current gap */
    bool live;   /* it showed some promise in the first gap */
} learn_event;

/* The events that atoms are first built on: letters, some of their opposites, and cuts. */
typedef struct {
    VEC(learn_event) all; /* cheapest first */
    bool screened;
} learn_events;

/* `events` starts as {0}. Free all.items even after a failure. */
MUST_USE educe_status learn_list_events(learn_space *space, learn_events *events);

typedef struct {
    learn_candidates candidates; /* best first, with a few of every family */
    vec_u32 promising;           /* events, the best and the cheapest in turn */
} learn_proposal;

MUST_USE educe_status learn_propose(learn_gap *gap, learn_events *events, learn_proposal *proposal);
void learn_proposal_release(learn_proposal *proposal);

/* Atoms of one family differ only in their events and constants. */
enum {
    LEARN_FAMILIES = 18
};

unsigned learn_family_of(const learn_node *atom);

/* votes.c. The best "at least k of these" over some events, with a score of minus infinity if all
 * are plain ands or ors. */
MUST_USE educe_status learn_propose_votes(learn_gap *gap, const vec_u32 *events,
                                          learn_candidate *best);

/* Appends the best atoms that are one step from this one. */
MUST_USE educe_status learn_refine(learn_gap *gap, learn_node atom, const vec_u32 *promising,
                                   learn_candidates *found);

/* Appends the rule with each nearby constant, if the site holds a comparison by size. */
MUST_USE educe_status learn_vary_constant(learn_gap *gap, learn_site site, vec_u32 *rules);

#endif
