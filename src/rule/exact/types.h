/* The types of words: two words have the same type of rank q if no sentence with q nested
 * quantifiers tells them apart.
 *
 * There is one type of rank 0. A type of rank q lists the ways to split the word at a letter, with
 * the types of rank q - 1 on both sides; and for MSO, the types of rank q - 1 that the word can
 * have once a set is marked on it. The type of a concatenation follows from those of its parts, so
 * the types of one rank form a monoid. They are built only as they are met.
 *
 * Like the formula builders, these calls fail quietly: they return type 0 from then on. */
#ifndef RULE_EXACT_TYPES_H
#define RULE_EXACT_TYPES_H

#include "base/intern.h"
#include "base/map.h"
#include "rule/automata/budget.h"

#include <educe/exact.h>

enum {
    TYPE_BITS = 22,
    TYPE_SET_SHIFT = 16, /* a letter's bit for the set at depth d is this plus d */
    /* At rank 2 a set can only count letters up to two, which positions can do as well. */
    TYPE_FIRST_SET_RANK = 3
};

typedef struct {
    uint32_t rank;
    uint32_t lower; /* the word's type of rank - 1 */
    uint32_t split_count, subset_count;
    uint64_t items[]; /* the splits and then the subsets' types, each in ascending order */
} word_type;

typedef struct {
    uint32_t letter, sides[2];
} word_split;

/* Start with `budget` and `sets`. */
typedef struct {
    automaton_budget *budget;
    bool sets;
    educe_status status;
    interner types;
    map64 products, letters;
    uint32_t empty[EDUCE_EXACT_MAX_RANK + 1];
    vec_u64 stack;
    size_t bytes; /* charged so far */
} type_store;

MUST_USE educe_status type_store_begin(type_store *store);
void type_store_release(type_store *store);

/* Keeps the first failure, and returns whether all is still well. */
bool type_note(type_store *store, educe_status status);

/* It never moves. */
static inline const word_type *type_get(const type_store *store, uint32_t type) {
    return store->types.keys.items[type].bytes;
}

word_split type_split(uint64_t item);

uint32_t type_of_letter(type_store *store, unsigned rank, uint32_t letter);
uint32_t type_product(type_store *store, uint32_t left, uint32_t right);
uint32_t type_of_word(type_store *store, unsigned rank, const uint16_t *word, size_t length);

#endif
