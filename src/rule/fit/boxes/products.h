/* The element of any stretch of a layout, in a few multiplications. */
#ifndef RULE_FIT_BOXES_PRODUCTS_H
#define RULE_FIT_BOXES_PRODUCTS_H

#include "rule/fit/problem/problem.h"

/* The cut before a position, and the step that holds that. The end is the layout's last step. */
typedef struct {
    uint64_t position;
    uint32_t step;
} layout_cut;

enum {
    TABULATED = 512 /* the first elements and maps, whose products skip the monoid's hashing */
};

/* {0} may be released. */
typedef struct {
    fit_problem *problem;
    size_t group_count;
    uint32_t *heads, *tails; /* by step: from the start of its group through it, and from it on */
    uint32_t *table;         /* products of whole groups */
    interner parts;          /* of steps, numbering `part_elements` */
    vec_u32 part_elements;
    uint32_t (*times)[TABULATED], (*joins)[TABULATED]; /* plus 1; or 0 while not known */
} stretch_products;

MUST_USE educe_status products_init(educe_job *job, fit_problem *problem, stretch_products *made);
void products_release(stretch_products *p);

static inline MUST_USE educe_status products_multiply(educe_job *job, stretch_products *p,
                                                      uint32_t left, uint32_t right,
                                                      uint32_t *product) {
    uint32_t *known = (left | right) < TABULATED ? &p->times[left][right] : NULL;
    if (known && *known) {
        *product = *known - 1;
        return EDUCE_OK;
    }
    TRY(monoid_multiply(job, &p->problem->cursor.m, left, right, product));
    if (known)
        *known = *product + 1;
    return EDUCE_OK;
}

/* One state map after another. */
static inline MUST_USE educe_status products_join(educe_job *job, stretch_products *p,
                                                  uint32_t first, uint32_t then, uint32_t *map) {
    uint32_t *known = (first | then) < TABULATED ? &p->joins[first][then] : NULL;
    placement joined = {known ? *known - 1 : MAP_NONE, 0};
    if (joined.map == MAP_NONE)
        TRY(monoid_join(job, &p->problem->cursor.m, (placement){first, 0}, (placement){then, 0},
                        &joined));
    if (known)
        *known = joined.map + 1;
    *map = joined.map;
    return EDUCE_OK;
}

/* Reads the data only for cuts inside a step. */
MUST_USE educe_status products_between(educe_job *job, stretch_products *p, layout_cut from,
                                       layout_cut to, uint32_t *element);

static inline layout_cut layout_cut_at_step(const fit_layout *layout, uint32_t step) {
    return (layout_cut){layout->steps.items[step].from, step};
}

#endif
