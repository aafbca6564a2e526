/* What rules are made of: the letter tests and numeric scales found in the data.
 *
 * Everything has a cost, the bits that it takes to name it. Each kind of test has a fixed share of
 * the prior, which its members split by how often and how widely they occur. */
#ifndef RULE_LEARN_VOCABULARY_H
#define RULE_LEARN_VOCABULARY_H

#include "base/map.h"
#include "rule/learn/excerpt/excerpt.h"

typedef enum {
    LEARN_PASSES, /* the position passes `test` */
    LEARN_STARTS, /* test.text is spelled from `shift` positions back */
    LEARN_FIRST,  /* of its record */
    LEARN_LAST
} learn_letter_form;

typedef struct {
    learn_letter_form form;
    letter_test test;
    int32_t shift;
    /* For a regex: this text anywhere may pick the same positions, and would read better. */
    sequence_text core;
    const learn_column *column;
    float cost;
    uint64_t signature; /* a sum over its positions */
    uint32_t
        opposite; /* the number of the letter that holds just where this does not, or MAP_NONE */
    learn_places places;
} learn_letter;

typedef enum {
    SCALE_NUMBER, /* the value is a number */
    SCALE_INSIDE, /* it holds a whole number next to `context` */
    SCALE_LENGTH, /* in characters */
    SCALE_RANK    /* of the position: a cut is a parameter of the rule */
} learn_scale_kind;

typedef struct {
    double number;
    bool strict; /* the values above the cut exceed the number, rather than reach it */
    float cost;
} learn_cut;

enum {
    LEARN_MAX_CUTS = 500,
    LEARN_NO_GRADE = UINT16_MAX
};

/* A position's grade is the number of cuts that it lies above. */
typedef struct {
    learn_scale_kind kind;
    const learn_column *column;
    sequence_text context;
    bool context_follows;
    float cost;
    VEC(learn_cut) cuts;
    uint16_t *grades;
} learn_scale;

typedef struct {
    VEC(learn_letter) letters; /* cheapest first */
    VEC(learn_scale) scales;
    arena pool;
} learn_vocabulary;

/* `labelled` are the labels' positions. `wanted` is a bit set of positions: a test that two of them
 * pass is kept, however rare. `vocabulary` starts as {0}, and is released even after a failure. */
MUST_USE educe_status learn_vocabulary_mine(educe_job *job, const learn_excerpt *excerpt,
                                            learn_places labelled, const uint64_t *wanted,
                                            learn_vocabulary *vocabulary);
void learn_vocabulary_release(learn_vocabulary *vocabulary);

/* Room for an event's positions, with the two ends in place. `pool` may be NULL, and then
 * free(places->at - 1) releases it. */
MUST_USE educe_status learn_places_new(educe_job *job, arena *pool, int32_t count,
                                       learn_places *places);

/* scales.c */
MUST_USE educe_status learn_mine_scales(educe_job *job, const learn_excerpt *excerpt,
                                        learn_places labelled, learn_vocabulary *vocabulary);

#endif
