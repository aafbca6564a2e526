/* The content of one input, read at any offset by any thread.
 *
 * Files are read with pread, so that one that shrinks is an error and not a signal. Their size is
 * fixed on opening. Pipes and archives are decoded into a backlog as far as they are asked for. */
#ifndef SEQUENCE_INPUT_SOURCE_H
#define SEQUENCE_INPUT_SOURCE_H

#include "rule/sequence/input/backlog.h"
#include "rule/sequence/input/frames.h"
#include "rule/sequence/input/xes.h"

typedef enum {
    SEQ_SOURCE_MEMORY,
    SEQ_SOURCE_FILE,
    SEQ_SOURCE_ARCHIVE, /* a compressed file or XES, which can be decoded again */
    SEQ_SOURCE_PIPE     /* or a followed file */
} seq_source_kind;

typedef struct seq_source {
    seq_source_kind kind;
    const char *name;
    const uint8_t *memory;
    struct seq_source
        *whole; /* instead of `memory`: a stream that has kept this start of its own */
    int fd;
    bool standard_input, compressed;
    bool shared;     /* the descriptor is another source's */
    seq_stamp stamp; /* its size is that of the raw input; in a pipe, only once `ended` */

    /* For archives and pipes. */
    bool is_xes;
    seq_follower *follower;
    double peek_deadline;
    /* Held while decoding, and taken before `lock`, so that the backlog can be used meanwhile. */
    pthread_mutex_t decoding;
    seq_stream *stream;
    seq_xes *xes;
    educe_error failure; /* repeated to every later reader */
    pthread_mutex_t lock;
    seq_backlog backlog;
    bool ended;
    seq_fingerprint fingerprint; /* once `ended` */
    uint64_t consumed;
    /* A stored copy that stands in for the stream. If the archive has grown, the stream goes on
     * from the raw offset `resumed`, where the copy ends. */
    seq_frames frames;
    uint64_t resumed;
} seq_source;

/* Both borrow `name`. Release the source even on failure. */
MUST_USE educe_status seq_source_open(educe_job *job, const char *path, const char *name,
                                      seq_source *source);
void seq_source_from_memory(const void *bytes, size_t size, const char *name, seq_source *source);
/* Another reader of the raw input of a source that is no pipe, which it must not outlive. */
void seq_source_share(const seq_source *source, seq_source *other);
void seq_source_release(seq_source *source);

/* These come before the first read. */
MUST_USE educe_status seq_source_follow(educe_job *job, seq_source *source);
MUST_USE educe_status seq_source_read_as_xes(educe_job *job, seq_source *source);

static inline bool seq_source_is_stream(const seq_source *source) {
    return source->kind == SEQ_SOURCE_ARCHIVE || source->kind == SEQ_SOURCE_PIPE;
}

/* Gets fewer than `size` bytes only at the end. */
MUST_USE educe_status seq_source_read(educe_job *job, seq_source *source, uint64_t offset,
                                      uint8_t *bytes, size_t size, size_t *got);

/* The start of the content, which on a pipe is what comes at once, or else `at_least` bytes. A pipe
 * that has dropped its start gives nothing. `whole` tells if the content ends there. */
MUST_USE educe_status seq_source_peek(educe_job *job, seq_source *source, size_t at_least,
                                      uint8_t *bytes, size_t size, size_t *got, bool *whole);

/* For a pass over a stream, at ascending offsets: gets what is there without waiting. Unless it is
 * to `keep` them, the source may drop these bytes and all before. */
MUST_USE educe_status seq_source_take(educe_job *job, seq_source *source, uint64_t offset,
                                      bool keep, uint8_t *bytes, size_t size, size_t *got,
                                      bool *ended);

/* Waits at most that long for a pipe to have more, and heeds cancellation. */
MUST_USE educe_status seq_source_wait(educe_job *job, const seq_source *source, double seconds);

/* Whether all of a stream's content can be read again without decoding it. */
bool seq_source_is_kept(seq_source *source);

/* How much of the raw input lies before this offset of the content, roughly. */
uint64_t seq_source_progress(seq_source *source, uint64_t offset);

/* Lets a stream drop what lies before the offset. */
void seq_source_forget(seq_source *source, uint64_t before);

/* Readies a stream to be read from its start: an error if it is a pipe that has dropped some. */
MUST_USE educe_status seq_source_restart(educe_job *job, seq_source *source);

/* Lets a stored copy of `size` bytes stand in for the first `raw_size` bytes of an archive. */
MUST_USE educe_status seq_source_attach(educe_job *job, seq_source *source, const region *copy,
                                        uint64_t size, uint64_t raw_size);
void seq_source_detach(seq_source *source);

/* Frees an archive's decoder and backlog. */
void seq_source_rest(seq_source *source);

/* Moves a stream's backlog out of memory unless it is small. */
MUST_USE educe_status seq_source_settle(educe_job *job, seq_source *source);

/* Makes all of the content cheap to read, and gives its size. */
MUST_USE educe_status seq_source_keep_all(educe_job *job, seq_source *source, uint64_t *size);

#endif
