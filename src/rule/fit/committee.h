/* A sample of the best fits, which vote on what to ask next. */
#ifndef RULE_FIT_COMMITTEE_H
#define RULE_FIT_COMMITTEE_H

#include "rule/fit/settle.h"

enum {
    COMMITTEE_SIZE = 32
};

typedef struct {
    uint64_t positions[COMMITTEE_SIZE][MONOID_MAX_VARIABLES]; /* by member and parameter */
} committee;

typedef struct {
    uint64_t ordinal;
    unsigned yes_votes;
} committee_verdict;

/* The size of the minority. */
static inline unsigned committee_split(unsigned yes_votes) {
    return MIN(yes_votes, COMMITTEE_SIZE - yes_votes);
}

/* For interleaved groups and for gauges, where the index cannot tell how an unlabelled position
 * fares: each member is matched against all the data. Leaves the verdict alone if they agree on
 * every unlabelled position. */
MUST_USE educe_status committee_vote_by_matching(educe_job *job, fit_problem *problem,
                                                 const committee *members,
                                                 committee_verdict *verdict);

#endif
