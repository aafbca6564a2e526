/* An index: one segment for each part of the data, all for one rule. */
#ifndef INDEX_INDEX_H
#define INDEX_INDEX_H

#include "rule/index/index_file.h"
#include "rule/index/letters.h"
#include "rule/index/planes.h"
#include "rule/index/segment.h"

#include <educe/index.h>

/* Its positions are ordinals, except that a fit of interleaved records goes by rank. */
struct educe_index {
    educe_data *data;
    index_machine machine;
    letter_program letters;
    index_file *files;
    size_t file_count;
    segment *parts; /* without forests if the machine keeps planes */
    size_t part_count;
    letter_planes planes;

    /* What a cursor reads: the parts, or else the one forest over the planes. */
    const segment *segments;
    uint64_t *starts; /* the first position of each segment, and then the number of all */
    size_t segment_count;
    uint64_t scanned; /* the positions that were read to make it */

    /* Of a fit; tests make them small. See rule/fit/problem/problem.c. */
    uint64_t run_length, short_span;
};

static inline uint64_t index_positions(const educe_index *index) {
    return index->starts[index->segment_count];
}

static inline bool index_keeps_planes(const educe_index *index) {
    return machine_keeps_planes(&index->machine, index->data);
}

/* For what cannot happen unless the data changed after its index was checked. */
educe_status index_fail_disagreement(educe_job *job);

/* For AUTO. */
void index_release(educe_index **index);

#endif
