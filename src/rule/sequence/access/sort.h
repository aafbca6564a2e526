/* Sorts the positions of data by the key `sort_by`, stably. Keys are read in parallel, added in
 * file order, and merged at the end. */
#ifndef SEQUENCE_ACCESS_SORT_H
#define SEQUENCE_ACCESS_SORT_H

#include "rule/sequence/values/clock.h"
#include "rule/sequence/values/numbers.h"

/* {0} may be released. */
typedef struct {
    seq_clock clock;
    seq_number_column numbers;
    _Atomic unsigned style;
    _Atomic unsigned twelfths; /* of the year, in which keys without a year lie; or HAS_YEARS */
    spool keys;
    letter_number last;
} seq_sorter;

/* One thread's. {0} is ready. */
typedef struct {
    seq_numbers all; /* a time is its seconds, with its nanoseconds as the excess */
    seq_stamps stamps;
    vec_u64 others; /* the keys that are no times */
} seq_sort_keys;

MUST_USE educe_status seq_sorter_init(educe_job *job, educe_data *data, seq_sorter *sorter);
MUST_USE educe_status seq_sorter_read(educe_job *job, seq_sorter *sorter, seq_piece *piece,
                                      seq_sort_keys *keys);
MUST_USE educe_status seq_sorter_add(educe_job *job, seq_sorter *sorter, seq_sort_keys *keys);
MUST_USE educe_status seq_sorter_finish(educe_job *job, seq_sorter *sorter,
                                        seq_permutation *sorting);
void seq_sorter_release(seq_sorter *sorter);
void seq_sort_keys_release(seq_sort_keys *keys);

/* For grouping too. */

static inline educe_status seq_allocate_numbers(educe_job *job, spool *store, uint64_t count,
                                                uint32_t **numbers) {
    void *bytes;
    TRY(spool_zeroed(job, store, count * sizeof **numbers, &bytes));
    *numbers = bytes;
    return EDUCE_OK;
}

static inline educe_status seq_check_now_and_then(educe_job *job, const char *stage, uint64_t step,
                                                  uint64_t steps) {
    return step % (1 << 20) ? EDUCE_OK : job_progress(job, stage, step, steps);
}

#endif
