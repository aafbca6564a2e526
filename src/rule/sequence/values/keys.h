/* Finds the key by which each item of a piece is grouped, sorted or timed. */
#ifndef SEQUENCE_VALUES_KEYS_H
#define SEQUENCE_VALUES_KEYS_H

#include "rule/sequence/data/data.h"
#include "rule/sequence/letters/straight.h"
#include "rule/sequence/search/needle.h"
#include "rule/sequence/split/cells.h"

/* Between the parts and captures of a key that groups. Valid UTF-8 does not have it. */
#define SEQ_KEY_JOINER '\xff'

typedef struct {
    const seq_key_part *part;
    seq_straight straight;
    seq_needle prefix; /* of the straight regex */
    atomic_bool found; /* in some item */
} seq_part_plan;

/* {0} may be released. */
typedef struct seq_key_plan {
    const seq_key *key;
    char joiner;
    seq_part_plan *parts;
} seq_key_plan;

/* One thread's. {0} is ready. */
typedef struct {
    seq_texts texts; /* with NULL bytes where a lone regex finds none; fit for a dictionary */
    VEC(seq_texts) parts;
    seq_matcher matcher;
    text_buffer joined;
} seq_keys;

MUST_USE educe_status seq_key_plan_init(educe_job *job, educe_data *data, const seq_key *key,
                                        char joiner, seq_key_plan *plan);
void seq_key_plan_release(seq_key_plan *plan);

/* The piece is a plain one, and `wanted` is as in cells.h. */
MUST_USE educe_status seq_keys_find(educe_job *job, const seq_key_plan *plan, seq_piece *piece,
                                    const uint64_t *wanted, seq_keys *keys);
void seq_keys_release(seq_keys *keys);

/* After all of the data, which had positions: fails if a regex has found nothing. */
MUST_USE educe_status seq_key_check_found(educe_job *job, const seq_key_plan *plan);

/* Makes the key of `group_by` a mere value: data->live_group. */
MUST_USE educe_status seq_key_ungroup(educe_job *job, educe_data *data);

/* Appends one item's key. */
MUST_USE educe_status seq_key_write(educe_job *job, const seq_key *key, char joiner,
                                    seq_piece *piece, size_t item, seq_keys *keys,
                                    text_buffer *text);

#endif
