/* The marks of one file, in order: being recorded, or stored in a map. Those of bytes are computed.
 * Between two marks lies a block, which can be split without reading anything else. */
#ifndef SEQUENCE_DATA_MARKS_H
#define SEQUENCE_DATA_MARKS_H

#include "base/region.h"
#include "rule/sequence/input/backlog.h"
#include "rule/sequence/split/piece.h"

typedef struct {
    bool computed;
    bool complete;
    region stored; /* the first marks */
    seq_backlog recorded;
    seq_mark end; /* of what they cover */
} seq_marks;

typedef enum {
    SEQ_BY_PLACE,
    SEQ_BY_LINE,
    SEQ_BY_HEADERS
} seq_mark_key;

static inline uint64_t seq_mark_value(const seq_mark *mark, seq_mark_key key) {
    return key == SEQ_BY_PLACE ? mark->place : key == SEQ_BY_LINE ? mark->line : mark->headers;
}

uint64_t seq_marks_count(const seq_marks *marks);

/* From the count on, it is `end`. */
MUST_USE educe_status seq_marks_get(educe_job *job, const seq_marks *marks, uint64_t index,
                                    seq_mark *mark);

/* The last mark whose key is at most `value`, or the first. */
MUST_USE educe_status seq_marks_find(educe_job *job, const seq_marks *marks, seq_mark_key key,
                                     uint64_t value, uint64_t *index);

/* Empties them. */
void seq_marks_release(seq_marks *marks);

#endif
