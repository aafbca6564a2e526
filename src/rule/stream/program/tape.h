/* A queue of words that can be read as one array. It moves to a temporary file when it outgrows its
 * share of memory. {0} is an empty tape that never does. */
#ifndef STREAM_PROGRAM_TAPE_H
#define STREAM_PROGRAM_TAPE_H

#include "base/memory.h"
#include "base/spill.h"

typedef struct {
    uint64_t *words;
    int64_t begin, end; /* words[0] is word `begin` of the queue; it starts wherever both are set */
    size_t capacity;
    size_t memory_words; /* its share, or 0 for no limit */
    spill_file file;     /* whose mapping is `words`, if it has one */
} tape;

/* The memory for one of so many tapes. */
size_t tape_share(size_t tapes);

/* One word past the end may be read, and holds anything. */
static inline uint64_t *tape_at(const tape *queue, int64_t word) {
    return queue->words + (word - queue->begin);
}

/* Makes room after the end, which the caller then moves. Earlier pointers become invalid. */
MUST_USE educe_status tape_reserve(educe_job *job, tape *queue, size_t words);
/* Appends zeros if `words` is NULL. */
MUST_USE educe_status tape_append(educe_job *job, tape *queue, const uint64_t *words, size_t count);

/* The words before this one will not be read again. Earlier pointers become invalid. */
void tape_drop(tape *queue, int64_t word);
/* Moves a short tape into the memory of `vacant`, and leaves its own in `vacated`. Both are tapes
 * that serve only for this. A long tape stays where it is. */
MUST_USE educe_status tape_rehouse(educe_job *job, tape *queue, tape *vacant, tape *vacated);
/* Lets the system have the memory of a tape in a file, until its words are next used. */
void tape_rest(const tape *queue);
void tape_release(tape *queue);

#endif
