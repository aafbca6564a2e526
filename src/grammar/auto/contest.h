/* Runs the methods in turn, and keeps the best grammar. */
#ifndef GRAMMAR_AUTO_CONTEST_H
#define GRAMMAR_AUTO_CONTEST_H

#include "grammar/auto/core/inquiry.h"

typedef struct {
    string_list samples; /* valid ones, in any order and perhaps repeated */
    educe_encoding encoding;
    educe_oracle *oracle;
    const educe_grammar *start; /* to continue from, or NULL */
    string_list negatives;      /* invalid strings that the grammar must reject */
    uint64_t seed;
    double started, seconds; /* the clock at the start of the budget, and its length or 0 */
    uint64_t queries;        /* the budget */
} contest_task;

/* So many of so many. */
typedef struct {
    uint64_t accepted, trials;
} tally;

typedef struct {
    educe_grammar *grammar;  /* tidy and named, and without the unexplained samples */
    string_list unexplained; /* the distinct samples that it rejects, shortest first */
    tally recall;            /* of samples, before they were learned from */
    tally precision;         /* of generated strings, which no repair has seen */
    uint64_t check_queries;  /* for measuring that */
    educe_learning_end end;
} contest_entry;

typedef struct {
    contest_entry best;
    uint64_t queries; /* of all turns */
    VEC(educe_learning_step) history;
} contest_outcome;

static inline double tally_share(tally counted, double if_unmeasured) {
    return counted.trials ? (double)counted.accepted / (double)counted.trials : if_unmeasured;
}

void contest_entry_release(contest_entry *entry);
void contest_outcome_release(contest_outcome *outcome);

/* The outcome starts as zero, and is the caller's to release whatever happens. With EDUCE_LIMIT or
 * EDUCE_CANCELLED it may hold the best grammar so far. */
MUST_USE educe_status contest_run(educe_job *job, const contest_task *task,
                                  contest_outcome *outcome);

#endif
