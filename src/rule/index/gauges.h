/* A distance or a remainder between an instance variable and a parameter takes the automaton a
 * state for each value, and the monoid the square of that. A large one is therefore taken out of
 * the rule: it becomes a gauge, which the fit works out by arithmetic. The automaton is told the
 * outcome by a variable that is marked together with the instance variable, or else not at all. */
#ifndef INDEX_GAUGES_H
#define INDEX_GAUGES_H

#include "rule/logic/compile.h"

/* With d the ordinal of the instance less that of the parameter, it holds if low <= d <= high, if d
 * leaves the remainder, and if each of the two stays inside the data when moved by its offset. */
typedef struct {
    int64_t low, high;
    uint32_t instance, parameter;
    int32_t instance_offset, parameter_offset;
    uint32_t modulus, remainder; /* 1 and 0 for a distance */
} gauge;

#define GAUGE_FAR (INT64_MAX / 4)

typedef VEC(gauge) gauge_list;

typedef struct {
    size_t instance_count, parameter_count;
    size_t first_variable; /* gauge i is the parameter with this number plus i */
    record_mode records;
    uint32_t largest_kept; /* the automaton still counts up to this */
} gauge_request;

/* Replaces atoms that stand outside all quantifiers and short forms. */
MUST_USE educe_status gauges_extract(formula_store *store, const formula *prepared,
                                     gauge_request request, gauge_list *gauges,
                                     const formula **out);

#endif
