#include "rule/learn/search/committee.h"

#include <math.h>

enum {
    MOST_APPLICANTS = 400,
    MOST_HALVINGS = 10 /* a thousandth of a vote changes nothing */
};

/* Most of the pool are slight variations of a few rules, which would take all the seats. */
#define LEAST_DIFFERENCE 0.05F

educe_status learn_convene(learn_search *search, const vec_u32 *order, float halving,
                           learn_committee *committee) {
    float total = 0;
    committee->count = 0;
    for (size_t i = 0; i < MIN(order->count, MOST_APPLICANTS); i++) {
        learn_member applicant = {.scored = search->pool.items[order->items[i]]};
        float behind = search->pool.items[order->items[0]].score - applicant.scored.score;
        if (committee->count == LEARN_SEATS || behind > MOST_HALVINGS * halving)
            break;
        TRY(learn_picks_of(search, applicant.scored.rule, &applicant.picks));
        bool differs = true;
        for (size_t seat = 0; seat < committee->count && differs; seat++)
            differs = learn_overlap_of(&search->evidence, applicant.picks,
                                       committee->members[seat].picks) <= 1 - LEAST_DIFFERENCE;
        if (!differs)
            continue;
        total += applicant.weight = exp2f(-behind / halving);
        committee->members[committee->count++] = applicant;
    }
    for (size_t seat = 0; seat < committee->count; seat++)
        committee->members[seat].weight /= total;
    return EDUCE_OK;
}

float learn_expected_f1(const learn_evidence *evidence, const learn_committee *committee,
                        const uint64_t *picks) {
    float sum = 0;
    for (size_t seat = 0; seat < committee->count; seat++) {
        /* With both = b and either = e, F1 is 2b / (b + e). */
        float overlap = learn_overlap_of(evidence, picks, committee->members[seat].picks);
        sum += committee->members[seat].weight * 2 * overlap / (1 + overlap);
    }
    return sum;
}
