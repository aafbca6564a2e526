/* All the phrases of a short form, by sets of places that are the bits of a word. A form may hold
 * categories, each of which stands for itself. Rules that are off do not count, and rules may be
 * added at the end for a moment without rules_changed, if they bring no new category. */
#ifndef GRAMMAR_AUTO_CATEGORIES_CHART_H
#define GRAMMAR_AUTO_CATEGORIES_CHART_H

#include "grammar/auto/categories/rules.h"

typedef struct {
    symbol name;
    uint8_t from, to;
} constituent;

typedef VEC(constituent) vec_constituents;

typedef struct {
    const production *rule;
    uint64_t depends; /* a bit for each category that may be read first, by its number */
} active_rule;

typedef struct {
    ruleset *g;
    uint64_t places[FIRST_CATEGORY]; /* by token, and all zero between calls */
    vec_u64 inside, outside;         /* by category and start: the ends */
    size_t row;                      /* places in the form */
    VEC(active_rule) active;         /* the rules whose tokens the form has */
} chart;

void chart_free(chart *c);

/* False for a form that is not short. */
bool chart_derives(chart *c, symbol top, span form);

/* Replaces the list by each category with each stretch that it derives. */
void chart_find_phrases(chart *c, span form, vec_constituents *found);

/* The same for the holes: `top` would derive the form if the category derived that stretch. */
void chart_find_holes(chart *c, symbol top, span form, vec_constituents *found);

#endif
