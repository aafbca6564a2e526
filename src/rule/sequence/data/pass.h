/* One pass over a file, in pieces, on all threads.
 *
 * A worker takes the next chunk and carries it through every stage, so its bytes stay in that
 * core's cache. The stages that need the previous chunk are short and take turns: cutting (which
 * hands the incomplete last position on), gathering and committing. */
#ifndef SEQUENCE_DATA_PASS_H
#define SEQUENCE_DATA_PASS_H

#include "rule/sequence/data/data.h"

typedef educe_status (*seq_stage)(educe_job *job, void *context, unsigned worker,
                                  const seq_file *file, seq_piece *piece);

/* Any stage may be NULL. */
typedef struct {
    seq_stage examine; /* in parallel */
    seq_stage gather;  /* in order */
    seq_stage work;    /* in parallel */
    seq_stage commit;  /* in order, with the piece's marks recorded */
    void *context;
} seq_stages;

typedef struct {
    seq_stages stages;
    const char *title;      /* for progress */
    size_t chunk_bytes;     /* 0 for the data's */
    const seq_sieve *sieve; /* to sift for while splitting, or NULL */
    size_t lookahead;       /* how many bytes each piece but the last must see past its end */
    bool marks;             /* record them, and keep the content of a stream */
    bool pauses;            /* end a piece early, and flag it, when a pipe has no more for now */
    bool names, stamp;      /* collect those too */
    uint64_t resume;        /* the index of the mark to start from */
} seq_pass;

MUST_USE educe_status seq_pass_run(educe_job *job, educe_data *data, seq_file *file,
                                   const seq_pass *pass);

#endif
