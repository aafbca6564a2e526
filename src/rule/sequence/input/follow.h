/* Reads a file as it grows, and goes on with its successor when it is rotated or truncated. */
#ifndef SEQUENCE_INPUT_FOLLOW_H
#define SEQUENCE_INPUT_FOLLOW_H

#include "base/memory.h"

enum {
    SEQ_FOLLOW_TAIL = 64
};

typedef struct {
    const char *path; /* borrowed */
    int fd;
    uint64_t offset;
    /* The bytes before `offset`. A file that was truncated and has grown again has others there. */
    uint8_t tail[SEQ_FOLLOW_TAIL];
    size_t tail_size;
    bool line_open;
    vec_u8 prologue; /* a header, which is left out where a successor starts with it too */
} seq_follower;

/* Gets what there is now, which may be nothing. Each file's last line is ended. */
MUST_USE educe_status seq_follow(educe_job *job, seq_follower *follower, uint8_t *bytes,
                                 size_t size, size_t *got);

/* Closes the descriptor. */
void seq_follower_free(seq_follower *follower);

#endif
