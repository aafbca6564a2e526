/* A fit as a row of steps: the data cut at the labelled positions, as in Lemma 12. */
#ifndef RULE_FIT_PROBLEM_PROBLEM_H
#define RULE_FIT_PROBLEM_PROBLEM_H

#include "rule/index/cursor.h"
#include "rule/labels/labels.h"

enum {
    FIT_MAX_BYTES = 512 << 20 /* for each of the tables of a fit */
};

educe_status fit_fail_budget(educe_job *job);

/* One position; a gap in which no example looks at anything but the parameters; or a run, which is
 * a stretch of one labelled range, and stands for an example at each of its positions. */
typedef struct {
    uint64_t from;    /* it ends where the next starts */
    uint64_t letters; /* of a position */
    uint32_t element;
    variable_set required; /* the parameters that were fixed at this position */
    uint32_t run;          /* the number of its label plus 1, or 0 */
} fit_step;

/* The last step only marks the end of the data. */
typedef struct {
    VEC(fit_step) steps;
    variable_set fixed;
} fit_layout;

/* An example sees the data differently from others, or from nobody, only from `opens` to `closes`:
 * between its own positions, or throughout its record if records interleave. */
typedef struct {
    uint64_t opens, closes;
    int64_t weight; /* in units of 1 / weight_scale, so that ties are exact */
    uint32_t label; /* its number in the label set */
    bool yes;
} fit_example;

/* {0} may be released. It must not move. */
typedef struct {
    const educe_index *index;
    index_cursor cursor;
    label_set labels;
    VEC(fit_example) examples; /* by `opens` */
    double weight_scale;
    fit_layout layout;
    const uint64_t *record_starts; /* by ordinal, if records interleave */
    bool by_boxes;                 /* the trellis cannot take it, or would be slow */
} fit_problem;

/* Without labels every hypothesis fits. */
MUST_USE educe_status fit_problem_init(educe_job *job, const educe_index *index,
                                       const educe_labels *labels, fit_problem *made);
void fit_problem_release(fit_problem *problem);

static inline size_t fit_step_count(const fit_layout *layout) {
    return layout->steps.count - 1;
}

size_t fit_step_at(const fit_layout *layout, uint64_t position);
MUST_USE educe_status fit_layout_copy(educe_job *job, const fit_layout *layout, fit_layout *copy);
void fit_layout_release(fit_layout *layout);

/* Makes the position a step of its own, and fixes the parameters there. */
MUST_USE educe_status fit_layout_fix(educe_job *job, fit_problem *problem, fit_layout *layout,
                                     uint64_t position, variable_set parameters);

/* Cuts a run into runs of one position. */
MUST_USE educe_status fit_layout_unroll(educe_job *job, fit_problem *problem, fit_layout *layout,
                                        size_t step);

static inline bool fit_step_allows(const fit_layout *layout, const fit_step *step, placement p) {
    return (p.placed & layout->fixed) == step->required;
}

/* How an example sees a step. */
typedef struct {
    bool plain; /* as the step's element has it */
    uint64_t letters;
    variable_set marks;
} fit_view;

fit_view fit_example_view(const fit_problem *problem, const fit_example *example,
                          const fit_step *step);

/* The state map that one of the step's placements has in a view. */
static inline MUST_USE educe_status fit_view_map(educe_job *job, monoid *m, const fit_view *view,
                                                 placement p, uint32_t *map) {
    *map = p.map;
    return view->plain ? EDUCE_OK
                       : monoid_marked_map(job, m, view->letters, view->marks | p.placed, map);
}

static inline const uint64_t *fit_example_ordinals(const fit_problem *problem,
                                                   const fit_example *example) {
    return problem->labels.ordinals.items + example->label * problem->labels.arity;
}

int64_t fit_label_weight(const fit_problem *problem, size_t label);

/* The ordinals from `first` up to `end` at which a parameter may be for a gauge to hold. */
typedef struct {
    int64_t first, end;
} ordinal_span;

ordinal_span fit_gauge_span(const fit_problem *problem, const gauge *measure, uint64_t instance);

/* Between the index's positions and ordinals. */
uint64_t fit_ordinal(const educe_index *index, uint64_t position);
uint64_t fit_position(const educe_index *index, uint64_t ordinal);

#endif
