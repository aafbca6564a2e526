/* Runs the methods in turn, and keeps the grammar that does best on samples that were held in
 * reserve, and on precision. */
#ifndef GRAMMAR_AUTO_CONTEST_CONTEST_H
#define GRAMMAR_AUTO_CONTEST_CONTEST_H

#include "grammar/auto/contest/entry.h"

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

typedef struct {
    contest_entry best;
    bool gave_up;     /* only for one turn: its method did, in favour of a rival */
    uint64_t queries; /* of all turns */
    VEC(educe_learning_step) history;
} contest_outcome;

void contest_outcome_release(contest_outcome *outcome);

/* The outcome starts as zero, and is the caller's to release whatever happens. Its grammar is NULL
 * if no method suits the samples. With EDUCE_LIMIT or EDUCE_CANCELLED it may be the best so far. */
MUST_USE educe_status contest_run(educe_job *job, const contest_task *task,
                                  contest_outcome *outcome);

#endif
