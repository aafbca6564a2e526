/* Seeded random rules, as text, over the whole language. */
#ifndef TESTS_SUPPORT_RANDOM_RULE_H
#define TESTS_SUPPORT_RANDOM_RULE_H

#include "base/random.h"
#include "base/text.h"

typedef struct {
    unsigned instances, parameters; /* at most four of each */
    unsigned size;                  /* about this many connectives, quantifiers and short forms */
    unsigned nesting;               /* of quantifiers and events; 0 stands for 2 */
    const char *alphabet;           /* plain letters; NULL stands for "abc" */
    unsigned reach;                 /* the largest offset, window or count; 0 stands for 3 */
    bool sets;                      /* one set quantifier at a time, so keep the words short */
    bool no_short_forms;
    bool no_starts;            /* for units that have none */
    bool no_parameter_offsets; /* parameters then occur only bare */
} random_rule_shape;

/* The caller frees the text. The parameters have no values. */
char *random_rule(rng *random, const random_rule_shape *shape);

#endif
