/* A scan in file order, whatever the data's arrangement. */
#ifndef SEQUENCE_ACCESS_FILE_SCAN_H
#define SEQUENCE_ACCESS_FILE_SCAN_H

#include "rule/sequence/data/pass.h"
#include "rule/sequence/scan.h"

/* `watcher`, which may be NULL, also examines and gathers each piece. */
MUST_USE educe_status seq_scan_files(educe_job *job, educe_data *data,
                                     const sequence_scan_request *request,
                                     const seq_stages *watcher, uint64_t *count);

#endif
