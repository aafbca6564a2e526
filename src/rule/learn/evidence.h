/* How well a rule explains the labels, in bits.
 *
 * A yes is taken to be drawn from the positions that the rule picks, and a no from the others, but
 * for errors at an unknown rate. So the fewer positions a rule picks, the more it gains from each
 * yes that it gets right: the unlabelled data speaks against a rule that is too wide, even if no
 * label does. Rules are evaluated on a universe of the labels and a sample of that data. */
#ifndef RULE_LEARN_EVIDENCE_H
#define RULE_LEARN_EVIDENCE_H

#include "rule/learn/excerpt.h"

typedef struct {
    int32_t position;
    bool yes;
    float weight;
    uint32_t run;  /* shared by neighbours that say the same, and are hardly separate evidence */
    uint32_t slot; /* in the universe */
} learn_label;

typedef VEC(learn_label) learn_labels;

typedef struct {
    learn_labels labels; /* ascending */
    float yes_weight, no_weight;
    bool whole_records; /* the universe holds only first positions */
    learn_places universe;
    size_t words;               /* of a bit set over the universe */
    uint64_t *seen, *elsewhere; /* the unlabelled sample, inside and outside the labelled region */
    float seen_count, elsewhere_count;
    float label_share; /* what one label counts for in the sample of the region */
} learn_evidence;

/* Finds the runs among ascending labels, and lowers the weights in long ones. */
MUST_USE educe_status learn_weigh_runs(educe_job *job, const learn_excerpt *excerpt,
                                       learn_labels *labels);

/* `evidence` starts as {0} but for its labels and `whole_records`, and is released even after a
 * failure. */
MUST_USE educe_status learn_evidence_prepare(educe_job *job, const learn_excerpt *excerpt,
                                             learn_evidence *evidence);
void learn_evidence_release(learn_evidence *evidence);

static inline float learn_seen_total(const learn_evidence *evidence) {
    return evidence->seen_count + evidence->label_share * (float)evidence->labels.count;
}

/* What a rule picks. */
typedef struct {
    float yes, no; /* the weight of such labels */
    float seen;    /* positions of the region's sample, labels included */
    float elsewhere;
    uint32_t errors;
} learn_tally;

learn_tally learn_tally_of(const learn_evidence *evidence, const uint64_t *picked);

/* The gain of a label in each of the four cases, for a rule that picks `seen`. */
typedef struct {
    float right_yes, right_no, wrong_yes, wrong_no;
} learn_rewards;

learn_rewards learn_rewards_for(const learn_evidence *evidence, float seen);

/* The bits, below 0, that it takes to say which labels of one class are wrong. */
float learn_error_bits(float wrong, float total);

/* `error_bits` is the sum for both classes. */
static inline float learn_gain_from(const learn_evidence *evidence, float yes, float no,
                                    const learn_rewards *rewards, float error_bits) {
    /* A rule that has it backwards would gain from its errors. */
    if (yes * evidence->no_weight < no * evidence->yes_weight)
        return -(evidence->yes_weight + evidence->no_weight) - 100;
    return error_bits + yes * rewards->right_yes + no * rewards->wrong_no +
           (evidence->yes_weight - yes) * rewards->wrong_yes +
           (evidence->no_weight - no) * rewards->right_no;
}

float learn_gain(const learn_evidence *evidence, learn_tally tally);

/* The bits of gain that a bit of a rule's cost must bring. */
float learn_price(void);

#endif
