/* An `or` of many literals at one place becomes one test, which the scan looks up by hashing. */
#ifndef STREAM_CHOICES_H
#define STREAM_CHOICES_H

#include "rule/logic/formula.h"

typedef struct {
    const letter_test *test;
    formula_term term;
} merged_test;

typedef VEC(merged_test) merged_tests;

/* Splits the parts of a disjunction into merged tests, which live in `pool`, and the rest. */
MUST_USE educe_status choices_merge(educe_job *job, arena *pool, const educe_data *data,
                                    const formula *disjunction, merged_tests *merged,
                                    formula_list *rest);

/* How many conjuncts from `first` on spell a word, which goes to `word`. */
size_t choices_spell(const formula *conjunction, uint32_t first, char *word, size_t room);

#endif
