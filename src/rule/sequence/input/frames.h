/* A copy of a stream's content in small, independent zstd frames, for random access. It is the
 * frames, padding to 8 bytes, and a table of where each frame starts and the last one ends. */
#ifndef SEQUENCE_INPUT_FRAMES_H
#define SEQUENCE_INPUT_FRAMES_H

#include "base/region.h"
#include "base/spool.h"

typedef struct {
    bool attached;
    region stored;
    uint64_t size;  /* of the content */
    uint64_t table; /* its offset in `stored` */
    struct ZSTD_DCtx_s *decoder;
    uint8_t *frame; /* the last one decoded */
    uint64_t frame_number;
} seq_frames;

struct seq_source;

/* Appends a copy of the first `size` bytes. */
MUST_USE educe_status seq_frames_write(educe_job *job, struct seq_source *source, uint64_t size,
                                       spool *out);

MUST_USE educe_status seq_frames_attach(educe_job *job, seq_frames *frames, const region *stored,
                                        uint64_t size);
MUST_USE educe_status seq_frames_read(educe_job *job, seq_frames *frames, uint64_t offset,
                                      uint8_t *bytes, size_t size);
void seq_frames_release(seq_frames *frames);

#endif
