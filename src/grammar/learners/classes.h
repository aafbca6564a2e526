/* Classes of values that share a context, directly or through others.
 *
 * A large sample has tens of millions of decompositions, so only their 64-bit fingerprints are
 * kept, dealt into buckets by context so that each bucket is searched within the cache. */
#ifndef GRAMMAR_LEARNERS_CLASSES_H
#define GRAMMAR_LEARNERS_CLASSES_H

#include "grammar/learners/learning.h"

enum {
    CLASS_BUCKET_BITS = 10
};

/* {0} has every value in a class of its own. */
typedef struct {
    struct pair_block *buckets[1 << CLASS_BUCKET_BITS];
    arena blocks;
    map64 members;   /* from a value's fingerprint, if it shares a context, into `parents` */
    vec_u32 parents; /* a union-find forest */
} value_classes;

void classes_release(value_classes *state);
size_t classes_bytes(const value_classes *state);

/* Merges by the contexts of the shortest objects, up to about so many decompositions. */
MUST_USE educe_status classes_merge(educe_job *job, value_classes *state, const learning *run,
                                    const interner *objects, size_t max_decompositions);

/* The same for two values just if they are in one class. */
uint64_t classes_key(value_classes *state, const signature *sig, uint32_t value);

/* With a large vocabulary, few samples are alike in all but one place. But letters of one class can
 * stand for each other, which makes many more so. This merges by the run's objects with one letter
 * for each class, again while classes of letters merge, and leaves those objects in the empty
 * `patterns`. In a substitutable language they are members. It needs free letters. */
MUST_USE educe_status classes_merge_patterns(educe_job *job, value_classes *state,
                                             const learning *run, interner *patterns);

#endif
