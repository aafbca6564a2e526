/* The one pass that turns a part of the data into a segment. */
#ifndef INDEX_INDEXER_H
#define INDEX_INDEXER_H

#include "rule/index/index.h"

typedef struct {
    size_t part;
    uint64_t block_size; /* 0 to choose */
    bool to_store;       /* also hash the data, and write its map */

    /* An earlier segment of this part, whose map is attached, and how many of its positions are
     * as they were. Its blocks among them are not scanned again. */
    const segment *earlier;
    uint64_t stable;
} indexer_request;

/* Fills the index's segment for the part. */
MUST_USE educe_status indexer_run(educe_job *job, educe_index *index, indexer_request request);

#endif
