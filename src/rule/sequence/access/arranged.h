/* Builds, stores and reads the arrangement of data that is grouped, sorted or on the reverse
 * strand. */
#ifndef SEQUENCE_ACCESS_ARRANGED_H
#define SEQUENCE_ACCESS_ARRANGED_H

#include "rule/sequence/data/data.h"
#include "rule/sequence/planes/buffer.h"

/* Finds the arrangement and stores the planes of the tests, which may be NULL, unless that was done
 * before. The scan that needs this, or NULL, gets its blocks and its stamp from the same pass. */
MUST_USE educe_status seq_arrange(educe_job *job, educe_data *data, sequence_tests *tests,
                                  const sequence_scan_request *scan);

/* Fills and finishes the first `bits` of a buffer, from its base. */
MUST_USE educe_status seq_arranged_planes(educe_job *job, const sequence_tests *tests,
                                          seq_buffer *buffer, size_t bits);

/* For a map: the number of records, their starts, and each permutation that there is. */
MUST_USE educe_status seq_arrangement_write(educe_job *job, const seq_arrangement *order,
                                            spool *out);
MUST_USE educe_status seq_arrangement_attach(educe_job *job, educe_data *data, const region *stored,
                                             uint64_t count);

void seq_arrangement_release(seq_arrangement *arrangement);

#endif
