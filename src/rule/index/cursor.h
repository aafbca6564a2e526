/* Reads an index: the element of any range of positions, at the cost of the forest's height and of
 * the two blocks in which the range ends. Those are read again from the data. */
#ifndef INDEX_CURSOR_H
#define INDEX_CURSOR_H

#include "rule/index/index.h"
#include "rule/index/product.h"

/* A piece of the data with a known element: a run of the forest, or else a range of positions. */
typedef struct {
    uint32_t element;
    uint32_t part;
    forest_run run; /* empty for a range */
    uint64_t from, to;
} stretch;

typedef VEC(stretch) stretch_list;

/* {0} may be released. It must not move. */
typedef struct {
    const educe_index *index;
    monoid m;
    map64 *imported; /* for each segment */
    sequence_reader *reader;
    window_scratch scratch;
    multiplier loaded;
    uint64_t loaded_from, loaded_to;
    stretch_list pieces;
} index_cursor;

MUST_USE educe_status cursor_init(educe_job *job, const educe_index *index, index_cursor *made);
void cursor_release(index_cursor *cursor);

/* For reading anything else. It overwrites the letters that the cursor had loaded. */
static inline sequence_reader *cursor_reader(index_cursor *cursor) {
    cursor->loaded_to = 0;
    return cursor->reader;
}

MUST_USE educe_status cursor_letters(educe_job *job, index_cursor *cursor, uint64_t position,
                                     uint64_t *letters);
MUST_USE educe_status cursor_product(educe_job *job, index_cursor *cursor, uint64_t from,
                                     uint64_t to, uint32_t *element);

/* Appends stretches that cover the range, from left to right. */
MUST_USE educe_status cursor_cover(educe_job *job, index_cursor *cursor, uint64_t from, uint64_t to,
                                   stretch_list *pieces);

/* Appends the smaller stretches that make up one of more than a single position. A long idempotent
 * run gives its first two and last two children, and the rest as one: every child in between has
 * the same products on both sides as the second, and so offers the same placements. */
MUST_USE educe_status cursor_expand(educe_job *job, index_cursor *cursor, const stretch *whole,
                                    stretch_list *pieces);

#endif
