/* An index: one segment for each part of the data, all for one rule. */
#ifndef INDEX_INDEX_H
#define INDEX_INDEX_H

#include "index/index_file.h"
#include "index/interleaved.h"
#include "index/letters.h"
#include "index/segment.h"

#include <educe/index.h>

/* Its positions are ordinals, except that a fit of interleaved records goes by rank. */
struct educe_index {
    educe_data *data;
    index_machine machine;
    letter_program letters;
    interleaved_letters interleaved;
    index_file *files;
    size_t file_count;
    segment *segments;
    uint64_t *starts; /* the first position of each segment, and then the number of all */
    size_t segment_count;
    uint64_t scanned; /* the positions that were read to make it */
};

static inline uint64_t index_positions(const educe_index *index) {
    return index->starts[index->segment_count];
}

/* Its letters are those of interleaved.h. */
static inline bool index_is_interleaved(const educe_index *index) {
    return index->machine.shape.method == METHOD_BLIND ||
           index->machine.shape.method == METHOD_INTERLEAVED;
}

/* For what cannot happen unless the data changed after its index was checked. */
educe_status index_fail_disagreement(educe_job *job);

/* For AUTO. */
void index_release(educe_index **index);

#endif
