/* The monoid of parameter placements (section 5 of the MSO paper), over the rule's own automaton.
 *
 * The element of a stretch of data is the set of all that can happen in it: for every way of
 * placing some parameters there, which ones they are and how the automaton's state changes.
 * Elements are built when first needed and numbered in that order, so numbers mean nothing outside
 * one monoid. */
#ifndef INDEX_MONOID_H
#define INDEX_MONOID_H

#include "base/intern.h"
#include "base/map.h"
#include "rule/automata/automaton.h"

enum {
    MONOID_IDENTITY = 0, /* the empty stretch, as an element and as a state map */
    MONOID_MAX_LETTERS = 64,
    MONOID_MAX_VARIABLES = 32,
    MONOID_MAX_ELEMENTS = 1000000,
    MONOID_MAX_BYTES = 384 << 20
};

/* A set of the rule's free variables: the instance variables from bit 0, then the parameters. */
typedef uint32_t variable_set;

typedef struct {
    uint32_t map; /* a function from states to states */
    variable_set placed;
} placement;

/* Sorted and without repeats. */
typedef struct {
    const placement *items;
    size_t count;
} placements;

typedef VEC(placement) placement_list;

typedef struct {
    const automaton *machine;
    unsigned variable_count; /* the tracks before the letters */
    variable_set placeable;
    /* Products leave out the placements that hold this variable, if any, with another. Those would
     * be most of them. */
    variable_set lone;
    interner maps, elements;
    map64 compositions, products, generators;
    interner marked_letters; /* (letters, marks), numbering `marked_maps` */
    vec_u32 marked_maps;
    uint32_t *new_map;
    vec_u64 new_element;
} monoid;

MUST_USE educe_status monoid_init(educe_job *job, const automaton *machine, unsigned variable_count,
                                  variable_set placeable, monoid *made);
void monoid_release(monoid *m);

static inline size_t monoid_size(const monoid *m) {
    return m->elements.keys.count;
}

static inline placements monoid_placements(const monoid *m, uint32_t element) {
    interned key = m->elements.keys.items[element];
    return (placements){key.bytes, key.size / sizeof(placement)};
}

/* A placement of exactly these variables. There is only one for none, and for a single position. */
static inline placement monoid_placing(const monoid *m, uint32_t element, variable_set placed) {
    placements all = monoid_placements(m, element);
    size_t i = 0;
    while (i + 1 < all.count && all.items[i].placed != placed)
        i++;
    return all.items[i];
}

/* The state after, by the state before. */
static inline const uint32_t *monoid_map(const monoid *m, uint32_t map) {
    return m->maps.keys.items[map].bytes;
}

/* The map of one position. Bit i of `letters` says whether the automaton's letter i holds. */
MUST_USE educe_status monoid_marked_map(educe_job *job, monoid *m, uint64_t letters,
                                        variable_set marks, uint32_t *map);
/* The element of one position. */
MUST_USE educe_status monoid_generator(educe_job *job, monoid *m, uint64_t letters,
                                       uint32_t *element);
MUST_USE educe_status monoid_multiply(educe_job *job, monoid *m, uint32_t left, uint32_t right,
                                      uint32_t *product);
/* One placement after another. They must place different variables. */
MUST_USE educe_status monoid_join(educe_job *job, monoid *m, placement left, placement right,
                                  placement *joined);

/* Build an element by content: add its placements, then finish it. */
MUST_USE educe_status monoid_add_placement(educe_job *job, monoid *m, variable_set placed,
                                           const uint32_t *states);
MUST_USE educe_status monoid_finish_element(educe_job *job, monoid *m, uint32_t *element);

/* The element of `m` that equals one of another monoid of the same automaton. `memo` belongs to
 * the pair of monoids. */
MUST_USE educe_status monoid_adopt(educe_job *job, monoid *m, const monoid *other, map64 *memo,
                                   uint32_t foreign, uint32_t *element);

#endif
