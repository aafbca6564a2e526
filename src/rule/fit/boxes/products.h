/* The element of any stretch of a layout, in a few multiplications. */
#ifndef RULE_FIT_BOXES_PRODUCTS_H
#define RULE_FIT_BOXES_PRODUCTS_H

#include "rule/fit/problem.h"

/* The cut before a position, and the step that holds that. The end is the layout's last step. */
typedef struct {
    uint64_t position;
    uint32_t step;
} layout_cut;

/* {0} may be released. */
typedef struct {
    fit_problem *problem;
    size_t group_count;
    uint32_t *heads, *tails; /* by step: from the start of its group through it, and from it on */
    uint32_t *table;         /* products of whole groups */
    interner parts;          /* of steps, numbering `part_elements` */
    vec_u32 part_elements;
} stretch_products;

MUST_USE educe_status products_init(educe_job *job, fit_problem *problem, stretch_products *made);
void products_release(stretch_products *p);

/* Reads the data only for cuts inside a step. */
MUST_USE educe_status products_between(educe_job *job, stretch_products *p, layout_cut from,
                                       layout_cut to, uint32_t *element);

static inline layout_cut layout_cut_at_step(const fit_layout *layout, uint32_t step) {
    return (layout_cut){layout->steps.items[step].from, step};
}

#endif
