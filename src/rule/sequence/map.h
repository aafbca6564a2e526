/* Stored maps, which make data ready for random access without a pass.
 *
 * Data has parts that are mapped and indexed apart: each file is one, except that rearranged data
 * is a single part, whose map holds its order too. When that grows, no position is stable. */
#ifndef SEQUENCE_MAP_H
#define SEQUENCE_MAP_H

#include "base/region.h"
#include "base/spool.h"
#include "rule/sequence/sequence.h"

size_t sequence_part_count(const educe_data *data);

/* The size of its content, once it has been mapped. */
uint64_t sequence_part_bytes(const educe_data *data, size_t part);

/* Appends a part's map, which may be moved to any multiple of 8 bytes. The part was scanned with
 * `stamp`; otherwise this costs a pass. */
MUST_USE educe_status sequence_map_write(educe_job *job, educe_data *data, size_t part, spool *out);

typedef enum {
    SEQUENCE_MAP_SAME,  /* attached */
    SEQUENCE_MAP_GROWN, /* a scan of the part with `stamp`, from any stable position, completes it
                         */
    SEQUENCE_MAP_STALE  /* not attached */
} sequence_map_state;

typedef struct {
    sequence_map_state state;
    uint64_t stable;    /* how many positions are as they were; all of them if it is the same */
    bool hashed;        /* the stamp could not be trusted, so the data was read */
    const char *reason; /* if it is not the same, such as "the data has changed"; static */
} sequence_map_verdict;

/* Compares a map with the part and its options. Damage is EDUCE_STALE. The region's memory must
 * last until sequence_map_detach, or until the data is freed. */
MUST_USE educe_status sequence_map_attach(educe_job *job, educe_data *data, size_t part,
                                          const region *map, sequence_map_verdict *verdict);

/* Drops every attached map. Release the readers first. */
void sequence_map_detach(educe_data *data);

#endif
