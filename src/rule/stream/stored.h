/* The outputs of a program at every position, kept for random access. */
#ifndef STREAM_STORED_H
#define STREAM_STORED_H

#include "rule/stream/program/tape.h"
#include "rule/stream/stream.h"

/* {0} may be released. */
typedef struct {
    uint64_t count; /* of positions */
    VEC(tape) tapes;
} stored_planes;

/* Runs the program. The request's sink is ignored. Large planes go to temporary files. */
MUST_USE educe_status stored_evaluate(educe_job *job, stream_program *program,
                                      stream_request request, stored_planes *planes);
/* The steps of that, for a sink of the caller's. Putting replaces what came from `first` on. */
MUST_USE educe_status stored_begin(educe_job *job, const stream_program *program,
                                   stored_planes *planes);
MUST_USE educe_status stored_put(educe_job *job, stored_planes *planes, uint64_t first,
                                 size_t count, const uint64_t *const *outputs);
void stored_release(stored_planes *planes);

/* By ordinal, and zero from the last position to the end of the word after it. */
static inline const uint64_t *stored_plane(const stored_planes *planes, size_t output) {
    return planes->tapes.items[output].words;
}

#endif
