/* Finds the blocks that may hold the header of a named sequence. The names stay in the data.
 *
 * The table is an array of 32-bit words: the number of buckets, where each bucket starts and the
 * last ends, then the entries. An entry is the index of a mark, and above it as many more bits of
 * the name's hash as fit. That is under five bytes a sequence. */
#ifndef SEQUENCE_DATA_NAMES_H
#define SEQUENCE_DATA_NAMES_H

#include "base/region.h"
#include "base/spool.h"
#include "rule/sequence/sequence.h"

typedef struct {
    spool collected; /* a hash and a mark for each header seen */
    bool all_collected;
    spool built;
    region table; /* empty until built or attached */
} seq_names;

MUST_USE educe_status seq_names_collect(educe_job *job, seq_names *names, sequence_text name,
                                        uint64_t mark);
uint64_t seq_names_table_size(uint64_t headers);
MUST_USE educe_status seq_names_build(educe_job *job, seq_names *names, uint64_t mark_count);

/* The candidates, in ascending order and each once. */
MUST_USE educe_status seq_names_find(educe_job *job, const seq_names *names, uint64_t mark_count,
                                     sequence_text name, vec_u32 *marks);
void seq_names_release(seq_names *names);

#endif
