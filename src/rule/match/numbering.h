/* From the places of a batch to positions as people write them. */
#ifndef RULE_MATCH_NUMBERING_H
#define RULE_MATCH_NUMBERING_H

#include "rule/match/hits.h"

/* {0} is ready for use. */
typedef struct {
    vec_u64 numbers;
    VEC(educe_match_run) runs;
    VEC(educe_match_hit) hits;
    arena names;
} match_numbering;

/* `out` lasts until the next call. */
MUST_USE educe_status match_number(educe_job *job, match_numbering *numbering,
                                   const match_batch *batch, educe_match_batch *out);
void match_numbering_release(match_numbering *numbering);

#endif
