/* What every way of fitting finds. */
#ifndef RULE_FIT_PROBLEM_OUTCOME_H
#define RULE_FIT_PROBLEM_OUTCOME_H

#include "rule/fit/problem/problem.h"

typedef struct {
    uint64_t first, last;
} position_range;

/* A label that the fit contradicts, or the part of a range that holds such labels. */
typedef struct {
    uint32_t label;
    uint32_t count;    /* of its wrong positions */
    uint64_t from, to; /* of a run; equal for an example */
    /* The automaton before the run, and after it the set of states that are accepted. */
    uint32_t state, future;
} wrong_label;

typedef VEC(wrong_label) wrong_labels;

typedef struct {
    uint64_t positions[MONOID_MAX_VARIABLES];
    position_range ranges[MONOID_MAX_VARIABLES]; /* over all the best fits */
    int64_t cost;
    wrong_labels overruled;
} fit_outcome;

static inline void fit_outcome_release(fit_outcome *outcome) {
    free(outcome->overruled.items);
}

static inline wrong_label wrong_example(const fit_example *example) {
    return (wrong_label){.label = example->label, .count = 1};
}

/* The position a fraction of the way through a range, rounded down. */
static inline uint64_t position_range_aim(position_range range, double fraction) {
    return range.first + (uint64_t)((double)(range.last - range.first) * fraction);
}

#endif
