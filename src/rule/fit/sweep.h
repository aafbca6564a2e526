/* The inside of trellis_build, for trellis_build.c and trellis_runs.c. */
#ifndef RULE_FIT_SWEEP_H
#define RULE_FIT_SWEEP_H

#include "rule/fit/trellis.h"

/* A configuration is an array that starts with these. The states of the open examples follow. */
enum {
    PLACED,
    STATE,
    FUTURE,
    HEAD
};

typedef struct {
    const uint32_t *words;
    size_t count;
    uint32_t number; /* in `layers`, if no example is open */
} layer;

typedef struct {
    const fit_example *example;
    fit_view view;
    const uint32_t *map; /* for one choice */
} open_example;

typedef struct {
    fit_problem *problem;
    const fit_layout *layout;
    trellis *t;
    monoid *m;
    variable_set parameters;
    bool all_fixed;

    layer current;
    VEC(open_example) open; /* those of the current layer, then those that the step opens */
    size_t carried;         /* how many of them the current layer holds */
    size_t next_example;
    vec_u32 outlooks;   /* by example */
    vec_u32 open_words; /* the current layer, if examples are open */

    interner next_layer;
    vec_u32 configuration;
    map64 piece_elements; /* by the letters of a few positions */
} sweep;

/* What a crossing without open examples depends on, besides the layer before it. */
typedef struct {
    enum {
        OVER_GAP,
        OVER_POSITION,
        OVER_PIECE, /* of a run */
        OVER_RUN
    } kind;
    uint32_t family_after;
    bool yes;
    uint64_t content[2];
} crossing_key;

/* Gives the place in `known_crossings`, which holds MAP_NONE if the crossing is new. */
MUST_USE educe_status sweep_look_up(educe_job *job, sweep *s, crossing_key key, uint32_t *place);
/* Moves to the layer after a crossing. */
void sweep_pass(sweep *s, uint32_t crossing);

/* These move on to the next layer. A wrong label costs 1. */
MUST_USE educe_status sweep_cross_labelled(educe_job *job, sweep *s, const fit_step *step,
                                           uint32_t family_after, bool yes, uint32_t *crossing);
MUST_USE educe_status sweep_cross_run(educe_job *job, sweep *s, const fit_step *step,
                                      uint32_t family_after, bool yes, uint32_t *crossing);

#endif
