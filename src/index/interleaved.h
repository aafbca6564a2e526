/* Parameters compare by file order, so where groups interleave a fit must read the data in that
 * order, while the letters come from each group by itself. This holds the letters, put back in file
 * order, and a forest over them. Where the automaton tells foreign positions apart, all are foreign
 * in it. */
#ifndef INDEX_INTERLEAVED_H
#define INDEX_INTERLEAVED_H

#include "index/machine.h"
#include "index/product.h"
#include "index/segment.h"

enum {
    INTERLEAVED_FOREIGN = 1 /* among a position's letters */
};

/* {0} may be released. */
typedef struct {
    spool store;
    uint64_t *planes; /* by rank */
    uint64_t *starts; /* of records, by ordinal */
    size_t stride;
    uint64_t count;
} interleaved_letters;

/* One pass over the data. */
MUST_USE educe_status interleaved_build(educe_job *job, const index_machine *machine,
                                        educe_data *data, interleaved_letters *made,
                                        segment *planted);
void interleaved_release(interleaved_letters *letters);

/* `from` is a multiple of 64. */
MUST_USE educe_status interleaved_load(educe_job *job, const interleaved_letters *letters,
                                       uint64_t from, size_t count, multiplier *x);

/* The ordinals of the record that holds one. */
void interleaved_record(const interleaved_letters *letters, uint64_t ordinal, uint64_t *first,
                        uint64_t *end);

#endif
