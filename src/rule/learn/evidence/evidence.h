/* How well a rule explains the labels, in bits.
 *
 * A rule picks the share s of the data. If the yeses had nothing to do with it, chance would put
 * each among the picks with probability s. Saying that k of n are there would then take
 *
 *     k log(1/s) + (n - k) log(1/(1 - s))
 *
 * bits. If instead the rule finds yeses at a rate of its own, with a beta prior, it takes
 * -log B(n - k + a, k + b). The difference is the gain from the yeses, and is about n times the
 * divergence of k/n from s. The noes give the same with the sides exchanged. So the fewer positions
 * a rule picks, the more each yes gains: the unlabelled data speaks against a rule that is too
 * wide, even if no label does.
 *
 * That is exact for a census. Three things depart from it for labels that were chosen:
 * - chance is not s itself (evidence.c, learn_chances_for);
 * - neighbours that agree count for less (runs.c), and a rule may be patched (patches.c);
 * - s is the share of the part that was looked at (region.c), and the rest should be like it.
 *
 * Rules are evaluated on a universe of the labels and a sample of the data (universe.c). */
#ifndef RULE_LEARN_EVIDENCE_H
#define RULE_LEARN_EVIDENCE_H

#include "rule/learn/excerpt/excerpt.h"

/* The bits of gain that a bit of a rule's cost must bring. It is below 1 because many rules say
 * nearly the same. */
#define LEARN_PRICE 0.9F

/* How the labelled positions were chosen. */
typedef enum {
    LABELS_SOUGHT, /* by someone who looked for yeses, and for noes */
    LABELS_CENSUS, /* not at all: nearly every position has a label */
    LABELS_ASKED,  /* by the questions of questions.h */
    LABELS_GUESSED /* at even steps among the yeses, and the noes, of a scorecard */
} learn_sampling;

typedef struct {
    int32_t position;
    bool yes;
    float weight;
    uint32_t run;  /* shared by neighbours that say the same, and are hardly separate evidence */
    float focus;   /* 1 near the ends of its run, and less further in */
    uint32_t slot; /* in the universe */
} learn_label;

typedef VEC(learn_label) learn_labels;

/* runs.c. Sets the run and the focus of ascending labels. */
MUST_USE educe_status learn_find_runs(educe_job *job, const learn_excerpt *excerpt,
                                      learn_labels *labels);

/* What a rule picks: the weight of the yeses and of the noes, and the mass of the labelled region,
 * in which a sampled position counts as 1. */
typedef struct {
    float yes, no, mass;
} learn_outcome;

/* A label, and the part of the universe that is nearer to it than to another. */
typedef struct {
    uint32_t end; /* slot */
    float mass;
    /* Scratch, about the rule that is being scored. */
    float picked_mass;
    bool is_picked;
    uint8_t from[3];
} learn_cell;

typedef struct {
    learn_labels labels; /* ascending */
    /* Positions that are left out altogether. As unlabelled data they would stand out wherever
     * labels are dense. */
    VEC(int32_t) held_out;
    bool whole_records; /* the universe holds only first positions */
    learn_sampling sampling;
    float yes_share;    /* of the data; only known in a census */
    size_t sample_size; /* at most, inside the labelled region */

    learn_places labelled, universe;
    size_t words;                 /* of a bit set over the universe */
    uint64_t *inside, *elsewhere; /* the unlabelled sample, in and out of the labelled region */
    float elsewhere_count;
    float unseen_share; /* of the data, outside that region */
    float label_mass;   /* what one position counts for in that sample */
    learn_cell *cells;

    /* Of the rule that picks everything; and the same with each cell times its label's focus. */
    learn_outcome whole, focused;
    float mass_near_yeses;
    bool has_runs;
} learn_evidence;

/* universe.c. `evidence` starts as {0} but for its fields up to `sample_size`, and is released even
 * after a failure. */
MUST_USE educe_status learn_evidence_prepare(educe_job *job, const learn_excerpt *excerpt,
                                             learn_evidence *evidence);
void learn_evidence_release(learn_evidence *evidence);

typedef struct {
    learn_outcome whole, focused;
    float inside, elsewhere; /* the shares of the two samples */
    uint32_t errors;
} learn_tally;

/* Also leaves the details in the cells. */
learn_tally learn_tally_of(const learn_evidence *evidence, const uint64_t *picked);

/* The gain of the rule that was tallied last. */
float learn_gain(const learn_evidence *evidence, learn_tally tally);
/* patches.c. A part of that. */
float learn_patched_gain(const learn_evidence *evidence, learn_outcome unpatched);

/* What chance alone would do with the labels of one class: it would get the share `wrong` of them
 * wrong. The two others are the bits that it takes to say that one is right, and wrong. */
typedef struct {
    float wrong, right_bits, wrong_bits;
} learn_chance;

typedef struct {
    learn_chance yes, no;
} learn_chances;

/* For a rule that picks this mass of `all`. */
learn_chances learn_chances_for(const learn_evidence *evidence, const learn_outcome *all,
                                float mass);

/* The bits that it takes to say which of the labels are wrong, at a rate that is not known. */
float learn_error_bits(float wrong, float total);

/* The gain from the labels of one class: the bits that chance needs for them, less `error_bits`. A
 * rule that does worse than chance would gain from that too, and loses a bit for each error more.
 */
static inline float learn_class_gain(learn_chance chance, float wrong, float total,
                                     float error_bits) {
    float excess = wrong - chance.wrong * total;
    float gain = (total - wrong) * chance.right_bits + wrong * chance.wrong_bits - error_bits;
    return excess > 0 ? MIN(gain, 0) - excess : gain;
}

/* What the rule that picks nothing gains from the noes. It is taken off every gain. */
float learn_unearned_bits(const learn_evidence *evidence, const learn_outcome *all);

float learn_outcome_gain(const learn_evidence *evidence, const learn_outcome *all,
                         learn_outcome picked);

#endif
