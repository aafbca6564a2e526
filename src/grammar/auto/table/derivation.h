/* One derivation of a short word, as the list of the items that it uses, parents first. */
#ifndef GRAMMAR_AUTO_DERIVATION_H
#define GRAMMAR_AUTO_DERIVATION_H

#include "grammar/auto/table/learner.h"

typedef struct {
    uint16_t owner, index; /* the rule and its item; NO_RULE for the root */
    uint16_t slot, filler; /* NO_SLOT and NO_RULE for a literal */
    uint16_t end;          /* of its descendants in the list */
    uint8_t gap_from, from, to;
    uint8_t depth;
} derived;

/* Each letter belongs to one leaf, and no rule is a lone slot. */
typedef struct {
    derived parts[3 * BYTESET_SIZE];
    size_t count;
} derivation;

/* False if the word is long, blank or not parsed. Recursion is at most as deep as the word is
 * long. */
bool auto_derive(learner *l, word w, derivation *tree);

/* The gap before a part. */
gap *auto_gap_before(model *grammar, derived part);

/* The places from which the item, or the gap, leads to one of `ends`, among `starts`. */
byteset auto_before_item(const learner *l, const rule *owner, size_t index, byteset starts,
                         byteset ends);
byteset auto_before_gap(const learner *l, gap kind, byteset starts, byteset ends);

#endif
