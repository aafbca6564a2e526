/* Lists the places where one new rule would make the model parse a word. */
#ifndef GRAMMAR_AUTO_PLACE_H
#define GRAMMAR_AUTO_PLACE_H

#include "grammar/auto/table/learner.h"

/* The span [from, to) of the word goes into a slot. If `owner` is a rule, that slot is yet to be
 * made from its items [first, end). If `filler` is a rule, it derives the span already. */
typedef struct {
    uint16_t slot, owner, filler;
    uint8_t first, end, from, to;
    uint8_t depth;
    double price; /* a guess at how much longer the grammar gets */
    uint32_t order;
} placement;

typedef VEC(placement) placement_list;

site auto_placement_site(const model *grammar, placement at);

/* The cheapest first. The word must be short. `tight` holds the places at which it takes no gap, or
 * is NULL if they are not known. */
void auto_find_placements(learner *l, word w, const byteset *tight, placement_list *found);

#endif
