/* The construction without its table: sifting (Kearns and Vazirani), for any signature.
 *
 * In a congruential grammar a nonterminal is a class of values that no context tells apart, and a
 * rule's right side lies in the class on its left. So a value needs no row of answers. It is sifted
 * down a tree of contexts that tell the known classes apart, and its leaf is its class. With
 * functions of one argument the mirror image holds, for classes of contexts and a tree of values.
 * What is sifted is an item here, and what it is sifted through is a test.
 *
 * A counterexample shows that some item does not belong with its class. A binary search along the
 * derivation finds that item and a test (Rivest and Schapire), which splits the leaf.
 *
 * Where an object has one derivation, every class is needed, so the sifter is eager: an item that
 * reaches an empty leaf founds a class. Elsewhere most classes are of no use and there is no end of
 * them, so as in Algorithm 3 only the values of positive counterexamples do. */
#ifndef GRAMMAR_LEARNERS_SIFTER_H
#define GRAMMAR_LEARNERS_SIFTER_H

#include "grammar/learners/learning.h"

#define SIFT_NONE UINT32_MAX
#define SIFT_DEAD (UINT32_MAX - 1) /* the leaf of the items that fail every test has no class */

typedef struct {
    uint32_t test;  /* SIFT_NONE at a leaf */
    uint32_t below; /* the node for rejected items, before that for accepted ones */
    uint32_t class; /* of a leaf, or SIFT_NONE while it is empty */
} sift_node;

/* Set the first three, and leave the rest {0}. */
typedef struct {
    learning *run;
    learner_side side; /* of the items */
    bool eager;
    VEC(sift_node) nodes;
    map64 roots;      /* by sort */
    vec_u32 reached;  /* by item: the node that it has come down to, plus 1 */
    vec_u32 names;    /* by class: the item that founded it */
    vec_u32 admitted; /* the values that may found a class, oldest first */
    map64 admissions;
    oracle_batch batch;
} sifter;

/* sifter.c */

void sifter_release(sifter *sieve);
size_t sifter_bytes(const sifter *sieve);

/* Grows with all that changes the hypothesis. */
static inline size_t sifter_size(const sifter *sieve) {
    return sieve->nodes.count + sieve->names.count;
}

MUST_USE educe_status sifter_ask(educe_job *job, sifter *sieve, uint32_t item, uint32_t test,
                                 bool *accepted);

/* Brings the items to their leaves, asking in batches. It leaves the list empty. */
MUST_USE educe_status sifter_sift_all(educe_job *job, sifter *sieve, vec_u32 *items);
MUST_USE educe_status sifter_leaf_of(educe_job *job, sifter *sieve, uint32_t item, uint32_t *leaf);

/* SIFT_NONE if it has none. It founds one if it may. */
MUST_USE educe_status sifter_class_of(educe_job *job, sifter *sieve, uint32_t item,
                                      uint32_t *class);

/* Splits the item's leaf by a test that tells it from the name of the class there, or that accepts
 * it if the leaf is dead. */
MUST_USE educe_status sifter_split(educe_job *job, sifter *sieve, uint32_t item, uint32_t test);

/* A test that tells apart two items of one sort at different leaves. */
MUST_USE educe_status sifter_find_test(educe_job *job, sifter *sieve, uint32_t first,
                                       uint32_t second, uint32_t *test);

/* sifted_rules.c */

/* How many right sides there are to sift. */
MUST_USE educe_status sifter_count_candidates(educe_job *job, sifter *sieve, double *candidates);

/* Fills an empty draft, in which class n is nonterminal n + 1. */
MUST_USE educe_status sifter_find_rules(educe_job *job, sifter *sieve, draft *grammar);

/* sifted_repair.c */

/* For an eager sifter: splits classes until the hypothesis is right about the object. */
MUST_USE educe_status sifter_agree(educe_job *job, sifter *sieve, token_string object, bool member);

/* For the others: given a derivation of a rejected object, splits a class that it relies on. */
MUST_USE educe_status sifter_refute(educe_job *job, sifter *sieve, const hypothesis *guess,
                                    derivation_item root);

/* sifted_members.c */

/* Admits the values of a member, and splits classes until the hypothesis derives it. `fitted` is
 * false if it gave up, as there are too many of either for sifting to pay. */
MUST_USE educe_status sifter_admit(educe_job *job, sifter *sieve, token_string object,
                                   bool *fitted);

/* Lets the admitted values found the classes that splits have made room for. */
MUST_USE educe_status sifter_seat_admitted(educe_job *job, sifter *sieve);

#endif
