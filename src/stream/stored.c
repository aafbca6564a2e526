#include "stream/stored.h"

static educe_status append(educe_job *job, void *context, uint64_t first, size_t count,
                           const uint64_t *const *outputs) {
    stored_planes *planes = context;
    planes->count = first + count;
    for (size_t i = 0; i < planes->tapes.count; i++) {
        tape *plane = &planes->tapes.items[i];
        TRY(tape_append(job, plane, outputs[i], bits_words(count)));
        *tape_at(plane, plane->end - 1) &= UINT64_MAX >> (-count % 64);
    }
    return EDUCE_OK;
}

educe_status stored_evaluate(educe_job *job, stream_program *program, stream_request request,
                             stored_planes *planes) {
    TRY(VEC_RESIZE(job, planes->tapes, program->outputs.count));
    for (size_t i = 0; i < planes->tapes.count; i++)
        planes->tapes.items[i].memory_words = tape_share(planes->tapes.count);
    request.sink = (stream_sink){append, planes};
    TRY(stream_run(job, program, &request));
    for (size_t i = 0; i < planes->tapes.count; i++)
        TRY(tape_append(job, &planes->tapes.items[i], NULL, 1));
    return EDUCE_OK;
}

void stored_release(stored_planes *planes) {
    for (size_t i = 0; i < planes->tapes.count; i++)
        tape_release(&planes->tapes.items[i]);
    free(planes->tapes.items);
}
