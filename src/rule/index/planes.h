/* Letters that cannot be worked out from one block of the data, kept as a bit for each position.
 *
 * Parameters compare by file order, so where groups interleave a fit must read the data in that
 * order, while the letters come from each group by itself. Where the automaton tells foreign
 * positions apart, all are foreign here. The neighbours in sorted data, a window of time and `with
 * same` may likewise lie any distance away. Such planes, and the one forest over them, belong to
 * all of the data at once. */
#ifndef INDEX_PLANES_H
#define INDEX_PLANES_H

#include "rule/index/machine.h"
#include "rule/index/product.h"
#include "rule/index/segment.h"

enum {
    LETTER_FOREIGN = 1 /* among a position's letters */
};

/* {0} may be released. It must not move. */
typedef struct {
    /* A plane for each letter, by the index's positions. Then the starts of records, by ordinal. */
    region words;
    size_t plane_count;
    segment forest;
    spool store; /* of `words`, unless they lie in a file */
} letter_planes;

/* One pass over the data. */
MUST_USE educe_status planes_build(educe_job *job, const index_machine *machine, educe_data *data,
                                   letter_planes *made);
MUST_USE educe_status planes_load(educe_job *job, const index_machine *machine, const region *words,
                                  const region *forest_sections, letter_planes *loaded);
void planes_release(letter_planes *planes);

/* `from` is a multiple of 64. */
MUST_USE educe_status planes_read(educe_job *job, const letter_planes *planes, uint64_t from,
                                  size_t count, multiplier *x);

MUST_USE educe_status planes_test(educe_job *job, const letter_planes *planes, size_t letter,
                                  uint64_t position, bool *holds);

MUST_USE educe_status planes_record_starts(educe_job *job, const letter_planes *planes,
                                           const uint64_t **starts);

#endif
