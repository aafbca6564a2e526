/* Tallies in steps: position i continues the count of position i - stride. */
#ifndef STREAM_PROGRAM_STRIDED_H
#define STREAM_PROGRAM_STRIDED_H

#include "base/memory.h"
#include "rule/stream/program/kernels.h"

/* A count for each residue of the position. {0} may be released. */
typedef struct {
    tally_goal goal;
    uint32_t stride, digits;
    uint32_t phase;  /* the residue of the next position */
    vec_u64 counts;  /* for each 64 residues, a word for each binary digit */
    vec_u32 missing; /* for strided_settle */
} strided_tally;

/* Makes all counts zero. */
MUST_USE educe_status strided_restart(educe_job *job, strided_tally *tally, tally_goal goal,
                                      uint32_t stride);
void strided_release(strided_tally *tally);

/* As the kernel `tally`. */
void strided_run(strided_tally *tally, uint64_t *out, const uint64_t *event, const uint64_t *keep,
                 size_t words);

/* For a tally that looks ahead: reduces `words` to those whose verdicts the rest already decides.
 */
MUST_USE educe_status strided_settle(educe_job *job, strided_tally *tally, plane_view event,
                                     plane_view keep, size_t *words);

#endif
