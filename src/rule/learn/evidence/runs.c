/* Fifty yeses inside one gene, one quotation or one burst of errors are not fifty pieces of
 * evidence: a junk clause that happens to cover the stretch would get them all. So the labels are
 * cut into runs, by the likeliest path of a two-state chain with noise, which keeps a wrong label
 * from breaking its run. What a run tells is where it ends, so the weight of its labels falls with
 * their depth in it, and adds up to about the logarithm of its length. */
#include "rule/learn/evidence/evidence.h"

#include <math.h>

#define FULL_FOCUS_DEPTH 2.0F
/* In bits, by which a chain must beat independent draws. */
#define CLEAR_LEAD 5

typedef struct {
    double change, slip; /* probabilities */
} chain_model;

static bool starts_record(const learn_excerpt *excerpt, const learn_labels *labels, size_t i) {
    return !i || excerpt->record_first[labels->items[i].position] > labels->items[i - 1].position;
}

/* Returns the bits of the best path, and leaves its states in `states`. */
static double decode(const learn_excerpt *excerpt, const learn_labels *labels, chain_model model,
                     uint8_t *states) {
    double change = -log2(model.change), stay = -log2(1 - model.change);
    double slip = -log2(model.slip), keep = -log2(1 - model.slip), bits[2] = {0, 0};
    for (size_t i = 0; i < labels->count; i++) {
        bool fresh = starts_record(excerpt, labels, i);
        double next[2];
        states[i] = 0; /* for now, bit s says that state s was reached from the other */
        for (int state = 0; state < 2; state++) {
            double staying = bits[state] + (fresh ? 1 : stay);
            double changing = bits[!state] + (fresh ? 1 : change);
            states[i] |= (uint8_t)((changing < staying) << state);
            next[state] = MIN(staying, changing) + (labels->items[i].yes == state ? keep : slip);
        }
        memcpy(bits, next, sizeof bits);
    }
    int state = bits[1] < bits[0];
    for (size_t i = labels->count; i--;) {
        int changed = states[i] >> state & 1;
        states[i] = (uint8_t)state;
        state ^= changed;
    }
    return MIN(bits[0], bits[1]);
}

static double independent_bits(const learn_labels *labels) {
    double yes = 0.5, total = (double)labels->count + 1;
    for (size_t i = 0; i < labels->count; i++)
        yes += labels->items[i].yes;
    return -yes * log2(yes / total) - (total - yes) * log2(1 - yes / total);
}

/* Whether any chain explains the labels clearly better than independent draws do. */
static bool find_states(const learn_excerpt *excerpt, const learn_labels *labels, uint8_t *states) {
    static const double changes[] = {0.003, 0.01, 0.03, 0.08, 0.16, 0.3};
    static const double slips[] = {0.001, 0.04, 0.12};
    double least = independent_bits(labels) - CLEAR_LEAD;
    chain_model best = {0};
    for (size_t c = 0; c < COUNT_OF(changes); c++)
        for (size_t s = 0; s < COUNT_OF(slips); s++) {
            chain_model model = {changes[c], slips[s]};
            double bits = decode(excerpt, labels, model, states);
            if (bits < least) {
                least = bits;
                best = model;
            }
        }
    if (best.change > 0)
        decode(excerpt, labels, best, states);
    return best.change > 0;
}

educe_status learn_find_runs(educe_job *job, const learn_excerpt *excerpt, learn_labels *labels) {
    AUTO_FREE uint8_t *states = NULL;
    TRY(ALLOCATE(job, states, labels->count));
    bool has_runs = find_states(excerpt, labels, states);
    uint32_t run = 0;
    for (size_t begin = 0, end = 1; begin < labels->count; begin = end++, run++) {
        while (has_runs && end < labels->count && states[end] == states[begin] &&
               !starts_record(excerpt, labels, end))
            end++;
        for (size_t i = begin; i < end; i++) {
            labels->items[i].run = run;
            labels->items[i].focus =
                MIN(1, FULL_FOCUS_DEPTH / (float)(MIN(i - begin, end - 1 - i) + 1));
        }
    }
    return EDUCE_OK;
}
