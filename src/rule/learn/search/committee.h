/* A few labels leave many rules standing. A score is the logarithm of a rule's posterior odds, so
 * the best rules that differ, each with its probability, stand for all that might be meant. */
#ifndef RULE_LEARN_COMMITTEE_H
#define RULE_LEARN_COMMITTEE_H

#include "rule/learn/search/search.h"

enum {
    LEARN_SEATS = 32
};

typedef struct {
    learn_scored scored;
    const uint64_t *picks;
    float weight; /* they add up to 1 */
} learn_member;

typedef struct {
    learn_member members[LEARN_SEATS]; /* best first */
    size_t count;
} learn_committee;

/* `order` are places in the pool, best first. A rule's weight halves with each `halving` bits by
 * which it scores below the best. */
MUST_USE educe_status learn_convene(learn_search *search, const vec_u32 *order, float halving,
                                    learn_committee *committee);

/* The F1 that these picks can expect, if one of the members is the truth. */
float learn_expected_f1(const learn_evidence *evidence, const learn_committee *committee,
                        const uint64_t *picks);

#endif
