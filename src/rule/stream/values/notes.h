/* A few words for each of some positions. Many of them go to temporary files. {0} is empty. */
#ifndef STREAM_VALUES_NOTES_H
#define STREAM_VALUES_NOTES_H

#include "rule/stream/program/tape.h"

typedef struct {
    tape ends;  /* for each position: where its note ends in `words`, or 0 */
    tape words; /* each note, and then its size */
} position_notes;

void notes_release(position_notes *notes);

MUST_USE educe_status notes_put(educe_job *job, position_notes *notes, uint64_t position,
                                const vec_u64 *note);
/* `size` is 0 if there is none. It lasts until the notes change. */
const uint64_t *notes_get(const position_notes *notes, uint64_t position, size_t *size);

/* For notes that were put in ascending order: those before this position will not be read. */
void notes_drop(position_notes *notes, uint64_t position);

#endif
