#include "rule/sequence/input/frames.h"

#include "base/parallel.h"
#include "rule/sequence/input/source.h"

#include <zstd.h>

enum {
    FRAME_BYTES = 16 << 10,
    PACKED_BYTES = ZSTD_COMPRESSBOUND(FRAME_BYTES),
    BATCH_FRAMES = 256,
    LEVEL = 1
};

static uint64_t frame_count(uint64_t size) {
    return size / FRAME_BYTES + (size % FRAME_BYTES != 0);
}

typedef struct {
    size_t size;
    uint8_t bytes[PACKED_BYTES];
} packed_frame;

typedef struct {
    seq_source *source;
    uint64_t first; /* the number of the batch's first frame */
    packed_frame *packed;
    VEC(ZSTD_CCtx *) encoders;
} frame_batch;

static void batch_release(frame_batch *batch) {
    for (size_t i = 0; i < batch->encoders.count; i++)
        ZSTD_freeCCtx(batch->encoders.items[i]);
    free(batch->encoders.items);
    free(batch->packed);
}

static educe_status pack_frame(educe_job *job, void *context, unsigned worker, size_t task) {
    frame_batch *batch = context;
    ZSTD_CCtx **encoder = &batch->encoders.items[worker];
    if (!*encoder)
        *encoder = ZSTD_createCCtx();
    if (!*encoder)
        return job_no_memory(job);
    uint8_t plain[FRAME_BYTES];
    size_t size;
    TRY(seq_source_read(job, batch->source, (batch->first + task) * FRAME_BYTES, plain,
                        sizeof plain, &size));
    packed_frame *frame = &batch->packed[task];
    frame->size = ZSTD_compressCCtx(*encoder, frame->bytes, PACKED_BYTES, plain, size, LEVEL);
    return ZSTD_isError(frame->size) ? job_no_memory(job) : EDUCE_OK;
}

/* The whole frames of a stored copy are taken over as they are. */
static educe_status copy_frames(educe_job *job, const seq_frames *frames, spool *table, spool *out,
                                uint64_t *count, uint64_t *end) {
    const uint64_t *bounds;
    const uint8_t *packed;
    *count = frames->size / FRAME_BYTES;
    TRY(region_get(job, &frames->stored, frames->table, (*count + 1) * sizeof *bounds, &bounds));
    *end = bounds[*count];
    TRY(region_get(job, &frames->stored, 0, *end, &packed));
    TRY(spool_append(job, out, packed, *end));
    return spool_append(job, table, bounds + 1, *count * sizeof *bounds);
}

educe_status seq_frames_write(educe_job *job, seq_source *source, uint64_t size, spool *out) {
    uint64_t count = frame_count(size), end = 0;
    AUTO(batch_release) frame_batch batch = {.source = source};
    AUTO(spool_release) spool table = {0};
    TRY(ALLOCATE(job, batch.packed, MIN(count, BATCH_FRAMES)));
    TRY(VEC_RESIZE(job, batch.encoders, job->threads));
    TRY(spool_append(job, &table, &end, sizeof end));
    if (source->frames.attached)
        TRY(copy_frames(job, &source->frames, &table, out, &batch.first, &end));
    for (; batch.first < count; batch.first += BATCH_FRAMES) {
        size_t frames = MIN(BATCH_FRAMES, count - batch.first);
        TRY(parallel_for(job, frames, pack_frame, &batch));
        for (size_t i = 0; i < frames; i++) {
            TRY(spool_append(job, out, batch.packed[i].bytes, batch.packed[i].size));
            end += batch.packed[i].size;
            TRY(spool_append(job, &table, &end, sizeof end));
        }
        TRY(job_progress(job, "storing a copy", batch.first * FRAME_BYTES, size));
    }
    void *offsets;
    TRY(spool_view(job, &table, &offsets));
    TRY(spool_append(job, out, &(uint64_t){0}, -end % 8));
    return spool_append(job, out, offsets, table.size);
}

educe_status seq_frames_attach(educe_job *job, seq_frames *frames, const region *stored,
                               uint64_t size) {
    seq_frames_release(frames);
    uint64_t table_size = (frame_count(size) + 1) * sizeof(uint64_t);
    if (table_size > stored->size || stored->size % 8)
        return region_fail(job, stored);
    frames->decoder = ZSTD_createDCtx();
    if (!frames->decoder)
        return job_no_memory(job);
    TRY(ALLOCATE(job, frames->frame, FRAME_BYTES));
    frames->stored = *stored;
    frames->size = size;
    frames->table = stored->size - table_size;
    frames->frame_number = UINT64_MAX;
    frames->attached = true;
    return EDUCE_OK;
}

static educe_status decode(educe_job *job, seq_frames *frames, uint64_t number) {
    const uint64_t *bounds;
    const uint8_t *packed;
    TRY(region_get(job, &frames->stored, frames->table + number * sizeof *bounds,
                   2 * sizeof *bounds, &bounds));
    uint64_t packed_size = bounds[1] - bounds[0];
    TRY(region_get(job, &frames->stored, bounds[0], packed_size, &packed));
    frames->frame_number = UINT64_MAX;
    size_t size =
        ZSTD_decompressDCtx(frames->decoder, frames->frame, FRAME_BYTES, packed, packed_size);
    if (size != MIN(FRAME_BYTES, frames->size - number * FRAME_BYTES))
        return region_fail(job, &frames->stored);
    frames->frame_number = number;
    return EDUCE_OK;
}

educe_status seq_frames_read(educe_job *job, seq_frames *frames, uint64_t offset, uint8_t *bytes,
                             size_t size) {
    for (size_t done = 0; done < size;) {
        uint64_t number = (offset + done) / FRAME_BYTES;
        if (number != frames->frame_number)
            TRY(decode(job, frames, number));
        size_t skip = (offset + done) % FRAME_BYTES, part = MIN(size - done, FRAME_BYTES - skip);
        memcpy(bytes + done, frames->frame + skip, part);
        done += part;
    }
    return EDUCE_OK;
}

void seq_frames_release(seq_frames *frames) {
    ZSTD_freeDCtx(frames->decoder);
    free(frames->frame);
    *frames = (seq_frames){0};
}
