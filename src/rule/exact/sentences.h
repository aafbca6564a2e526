/* Short sentences that tell two types of words apart: the winning moves of an Ehrenfeucht-Fraïssé
 * game, written down. A sentence is twice its number, plus 1 for its negation. Failures go to the
 * type store. */
#ifndef RULE_EXACT_SENTENCES_H
#define RULE_EXACT_SENTENCES_H

#include "rule/exact/sample.h"
#include "rule/exact/types.h"

/* In place of a variable: the edge of the record. */
#define SENTENCE_EDGE TERM_FIRST

/* Start with `types`. */
typedef struct {
    type_store *types;
    interner sentences;
    map64 truths, differences;
} sentence_store;

void sentence_store_release(sentence_store *store);

/* A sentence of the lowest possible rank that holds for one type and not for the other. */
uint32_t sentence_separate(sentence_store *store, uint32_t holds, uint32_t fails);

bool sentence_holds(sentence_store *store, uint32_t sentence, uint32_t type);

/* About the number of its atoms. */
uint32_t sentence_size(const sentence_store *store, uint32_t sentence);

/* The sentence, said of the positions strictly between two variables. */
const formula *sentence_formula(const sentence_store *store, formula_store *formulas,
                                const exact_sample *sample, uint32_t sentence, uint32_t left,
                                uint32_t right);

#endif
