#include "rule/learn/evidence/evidence.h"

#include "base/bits.h"

#include <math.h>

/* The prior of an error rate: as if this many labels had been seen to be wrong, and right. */
#define PRIOR_WRONG 0.5
#define PRIOR_RIGHT 4.0
/* Labels are sought out near the border, or are slips. So chance is taken to get at least this
 * share of either class wrong, however little or much the rule picks. */
#define LEAST_CHANCE 0.25F
/* For the same reason, a no that a wide rule leaves out says little about its size. */
#define MOST_CHANCE_FOR_NOES 0.65F
#define BEYOND_THAT 0.3F

/* Questions are chosen to be answered either way, whatever share a rule picks. So the odds that
 * chance puts an asked label among the picks are only this power of the rule's odds. */
#define ASKED_POWER 0.4F

/* Of the picks between the first yes and the last, that have labels if those are all the hits. */
#define MOSTLY 0.7F

/* The part of the gain that comes from the patched rule. */
#define PATCHED_SHARE 0.8F

/* The bits for each doubling of a difference between the labelled region and the rest. */
#define DRIFT_BITS 2.0F
#define DARING_BITS 12.0F
#define MOST_DARING 0.25F     /* doublings */
#define SAMPLING_DOUBT 200.0F /* picks */

static double log2_beta(double a, double b) {
    int sign;
    return (lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign)) / M_LN2;
}

float learn_error_bits(float wrong, float total) {
    wrong = MAX(0, MIN(wrong, total));
    return (float)-log2_beta(wrong + PRIOR_WRONG, total - wrong + PRIOR_RIGHT);
}

static learn_chance chance_of(float wrong) {
    return (learn_chance){wrong, -log2f(1 - wrong), -log2f(wrong)};
}

learn_chances learn_chances_for(const learn_evidence *evidence, const learn_outcome *all,
                                float mass) {
    float share = (MIN(mass, all->mass) + 0.5F) / (all->mass + 1);
    if (evidence->sampling == LABELS_CENSUS)
        return (learn_chances){chance_of(1 - share), chance_of(share)};
    if (evidence->sampling == LABELS_ASKED)
        share = 1 / (1 + powf((1 - share) / share, ASKED_POWER));
    float damped = MIN(share, MOST_CHANCE_FOR_NOES + BEYOND_THAT * (share - MOST_CHANCE_FOR_NOES));
    return (learn_chances){chance_of(MAX(1 - share, LEAST_CHANCE)),
                           chance_of(MAX(damped, LEAST_CHANCE))};
}

float learn_unearned_bits(const learn_evidence *evidence, const learn_outcome *all) {
    return all->no * learn_chances_for(evidence, all, 0).no.right_bits;
}

float learn_outcome_gain(const learn_evidence *evidence, const learn_outcome *all,
                         learn_outcome picked) {
    learn_chances chances = learn_chances_for(evidence, all, picked.mass);
    float missed = all->yes - picked.yes;
    return learn_class_gain(chances.yes, missed, all->yes, learn_error_bits(missed, all->yes)) +
           learn_class_gain(chances.no, picked.no, all->no, learn_error_bits(picked.no, all->no)) -
           learn_unearned_bits(evidence, all);
}

static void add_to(learn_outcome *outcome, const learn_label *label, const learn_cell *cell,
                   float factor) {
    *(label->yes ? &outcome->yes : &outcome->no) += cell->is_picked ? factor * label->weight : 0;
    outcome->mass += factor * cell->picked_mass;
}

static void fill_cells(const learn_evidence *evidence, const uint64_t *picked) {
    size_t word = 0;
    int before_word = 0, inside = 0;
    for (size_t i = 0; i < evidence->labels.count; i++) {
        const learn_label *label = &evidence->labels.items[i];
        learn_cell *cell = &evidence->cells[i];
        for (; word < (cell->end - 1) / 64; word++)
            before_word += __builtin_popcountll(picked[word] & evidence->inside[word]);
        uint64_t last = picked[word] & evidence->inside[word] & bits_low(cell->end - 64 * word);
        int through_cell = before_word + __builtin_popcountll(last);
        cell->is_picked = bits_get(picked, label->slot);
        cell->picked_mass =
            (float)(through_cell - inside) + (cell->is_picked ? evidence->label_mass : 0);
        inside = through_cell;
    }
}

