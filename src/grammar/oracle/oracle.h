/* What learners use of an oracle, besides educe_oracle_ask and the budget of the public header. */
#ifndef ORACLE_ORACLE_H
#define ORACLE_ORACLE_H

#include "base/arena.h"

#include <educe/oracle.h>

/* Says which samples the oracle accepts, and gives a notice that names and explains each of the
 * others. If those are most, it fails as oracle_vet does. Vet the usable ones next. */
MUST_USE educe_status oracle_screen_samples(educe_job *job, educe_oracle *oracle,
                                            const educe_samples *samples, bool *usable);

/* Run before learning. Fails with EDUCE_BAD_ORACLE, in plain words, if the oracle rejects a sample
 * or accepts everything. It asks every sample, then doubtful strings until one is rejected, which
 * is usually the first. All of these count as probes. */
MUST_USE educe_status oracle_vet(educe_job *job, educe_oracle *oracle,
                                 const educe_samples *samples);

/* The same with the caller's doubtful strings, for an oracle that must not see junk. With none, it
 * checks only the samples. */
MUST_USE educe_status oracle_vet_with(educe_job *job, educe_oracle *oracle,
                                      const educe_samples *samples, const educe_string *doubtful,
                                      size_t count);

MUST_USE educe_status oracle_ask_one(educe_job *job, educe_oracle *oracle, const char *bytes,
                                     size_t size, bool *accepted);

typedef enum {
    ORACLE_UNKNOWN,
    ORACLE_REJECTED,
    ORACLE_ACCEPTED
} oracle_verdict;

/* The answer that this run already got, without asking. Answers that are only in the cache file do
 * not show, so that a resumed run takes the path of an uninterrupted one. */
oracle_verdict oracle_recall(const educe_oracle *oracle, const char *bytes, size_t size);

/* The memory that the answers take, for budgets. */
size_t oracle_bytes(const educe_oracle *oracle);

/* Collects queries to be asked together. {0} is empty. */
typedef struct {
    VEC(educe_string) queries;
    VEC(bool) accepted; /* one for each query, after oracle_batch_ask */
    arena pool;
} oracle_batch;

/* Copies the query. */
MUST_USE educe_status oracle_batch_add(educe_job *job, oracle_batch *batch, const char *bytes,
                                       size_t size);
MUST_USE educe_status oracle_batch_ask(educe_job *job, educe_oracle *oracle, oracle_batch *batch);
/* Leaves it empty, and ready for use again. */
void oracle_batch_release(oracle_batch *batch);

#endif
