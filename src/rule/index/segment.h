/* The index of one part of the data: a forest over its blocks, and the elements in it by content.
 *
 * The blocks at each end, whose letters depend on what lies beyond the part, stay outside the
 * forest and are read when needed. So parts can be joined in any order, and can grow. */
#ifndef INDEX_SEGMENT_H
#define INDEX_SEGMENT_H

#include "rule/index/forest.h"

enum {
    SEGMENT_MAX_BLOCK = 1 << 20
};

/* The stored sections. */
enum {
    SEGMENT_SHAPE,
    SEGMENT_MAP, /* sequence/map.h */
    SEGMENT_NODES,
    SEGMENT_LEAVES,
    SEGMENT_ELEMENTS, /* where each element's placements start, and where the last one's end */
    SEGMENT_PLACEMENTS,
    SEGMENT_STATE_MAPS,
    SEGMENT_SECTIONS
};

typedef struct {
    uint64_t positions;
    uint64_t block_size;
    uint64_t first_block; /* of the forest */
    uint64_t height;
} segment_shape;

/* {0} is empty. It must not move. */
typedef struct {
    segment_shape shape;
    region sections[SEGMENT_SECTIONS];

    /* What the sections point to, unless they lie in a file. */
    spool map, contents[SEGMENT_SECTIONS - SEGMENT_ELEMENTS];
    built_forest built;
} segment;

MUST_USE educe_status segment_load(educe_job *job, const region *sections, segment *loaded);

/* Builds the forest and stores the elements. The caller has set the shape, but for its height, and
 * filled `map` if it wants one. */
MUST_USE educe_status segment_finish(educe_job *job, monoid *m, const uint32_t *leaves,
                                     size_t count, segment *made);
void segment_release(segment *part);

static inline forest segment_forest(const segment *part) {
    return (forest){part->sections[SEGMENT_NODES], part->sections[SEGMENT_LEAVES]};
}

static inline uint64_t segment_leaf_count(const segment *part) {
    return part->sections[SEGMENT_LEAVES].size / sizeof(uint32_t);
}

/* A node's element in a monoid of the reader's. `memo` belongs to that pair. */
MUST_USE educe_status segment_element(educe_job *job, const segment *part, monoid *m, map64 *memo,
                                      uint32_t stored, uint32_t *element);

#endif
