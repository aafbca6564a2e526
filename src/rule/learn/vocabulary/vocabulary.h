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

enum {
    LEARN_MOST_VIEWS = 5,
    LEARN_USUAL_WINDOWS = 3
};

/* The positions, ordered so that those of one record with the same cell lie together. */
typedef struct {
    const learn_column *column; /* NULL in the first view, whose groups are the records */
    int32_t *position_at, *place_of;
    int32_t *group_first, *group_last; /* places, by position */
} learn_view;

/* The durations that a rule may name, ascending. */
typedef struct {
    int64_t nanoseconds;
    float cost;
} learn_duration;

enum {
    LEARN_MOST_DURATIONS = 127
};

typedef struct {
    VEC(learn_letter) letters; /* cheapest first */
    VEC(learn_scale) scales;   /* that of the ranks is the last */
    learn_view views[LEARN_MOST_VIEWS];
    size_t view_count;
    learn_duration durations[LEARN_MOST_DURATIONS];
    int32_t duration_count;                     /* 0 without a clock */
    int32_t usual_windows[LEARN_USUAL_WINDOWS]; /* numbers of durations from 1, to try first */
    arena letter_pool, scale_pool;
    struct learn_lexicon *lexicon; /* all the tests, of which the letters are chosen */
} learn_vocabulary;

/* Does all the work that needs no labels. `vocabulary` starts as {0}, and is released even after a
 * failure. */
MUST_USE educe_status learn_vocabulary_mine(educe_job *job, const learn_excerpt *excerpt,
                                            learn_vocabulary *vocabulary);
/* Chooses the letters and the parameters' cuts anew, for labels at the positions `labelled`. A test
 * that two of `wanted` pass is kept, however rare. */
MUST_USE educe_status learn_vocabulary_choose(educe_job *job, learn_places labelled,
                                              learn_places wanted, learn_vocabulary *vocabulary);
void learn_vocabulary_release(learn_vocabulary *vocabulary);

/* Room for an event's positions, with the two ends in place. `pool` may be NULL, and then
 * free(places->at - 1) releases it. */
MUST_USE educe_status learn_places_new(educe_job *job, arena *pool, int32_t count,
                                       learn_places *places);

/* views.c. Also sets the durations. */
MUST_USE educe_status learn_mine_views(educe_job *job, const learn_excerpt *excerpt,
                                       learn_vocabulary *vocabulary);

/* scales.c */
MUST_USE educe_status learn_mine_scales(educe_job *job, const learn_excerpt *excerpt,
                                        learn_vocabulary *vocabulary);
/* Adds or replaces the scale of the ranks. */
MUST_USE educe_status learn_mine_ranks(educe_job *job, const learn_excerpt *excerpt,
                                       learn_places labelled, learn_vocabulary *vocabulary);

#endif
