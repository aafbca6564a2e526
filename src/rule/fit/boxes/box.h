/* The inside of the search of boxes.h. Its variables are the parameters and then the links. */
#ifndef RULE_FIT_BOXES_BOX_H
#define RULE_FIT_BOXES_BOX_H

#include "rule/fit/boxes/boxes.h"
#include "rule/fit/boxes/products.h"

typedef struct {
    layout_cut from, to;
    variable_set variables;
    uint32_t element;
} cell;

typedef struct {
    uint32_t first, end;
} span32;

/* A class has these words: its state before the first cell; then for each cell what it does there,
 * and the map up to the next cell; but after the last cell, its future. In a cell it does what the
 * data does (PLAIN), or has one map of its own, or one for each of the data's placements (TABLE and
 * a number in `tables`). The last is for a parameter whose place matters only by a letter or a
 * remainder, and whose cell would otherwise be halved in vain. */
enum {
    MOST_WORDS = 2 * MONOID_MAX_VARIABLES + 1
};

#define PLAIN UINT32_MAX
#define TABLE (UINT32_C(1) << 31)

typedef struct {
    uint32_t example;
    variable_set open; /* the variables of the cells that keep it unsettled; all for a gauge */
} unsettled_example;

typedef struct {
    int64_t yes, no;
} class_weights;

typedef struct {
    cell cells[MONOID_MAX_VARIABLES]; /* ascending, and apart */
    size_t cell_count;
    span32 dials[MONOID_MAX_VARIABLES];   /* the remainders left, by the dial's first gauge */
    span32 anchors[MONOID_MAX_VARIABLES]; /* by parameter: its part of the list in box_links */

    /* Each example is in one of these three. */
    int64_t certain; /* the weight of those that are wrong throughout */
    vec_u32 words;
    VEC(class_weights) classes;
    VEC(unsettled_example) unsettled;

    /* How many unsettled examples each cell and each dial keeps from settling. */
    uint32_t cell_blame[MONOID_MAX_VARIABLES], dial_blame[MONOID_MAX_VARIABLES];
    int64_t bound;
} box;

/* Where the links are, for each position of their parameter. */
typedef struct {
    uint32_t *places[MONOID_MAX_VARIABLES];  /* by link and position */
    uint32_t *anchors[MONOID_MAX_VARIABLES]; /* by parameter: all positions, in any order */
    spool store;
} box_links;

typedef struct {
    fit_problem *problem;
    const index_machine *machine;
    monoid *m;
    futures *future;
    uint32_t accepting;
    stretch_products products;
    box_links links;

    vec_u32 own_steps; /* on which examples have views of their own, ascending for each */
    span32 *own_spans; /* by example */
    interner views;    /* numbering `view_elements` */
    vec_u32 view_elements;
    interner tables;
    uint8_t dial_of[MONOID_MAX_VARIABLES]; /* by gauge: the first of that parameter and modulus */

    map64 class_numbers; /* by the hash of their words, for the box being filled */
    vec_u32 states;      /* scratch */
    vec_u32 choices; /* for each placement of half a cell, its number among those of the whole */
    wrong_labels *overruled; /* if not NULL, gets the examples that are wrong throughout a box */
} box_space;

static inline size_t box_width(const box *b) {
    return 2 * b->cell_count + 1;
}

static inline uint64_t cell_size(const cell *c) {
    return c->to.position - c->from.position;
}

static inline const cell *box_cell_of(const box *b, variable_set variable) {
    const cell *c = b->cells;
    while (!(c->variables & variable))
        c++;
    return c;
}

/* For the word of a cell that is not PLAIN, and the number of one of the cell's placements. */
static inline uint32_t box_own_map(const box_space *space, uint32_t word, size_t choice) {
    return word & TABLE ? ((const uint32_t *)space->tables.keys.items[word - TABLE].bytes)[choice]
                        : word;
}

/* The placements of an element that hold exactly these variables. */
placements placements_of(const monoid *m, uint32_t element, variable_set variables);

/* examples.c */

MUST_USE educe_status box_list_own_steps(educe_job *job, box_space *space);

/* Fills a box, whose cells have their elements, with what its parent held. They differ in a dial,
 * or in that the parent's cell `split` became those from that number on; otherwise `split` is past
 * the cells. Without a parent it takes all examples. */
MUST_USE educe_status box_fill(educe_job *job, box_space *space, const box *parent, size_t split,
                               box *child);

/* bound.c */

/* The least error on the examples that are not unsettled. If `best` is not NULL, it gets for each
 * cell the placements that have `b->bound`, which is then known already. */
MUST_USE educe_status box_bound(educe_job *job, box_space *space, box *b, placement_list *best);

/* links.c */

MUST_USE educe_status box_links_init(educe_job *job, box_space *space);
/* Narrows a box's anchors to those that put every link into its cell. False if none is left. Only
 * the `moved` variables have other cells than in its parent. */
bool box_links_narrow(box_space *space, box *b, variable_set moved);

#endif
