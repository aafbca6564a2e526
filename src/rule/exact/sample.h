/* What the exact learners know of the data and the labels, and what they answer. */
#ifndef RULE_EXACT_SAMPLE_H
#define RULE_EXACT_SAMPLE_H

#include "rule/logic/formula.h"

#include <educe/exact.h>

enum {
    EXACT_MAX_LETTERS = 1 << 16 /* for the logics that read all of the data */
};

/* Example i has the `arity` entries from i * arity in `positions` and `letters`. Positions are
 * numbered in the order by which parameters compare. A tuple that spans records is left out, since
 * no rule picks it. */
typedef struct {
    size_t arity, count;
    vec_u64 positions;
    vec_u32 letters;
    VEC(double) weights; /* positive for a yes, and negative for a no */
    interner alphabet;   /* the letters' texts */
    const char *column;

    /* All of the data, if it was read. */
    VEC(uint16_t) word;
    vec_u64 record_starts; /* and then the length of the word */
} exact_sample;

typedef struct {
    const formula *body; /* NULL if there is none */
    unsigned rank, parameter_count;
    uint64_t parameters[EDUCE_EXACT_MAX_PARAMETERS]; /* ascending */
    uint64_t size; /* about the number of its atoms, where exact_describe made it */
    uint64_t errors;
    double error_weight;
} exact_hypothesis;

void exact_sample_release(exact_sample *sample);

const formula *exact_letter_test(formula_store *store, const exact_sample *sample,
                                 uint32_t variable, uint32_t letter);

/* The examples' positions, ascending and without repeats. */
MUST_USE educe_status exact_sample_points(educe_job *job, const exact_sample *sample,
                                          vec_u64 *points);

/* How many of the points lie before a position. */
uint32_t exact_points_before(const vec_u64 *points, uint64_t position);

/* Each builds its formula in the store, with at most `parameters` parameters. */

/* intervals.c: Theorems 6 and 7 for one instance variable. The examples must ascend. */
MUST_USE educe_status exact_learn_intervals(formula_store *store, const exact_sample *sample,
                                            unsigned parameters, exact_hypothesis *out);
/* tuples.c: Theorem 6 for any arity. */
MUST_USE educe_status exact_learn_tuples(formula_store *store, const exact_sample *sample,
                                         unsigned parameters, exact_hypothesis *out);
/* search.c: first-order logic and MSO. It needs the whole word. */
MUST_USE educe_status exact_learn_by_types(formula_store *store, const exact_sample *sample,
                                           const educe_exact_options *options,
                                           exact_hypothesis *out);
/* Finds a first-order formula anew, for a rank and parameters that are known to fit. */
MUST_USE educe_status exact_describe_again(formula_store *store, const exact_sample *sample,
                                           exact_hypothesis *found);

#endif
