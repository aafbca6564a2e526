/* The time of each position. Its timestamp is read in parallel, and then placed in file order,
 * since one without a year or a date goes by those before it. */
#ifndef SEQUENCE_VALUES_CLOCK_H
#define SEQUENCE_VALUES_CLOCK_H

#include "rule/sequence/letters/timestamp.h"
#include "rule/sequence/values/keys.h"

/* Where timestamps stand. {0} may be released. */
typedef struct seq_clock {
    educe_data *data;
    seq_key found;     /* the key, unless an option gave it */
    seq_key_plan plan; /* without a key if timestamps are only searched for in lines */
    unsigned forms;    /* to search for where the key has none */
    bool counts;       /* digits are never a date such as 20240131 */
    bool lenient;      /* a key that is no timestamp is as none */

    /* For dates such as 01/02/03: the seq_date_order plus one, or 0. If all that were seen are the
     * same date, that is `only_date`, and the order does not matter until another comes. */
    atomic_int order;
    _Atomic uint64_t only_date;

    spool times; /* see sequence_times */
    const int64_t *stored_times;
} seq_clock;

/* One thread's. {0} is ready. */
typedef struct {
    VEC(seq_timestamp) all; /* without `orders` */
    seq_keys keys;
    vec_u64 wanted;
} seq_stamps;

/* How far the timestamps so far have come. {0} is before the first. */
typedef struct {
    bool started, has_written;
    int64_t time;    /* of the last position */
    int64_t written; /* the seconds of the last timestamp that lacked a year or a date */
    int64_t turns;   /* of the year or the day since the first of those */
    int64_t leap_days, last_leap_turn;
} seq_clock_hand;

/* Makes data->clock, unless it is there. `*exists` is false if nothing in the data is a time; if
 * `exists` is NULL, that is an error. */
MUST_USE educe_status seq_clock_find(educe_job *job, educe_data *data, bool *exists);
void seq_clock_free(seq_clock *clock);

/* A clock for a key that may also be something else. */
MUST_USE educe_status seq_clock_init_lenient(educe_job *job, educe_data *data, const seq_key *key,
                                             seq_clock *clock);
void seq_clock_release(seq_clock *clock);

/* The timestamps of a plain piece, and in stamps->keys their texts. `wanted` is as in cells.h. */
MUST_USE educe_status seq_clock_read(educe_job *job, seq_clock *clock, seq_piece *piece,
                                     const uint64_t *wanted, seq_stamps *stamps);
/* The same, but leaves the dates that have `orders` as they are. */
MUST_USE educe_status seq_clock_read_as_written(educe_job *job, const seq_clock *clock,
                                                seq_piece *piece, const uint64_t *wanted,
                                                seq_stamps *stamps);
/* As many as it takes to place the wanted ones, and those of later pieces. */
MUST_USE educe_status seq_clock_read_enough(educe_job *job, seq_clock *clock, seq_piece *piece,
                                            const uint64_t *wanted, seq_stamps *stamps);
void seq_stamps_release(seq_stamps *stamps);

/* For each piece in turn. */
void seq_clock_advance(seq_clock_hand *hand, const seq_stamps *stamps, int64_t *times);

#endif
