/* Searches a piece for literals, and marks the items or cells that contain them, or the letters at
 * which they start.
 *
 * A few literals are each sifted for by vector code. Many are found together: a few bytes at every
 * n-th offset are hashed into a table of the literals' fragments, which costs the same however
 * many they are. */
#ifndef SEQUENCE_PLANES_NEEDLES_H
#define SEQUENCE_PLANES_NEEDLES_H

#include "rule/sequence/planes/buffer.h"
#include "rule/sequence/search/needle.h"
#include "rule/sequence/split/piece.h"

/* The items of a piece, or one cell of each. Plain lines need not be listed, and letters have no
 * offsets. */
typedef struct {
    seq_piece *piece;
    const uint32_t *begins, *ends;
    bool cells;
} seq_view;

typedef struct {
    uint64_t bytes;
    uint32_t needle, offset;
    uint32_t next;    /* in its slot, plus one */
    uint32_t sharing; /* how many with these bytes there are up to it */
} seq_fragment;

typedef struct {
    size_t width, step;
    uint32_t *slots;  /* the first fragment, plus one */
    uint64_t *filter; /* finer than the slots, and small enough for the cache */
    VEC(seq_fragment) fragments;
} seq_fragment_table;

enum {
    SEQ_FRAGMENT_TABLES = 3
};

/* {0} is empty. */
typedef struct {
    VEC(seq_needle) all;
    vec_u32 sifted;
    seq_fragment_table tables[SEQ_FRAGMENT_TABLES];
} seq_needles;

/* Borrows the text. */
MUST_USE educe_status seq_needles_add(educe_job *job, seq_needles *needles, sequence_text text,
                                      bool caseless, uint32_t test);
MUST_USE educe_status seq_needles_finish(educe_job *job, seq_needles *needles, seq_sample *sample);

/* That the search will ask for, or NULL. */
const seq_sieve *seq_needles_first_sieve(const seq_needles *needles);

/* Sets bits in the plane of each needle's test. */
MUST_USE educe_status seq_needles_search(educe_job *job, const seq_needles *needles,
                                         const seq_view *view, const seq_buffer *planes);

/* Writes the plane of the items that start with the text, or are it if `whole`. */
void seq_mark_prefix(const seq_view *view, sequence_text text, bool caseless, bool whole,
                     uint64_t *plane);

void seq_needles_release(seq_needles *needles);

#endif
