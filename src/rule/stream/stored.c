#include "rule/stream/stored.h"

educe_status stored_begin(educe_job *job, const stream_program *program, stored_planes *planes) {
    TRY(VEC_RESIZE(job, planes->tapes, program->outputs.count));
    for (size_t i = 0; i < planes->tapes.count; i++)
        planes->tapes.items[i].memory_words = tape_share(planes->tapes.count);
    return stored_put(job, planes, 0, 0, NULL);
}

educe_status stored_put(educe_job *job, stored_planes *planes, uint64_t first, size_t count,
                        const uint64_t *const *outputs) {
    planes->count = first + count;
    for (size_t i = 0; i < planes->tapes.count; i++) {
        tape *plane = &planes->tapes.items[i];
        plane->end = (int64_t)(first / 64);
        if (count) {
            TRY(tape_append(job, plane, outputs[i], bits_words(count)));
            *tape_at(plane, plane->end - 1) &= UINT64_MAX >> (-count % 64);
        }
        TRY(tape_append(job, plane, NULL, 1));
    }
    return EDUCE_OK;
}

static educe_status take(educe_job *job, void *planes, uint64_t first, size_t count,
                         const uint64_t *const *outputs) {
    return stored_put(job, planes, first, count, outputs);
}

educe_status stored_evaluate(educe_job *job, stream_program *program, stream_request request,
                             stored_planes *planes) {
    TRY(stored_begin(job, program, planes));
    request.sink = (stream_sink){.take = take, .context = planes};
    return stream_run(job, program, &request);
}

void stored_release(stored_planes *planes) {
    for (size_t i = 0; i < planes->tapes.count; i++)
        tape_release(&planes->tapes.items[i]);
    free(planes->tapes.items);
}
