/* Earley's recogniser, for whole files. The grammar changes between most calls, so it is prepared
 * in microseconds, which the library's parser is not. */
#ifndef GRAMMAR_AUTO_CATEGORIES_RECOGNISER_H
#define GRAMMAR_AUTO_CATEGORIES_RECOGNISER_H

#include "grammar/auto/categories/rules.h"

#define PARSED SIZE_MAX

typedef struct {
    uint32_t dot, origin;
} earley_item;

typedef struct {
    ruleset *g;
    uint64_t version; /* of the rules that `flat` has, plus one */
    ruleset flat;
    /* The bodies in a row, each followed by its head. See recogniser.c for the numbers. */
    vec_u32 code;
    vec_u32 starts;      /* in `code`, in the order of flat.by_head */
    VEC(byteset) firsts; /* by place in `code`: the tokens that may be read next, modulo 256 */
    VEC(earley_item) now, next, waiting;
    vec_u32 first_waiting; /* by place in the input */
    vec_u32 predicted;     /* by category: the last place, plus one */
    map64 seen;            /* by item: the last place, plus one */
    uint64_t effort;       /* items so far */
} recogniser;

void recogniser_release(recogniser *r);

/* The place of the first token that no string of the grammar has after those before it; the size if
 * the string ends too soon; or PARSED. A parse that takes far more than linear time counts as that.
 */
size_t recogniser_error(recogniser *r, span string);

#endif
