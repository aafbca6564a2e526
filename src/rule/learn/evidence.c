#include "rule/learn/evidence.h"
#include "rule/learn/tune.h"

#include "base/bits.h"
#include "base/random.h"

#include <math.h>

enum {
    SEEN_SAMPLE = 20000,
    ELSEWHERE_SAMPLE = 4000
};

/* The prior of an error rate: as if this many labels had been seen to be wrong, and right. */
#define PRIOR_WRONG TUNE("EA", 0.5)
#define PRIOR_RIGHT TUNE("EB", 4)
/* A wrong label may be a slip, drawn like the other class, or a hard case that was sought out. */
#define MOST_FOR_AN_ERROR TUNE("CAP", 1.5)

float learn_price(void) {
    return TUNE("LAM", 0.7);
}

static double log2_beta(double a, double b) {
    int sign;
    return (lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign)) / M_LN2;
}

float learn_error_bits(float wrong, float total) {
    wrong = MAX(0, MIN(wrong, total));
    return (float)log2_beta(wrong + PRIOR_WRONG, total - wrong + PRIOR_RIGHT);
}

learn_rewards learn_rewards_for(const learn_evidence *evidence, float seen) {
    float total = learn_seen_total(evidence), share = (MIN(seen, total) + 0.5F) / (total + 1);
    float picked = -log2f(share), left = -log2f(1 - share);
    return (learn_rewards){picked, left, MIN(left, MOST_FOR_AN_ERROR),
                           MIN(picked, MOST_FOR_AN_ERROR)};
}

learn_tally learn_tally_of(const learn_evidence *evidence, const uint64_t *picked) {
    learn_tally tally = {0};
    size_t labels = 0, seen = 0, elsewhere = 0;
    for (size_t i = 0; i < evidence->labels.count; i++) {
        const learn_label *label = &evidence->labels.items[i];
        bool is_picked = bits_get(picked, label->slot);
        labels += is_picked;
        tally.errors += is_picked != label->yes;
        *(label->yes ? &tally.yes : &tally.no) += is_picked ? label->weight : 0;
    }
    for (size_t i = 0; i < evidence->words; i++) {
        seen += (size_t)__builtin_popcountll(picked[i] & evidence->seen[i]);
        elsewhere += (size_t)__builtin_popcountll(picked[i] & evidence->elsewhere[i]);
    }
    tally.seen = (float)seen + evidence->label_share * (float)labels;
    tally.elsewhere = (float)elsewhere;
    return tally;
}

/* People label a part because they expect more of the same in the rest. A rule that picks a very
 * different share there has probably learned the part by heart. */
static float drift_bits(const learn_evidence *evidence, learn_tally tally) {
    float total = learn_seen_total(evidence), outside = evidence->elsewhere_count;
    float here = (tally.seen + 0.5F) / (total + 1);
    float there = (tally.elsewhere + here * (1 + outside * TUNE("DFLOOR", 0.02))) /
                  (outside * (1 + TUNE("DFLOOR", 0.02)) + 1);
    float odds_ratio = fabsf(log2f(here / (1 - here) * (1 - there) / there));
    return TUNE("DRIFT", 2) * MAX(0, odds_ratio - TUNE("DFREE", 1));
}

float learn_gain(const learn_evidence *evidence, learn_tally tally) {
    learn_rewards rewards = learn_rewards_for(evidence, tally.seen);
    float error_bits = learn_error_bits(evidence->yes_weight - tally.yes, evidence->yes_weight) +
                       learn_error_bits(tally.no, evidence->no_weight);
    return learn_gain_from(evidence, tally.yes, tally.no, &rewards, error_bits) -
           drift_bits(evidence, tally);
}

typedef enum {
    ROLE_NONE,
    ROLE_LABEL,
    ROLE_SEEN,
    ROLE_ELSEWHERE
} position_role;

