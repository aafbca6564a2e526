/* The search for a rule: a beam over ands and ors of atoms. Each step adds, replaces, refines or
 * drops one atom, and a rule's score is its gain less the price of its cost. */
#ifndef RULE_LEARN_SEARCH_H
#define RULE_LEARN_SEARCH_H

#include "base/map.h"
#include "rule/learn/search/propose.h"

/* Scores that differ by less are equal. */
#define LEARN_ROUNDING 0.01F

typedef struct {
    learn_id rule;
    float score;
    learn_tally tally;
    bool expanded;
} learn_scored;

typedef VEC(learn_scored) learn_rules;

typedef struct {
    learn_space space;
    learn_evidence evidence;
    learn_gap *gap;
    learn_events events;
    uint64_t last_work; /* at which the search ends */

    /* Of the rules that pick the same part of the universe, the best. */
    learn_rules pool;
    map64 pool_places;
    learn_scored settled; /* the answer, unless its rule is LEARN_FALSE */

    map64 pick_places; /* by expression */
    VEC(uint64_t *) picks;
    arena pick_room;

    map64 proposal_places; /* by gap */
    VEC(learn_proposal) proposals;
} learn_search;

/* `search` starts as {0} but for what learn_evidence_prepare needs. It must not move
 * afterwards, and is released even after a failure. */
MUST_USE educe_status learn_search_init(educe_job *job, const learn_excerpt *excerpt,
                                        const learn_vocabulary *vocabulary, learn_search *search);
void learn_search_release(learn_search *search);

/* pool.c */

/* The bit set over the universe where an expression holds. It lasts as long as the search. */
MUST_USE educe_status learn_picks_of(learn_search *search, learn_id id, const uint64_t **picks);
/* Scores a rule exactly and puts it into the pool. `scored` may be NULL. */
MUST_USE educe_status learn_offer(learn_search *search, learn_id rule, learn_scored *scored);

/* Places in the pool, best first. */
MUST_USE educe_status learn_rank_pool(const learn_search *search, vec_u32 *order);
/* Of the positions that either of two sets of picks holds, the share that both do. */
float learn_overlap_of(const learn_evidence *evidence, const uint64_t *a, const uint64_t *b);
/* Of the positions that either rule picks, the share that only one does. */
MUST_USE educe_status learn_disagreement(learn_search *search, learn_id first, learn_id second,
                                         float *share);

/* Whether the rule disagrees by at least `share` with each of the others that scores as well. */
MUST_USE educe_status learn_is_novel(learn_search *search, const learn_scored *rule,
                                     const learn_rules *others, float share, bool *novel);

/* score.c. The price is what the score takes off for the rule's cost. */
MUST_USE educe_status learn_score(learn_search *search, learn_id rule, learn_scored *scored);
float learn_price_of(const learn_search *search, learn_id rule);

/* search.c */

typedef struct {
    size_t beam, seeds;
    uint64_t work; /* see learn_space */
} learn_effort;

/* Opens the gap that is the whole rule. The proposal lasts until the search goes on. */
MUST_USE educe_status learn_propose_whole(learn_search *search, const learn_proposal **proposal);

/* Leaves what it finds in the pool. */
MUST_USE educe_status learn_search_run(learn_search *search, learn_effort effort);

/* lists.c. Offers `or`s of letters that cover the yeses. */
MUST_USE educe_status learn_offer_lists(learn_search *search);

/* choose.c */

typedef struct {
    float lead;        /* the bits that a rule gains beyond its price */
    float agreement;   /* the F1 that it can expect, if one of the good rules is the truth */
    bool is_imitation; /* then the truth is taken from a scorecard, and there is no lead */
} learn_belief;

MUST_USE educe_status learn_choose(learn_search *search, learn_scored *chosen,
                                   learn_belief *belief);

#endif
