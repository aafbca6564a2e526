/* No short rule is right about every gene or quotation, and where it is wrong it is wrong for a
 * whole stretch. If each label there counted as an error, any junk clause that happens to cover the
 * stretch would pay for itself. So a rule may be patched: overridden by yes or by no in stretches,
 * for the bits that it takes to say where they lie. A clause is then worth no more than the patches
 * that it saves.
 *
 * The best patches depend on the share that the patched rule picks, and that on the patches. A
 * Viterbi pass finds them for a given share, and a few passes settle both. */
#include "rule/learn/evidence/evidence.h"

#include <math.h>

enum {
    AS_RULE,
    ALL_NO,
    ALL_YES,
    STATES
};

enum {
    PASSES = 2
};

/* The prior against a rule that needs any patch. */
#define INEXACT_BITS 15.0F

typedef struct {
    learn_outcome outcome;
    float changes; /* of state */
} patching;

static bool picks_label(const learn_cell *cell, int state) {
    return state == AS_RULE ? cell->is_picked : state == ALL_YES;
}

static float mass_picked(const learn_cell *cell, int state) {
    return state == AS_RULE ? cell->picked_mass : state == ALL_YES ? cell->mass : 0;
}

/* Leaves in each cell the state that each state is best reached from. Returns the last state. */
static int decode(const learn_evidence *evidence, const patching *last) {
    const learn_outcome *whole = &evidence->whole;
    learn_chances chances = learn_chances_for(evidence, whole, last->outcome.mass);
    float errors = whole->yes - last->outcome.yes + last->outcome.no;
    float slip = log2f(MIN((errors + 1) / (whole->yes + whole->no + 10), 0.1F));
    float values[2][2] = {{chances.no.right_bits, chances.no.wrong_bits + slip},
                          {chances.yes.wrong_bits + slip, chances.yes.right_bits}};
    /* The bits that one more position among the picks loses: the derivative of
     * yeses * log(s) + noes * log(1 - s), in which a chance that is held at its bound has no part.
     */
    float share = (last->outcome.mass + 0.5F) / (whole->mass + 1);
    float per_mass = (whole->yes / (1 - chances.yes.wrong) * (chances.yes.wrong < 1.001F - share) -
                      whole->no / (1 - chances.no.wrong) * (chances.no.wrong < share + 0.001F)) /
                     whole->mass / (float)M_LN2;
    float change = 1 + log2f((float)evidence->labels.count / MAX(last->changes, 2) + 1);
    float bits[STATES] = {0, -change, -change};
    int best = AS_RULE;
    for (size_t i = 0; i < evidence->labels.count; i++) {
        const learn_label *label = &evidence->labels.items[i];
        learn_cell *cell = &evidence->cells[i];
        float by_changing = bits[best] - change;
        for (int state = 0; state < STATES; state++) {
            cell->from[state] = (uint8_t)(bits[state] >= by_changing ? state : best);
            bits[state] = MAX(bits[state], by_changing) - per_mass * mass_picked(cell, state) +
                          label->weight * values[label->yes][picks_label(cell, state)];
        }
        best = bits[ALL_NO] > bits[AS_RULE] ? ALL_NO : AS_RULE;
        best = bits[ALL_YES] > bits[best] ? ALL_YES : best;
    }
    return bits[AS_RULE] >= bits[best] - change ? AS_RULE : best;
}

static patching trace_back(const learn_evidence *evidence, int state) {
    patching found = {.changes = state != AS_RULE};
    for (size_t i = evidence->labels.count; i--;) {
        const learn_label *label = &evidence->labels.items[i];
        const learn_cell *cell = &evidence->cells[i];
        *(label->yes ? &found.outcome.yes : &found.outcome.no) +=
            picks_label(cell, state) ? label->weight : 0;
        found.outcome.mass += mass_picked(cell, state);
        found.changes += cell->from[state] != state;
        state = cell->from[state];
    }
    found.changes += state != AS_RULE;
    return found;
}

static float gain_of(const learn_evidence *evidence, const patching *patched) {
    float labels = (float)evidence->labels.count, changes = patched->changes;
    float where = learn_error_bits(changes, labels + 2) - learn_error_bits(0, labels + 2);
    return learn_outcome_gain(evidence, &evidence->whole, patched->outcome) -
           (changes > 0 ? INEXACT_BITS + where + changes : 0);
}

/* One search starts from the rule, and one from the labels, which matters if the rule is poor. */
float learn_patched_gain(const learn_evidence *evidence, learn_outcome unpatched) {
    patching starts[] = {{unpatched, 0}, {{evidence->whole.yes, 0, evidence->mass_near_yeses}, 8}};
    float best = gain_of(evidence, &starts[0]);
    for (size_t start = 0; start < COUNT_OF(starts); start++)
        for (int pass = 0; pass < PASSES; pass++) {
            starts[start] = trace_back(evidence, decode(evidence, &starts[start]));
            best = MAX(best, gain_of(evidence, &starts[start]));
            if (starts[start].changes == 0)
                break;
        }
    return best;
}
