/* A small subsemigroup of a monoid, written out as a multiplication table. */
#ifndef INDEX_SEMIGROUP_H
#define INDEX_SEMIGROUP_H

#include "rule/index/monoid.h"

enum {
    SEMIGROUP_MAX = 64 /* so that a set of members is one word */
};

typedef struct {
    size_t size;
    bool too_large;
    uint32_t elements[SEMIGROUP_MAX]; /* in the monoid, by member number */
    uint8_t times[SEMIGROUP_MAX][SEMIGROUP_MAX];
} semigroup;

/* The member number of an element, or the size if it is none. */
size_t semigroup_find(const semigroup *s, uint32_t element);

/* Adds the element and all new products, or sets `too_large` once there are more than `cap`.
 * Members keep their numbers. {0} is the empty semigroup. */
MUST_USE educe_status semigroup_add(educe_job *job, semigroup *s, monoid *m, uint32_t element,
                                    size_t cap);

#endif