/* Drops the picks from the cells [begin, end), unless a label is among them. */
static void excuse(const learn_evidence *evidence, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        if (evidence->cells[i].is_picked)
            return;
    for (size_t i = begin; i < end; i++)
        evidence->cells[i].picked_mass = 0;
}

/* Whoever takes the first fifty hits of a search leaves the later ones unlabelled, which does not
 * make them noes. So if most picks from the first yes to the last are labelled, those beyond count
 * against the rule only if a no is among them. */
static void excuse_fringes(const learn_evidence *evidence) {
    const learn_label *labels = evidence->labels.items;
    size_t begin = 0, end = evidence->labels.count;
    while (begin < end && !labels[begin].yes)
        begin++;
    while (begin < end && !labels[end - 1].yes)
        end--;
    float picked = 0, labelled = 0;
    for (size_t i = begin + 1; i + 1 < end; i++) {
        picked += evidence->cells[i].picked_mass;
        labelled += evidence->cells[i].is_picked ? evidence->label_mass : 0;
    }
    if (labelled < MOSTLY * picked)
        return;
    excuse(evidence, 0, begin);
    excuse(evidence, end, evidence->labels.count);
}

learn_tally learn_tally_of(const learn_evidence *evidence, const uint64_t *picked) {
    learn_tally tally = {0};
    float mass = 0, elsewhere = 0;
    fill_cells(evidence, picked);
    for (size_t i = 0; i < evidence->labels.count; i++)
        mass += evidence->cells[i].picked_mass;
    if (!evidence->whole_records)
        excuse_fringes(evidence);
    for (size_t i = 0; i < evidence->labels.count; i++) {
        const learn_label *label = &evidence->labels.items[i];
        tally.errors += evidence->cells[i].is_picked != label->yes;
        add_to(&tally.whole, label, &evidence->cells[i], 1);
        add_to(&tally.focused, label, &evidence->cells[i], label->focus);
    }
    for (size_t word = 0; word < evidence->words; word++)
        elsewhere += (float)__builtin_popcountll(picked[word] & evidence->elsewhere[word]);
    tally.inside = mass > 0 ? mass / MAX(evidence->whole.mass, mass) : 0;
    tally.elsewhere =
        evidence->elsewhere_count > 0 ? elsewhere / evidence->elsewhere_count : tally.inside;
    return tally;
}

/* People label a part because they expect more of the same in the rest. A rule that picks a very
 * different share there has probably learned the part by heart. The prior is that the odds there
 * are within a factor of two, and halve in probability with each further doubling. The share there
 * is first drawn towards the one here, so that a sample with no pick proves little. */
static float drift_bits(const learn_evidence *evidence, learn_tally tally) {
    float here = (tally.inside * evidence->whole.mass + 0.5F) / (evidence->whole.mass + 1);
    float doubt = 1 + evidence->elsewhere_count / 50;
    float there = (tally.elsewhere * evidence->elsewhere_count + here * doubt) /
                  (evidence->elsewhere_count + doubt);
    float doublings = fabsf(log2f(here / (1 - here) * (1 - there) / there));
    return DRIFT_BITS * MIN(3 * evidence->unseen_share, 1) * MAX(0, doublings - 1);
}

/* No label vouches for what a rule picks elsewhere. So of two rules that are alike on the labelled
 * part, the one that picks less of the rest is a little safer. This only breaks ties: it is linear
 * in the logarithm of the excess up to MOST_DARING either way, and a shortfall beyond that is
 * drift, so its credit falls back to nothing at half the slope. */
static float daring_bits(const learn_evidence *evidence, learn_tally tally) {
    float expected = tally.inside * evidence->elsewhere_count + SAMPLING_DOUBT;
    float excess = log2f((tally.elsewhere * evidence->elsewhere_count + SAMPLING_DOUBT) / expected);
    float drift = MAX(-excess - MOST_DARING, 0);
    return DARING_BITS * (drift > 0 ? MIN(0, drift / 2 - MOST_DARING) : MIN(excess, MOST_DARING));
}

float learn_gain(const learn_evidence *evidence, learn_tally tally) {
    float gain = learn_outcome_gain(evidence, &evidence->focused, tally.focused);
    if (evidence->has_runs)
        gain += PATCHED_SHARE * (learn_patched_gain(evidence, tally.whole) - gain);
    return gain - drift_bits(evidence, tally) - daring_bits(evidence, tally);
}
