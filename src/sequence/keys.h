/* Finds the key by which each item of a piece is grouped or sorted. */
#ifndef SEQUENCE_KEYS_H
#define SEQUENCE_KEYS_H

#include "sequence/data.h"
#include "sequence/letters/straight.h"
#include "sequence/planes/needle.h"

typedef struct {
    const seq_key *key;
    seq_straight straight;
    seq_needle prefix; /* of the straight regex */
} seq_key_plan;

/* One thread's. {0} is ready. */
typedef struct {
    VEC(sequence_text) texts; /* with NULL bytes where a regex finds none; fit for a dictionary */
    seq_matcher matcher;
    vec_u8 value;
    arena copies;
} seq_keys;

MUST_USE educe_status seq_key_plan_init(educe_job *job, educe_data *data, const seq_key *key,
                                        seq_key_plan *plan);
MUST_USE educe_status seq_keys_find(educe_job *job, const seq_key_plan *plan, const seq_file *file,
                                    seq_piece *piece, seq_keys *keys);
void seq_keys_release(seq_keys *keys);

#endif
