/* What surveys have found out about the columns, for a stored map: which fields there are, and how
 * their numbers are written. It holds only for all of the data, and only while that is unchanged.
 */
#ifndef SEQUENCE_ACCESS_FINDINGS_H
#define SEQUENCE_ACCESS_FINDINGS_H

#include "rule/sequence/data/data.h"

/* Appends a multiple of 8 bytes. */
MUST_USE educe_status seq_findings_write(educe_job *job, const educe_data *data, spool *out);

/* Takes them off the end of a map. */
MUST_USE educe_status seq_findings_split_off(educe_job *job, region *map, region *findings);
MUST_USE educe_status seq_findings_restore(educe_job *job, educe_data *data,
                                           const region *findings);

#endif