static position_role role_if_sampled(const learn_excerpt *excerpt, bool whole_records, int32_t at) {
    if ((excerpt->reach && !bits_get(excerpt->sampled.items, (size_t)at)) ||
        (whole_records && excerpt->record_first[at] != at))
        return ROLE_NONE;
    return learn_region_holds(&excerpt->seen, learn_rank_at(excerpt, at)) ? ROLE_SEEN
                                                                          : ROLE_ELSEWHERE;
}

/* Keeps `wanted` of the `present` positions in a role, one at random from each equal part. */
static size_t thin_out(uint8_t *roles, int32_t size, position_role role, size_t present,
                       size_t wanted) {
    if (present <= wanted)
        return present;
    rng random = {role};
    size_t part = 0, passed = 0, next = rng_below(&random, present / wanted);
    for (int32_t at = 0; at < size; at++) {
        if (roles[at] != role)
            continue;
        if (passed++ != next) {
            roles[at] = ROLE_NONE;
            continue;
        }
        size_t begin = ++part * present / wanted, end = (part + 1) * present / wanted;
        next = begin + rng_below(&random, end - begin);
    }
    return wanted;
}

static educe_status list_universe(educe_job *job, const uint8_t *roles, int32_t size, size_t count,
                                  learn_evidence *evidence) {
    evidence->words = bits_words(count);
    TRY(ALLOCATE(job, evidence->universe.at, count));
    TRY(ALLOCATE(job, evidence->seen, evidence->words));
    TRY(ALLOCATE(job, evidence->elsewhere, evidence->words));
    learn_label *label = evidence->labels.items;
    for (int32_t at = 0; at < size; at++) {
        if (roles[at] == ROLE_NONE)
            continue;
        uint32_t slot = (uint32_t)evidence->universe.count++;
        evidence->universe.at[slot] = at;
        if (roles[at] == ROLE_LABEL)
            label++->slot = slot;
        else
            bits_set(roles[at] == ROLE_SEEN ? evidence->seen : evidence->elsewhere, slot);
    }
    return EDUCE_OK;
}

educe_status learn_evidence_prepare(educe_job *job, const learn_excerpt *excerpt,
                                    learn_evidence *evidence) {
    AUTO_FREE uint8_t *roles = NULL;
    TRY(ALLOCATE(job, roles, (size_t)excerpt->size));
    for (size_t i = 0; i < evidence->labels.count; i++) {
        const learn_label *label = &evidence->labels.items[i];
        roles[label->position] = ROLE_LABEL;
        *(label->yes ? &evidence->yes_weight : &evidence->no_weight) += label->weight;
    }
    size_t counts[ROLE_ELSEWHERE + 1] = {0};
    for (int32_t at = 0; at < excerpt->size; at++) {
        if (roles[at] != ROLE_LABEL)
            roles[at] = role_if_sampled(excerpt, evidence->whole_records, at);
        counts[roles[at]]++;
    }
    size_t seen = thin_out(roles, excerpt->size, ROLE_SEEN, counts[ROLE_SEEN], SEEN_SAMPLE);
    size_t elsewhere =
        thin_out(roles, excerpt->size, ROLE_ELSEWHERE, counts[ROLE_ELSEWHERE], ELSEWHERE_SAMPLE);
    uint64_t unlabelled = excerpt->reach && !evidence->whole_records
                              ? excerpt->seen.size - counts[ROLE_LABEL]
                              : counts[ROLE_SEEN];
    evidence->seen_count = (float)seen;
    evidence->elsewhere_count = (float)elsewhere;
    evidence->label_share = seen ? (float)seen / (float)unlabelled : 1;
    return list_universe(job, roles, excerpt->size, counts[ROLE_LABEL] + seen + elsewhere,
                         evidence);
}

void learn_evidence_release(learn_evidence *evidence) {
    free(evidence->labels.items);
    free(evidence->universe.at);
    free(evidence->seen);
    free(evidence->elsewhere);
}
