/* Counts the tuples that satisfy a formula, in one pass and without listing them. */
#ifndef RULE_MATCH_TUPLE_COUNT_H
#define RULE_MATCH_TUPLE_COUNT_H

#include "rule/match/query.h"

typedef unsigned __int128 match_total;

/* A count of 2^128 - 1 or more is EDUCE_LIMIT. */
MUST_USE educe_status match_count_tuples(educe_job *job, match_query *query, match_total *total);

#endif
