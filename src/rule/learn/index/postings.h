/* The ordinals at which each term occurs, with their ranks in a few steps at any size.
 *
 * Ordinals are cut into chunks of 65,536. A term has an entry for each chunk that it occurs in,
 * which gives its count before the chunk and points at its offsets there: an ascending list, or a
 * bit for each offset where that is smaller. */
#ifndef RULE_LEARN_INDEX_POSTINGS_H
#define RULE_LEARN_INDEX_POSTINGS_H

#include "base/region.h"
#include "base/spool.h"

enum {
    POSTINGS_CHUNK = 1 << 16
};

#define POSTINGS_NONE UINT64_MAX

typedef struct {
    uint64_t before; /* the term's occurrences in earlier chunks */
    uint64_t offset; /* among the offsets, in bytes */
    uint32_t chunk, count;
} posting_entry;

/* One term's. */
typedef struct {
    uint64_t first_entry, entry_count;
    uint64_t count;
} posting_list;

typedef struct {
    region entries, offsets;
} postings;

/* How many occurrences lie before an ordinal. */
MUST_USE educe_status postings_rank(educe_job *job, const postings *all, const posting_list *list,
                                    uint64_t ordinal, uint64_t *rank);
/* The occurrence with so many before it, or POSTINGS_NONE. */
MUST_USE educe_status postings_select(educe_job *job, const postings *all, const posting_list *list,
                                      uint64_t rank, uint64_t *ordinal);
/* The first and the last occurrence from `begin` up to `end`; both POSTINGS_NONE if there is none.
 */
MUST_USE educe_status postings_ends(educe_job *job, const postings *all, const posting_list *list,
                                    uint64_t begin, uint64_t end, uint64_t ends[2]);

typedef struct {
    uint32_t term;
    uint16_t offset;
} posting;

typedef struct {
    posting_list list;
    uint64_t last; /* the ordinal that was added last, plus 1 */
    uint32_t in_chunk, next_slot;
} posting_tally;

/* Terms are numbered from 0 as they come. {0} is empty, and memory grows only with their number. */
typedef struct {
    VEC(posting_tally) terms;
    uint64_t chunk;
    VEC(posting) pending; /* of that chunk */
    vec_u32 touched;
    VEC(uint16_t) sorted;
    spool by_chunk, entries, offsets;
} postings_writer;

/* Ordinals must not descend. A repeat counts once. */
MUST_USE educe_status postings_add(educe_job *job, postings_writer *writer, uint32_t term,
                                   uint64_t ordinal);
/* Completes each term's list. The regions belong to the writer. */
MUST_USE educe_status postings_finish(educe_job *job, postings_writer *writer, postings *out);
void postings_writer_release(postings_writer *writer);

#endif
