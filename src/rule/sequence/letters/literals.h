/* Finds literals of which every match of a regex contains one, so that vector code can pass over
 * most text before PCRE2 sees it. Any syntax that is not understood gives no literals. */
#ifndef SEQUENCE_LETTERS_LITERALS_H
#define SEQUENCE_LETTERS_LITERALS_H

#include "base/arena.h"
#include "rule/sequence/sequence.h"

typedef struct {
    const sequence_text *items; /* none is empty or has a line break */
    size_t count;
    bool caseless; /* then they are ASCII, in lower case */
    bool anchored; /* the one literal starts the subject */
    bool exact;    /* finding one is enough for a match */
} seq_literals;

/* The pattern is valid UTF-8 and has compiled. Literals that are common in `sample`, which may be
 * empty, are avoided. */
MUST_USE educe_status seq_literals_find(educe_job *job, arena *pool, sequence_text pattern,
                                        sequence_text sample, seq_literals *out);

/* Whether every match is known to contain one of these bytes. */
MUST_USE educe_status seq_literals_need(educe_job *job, sequence_text pattern, const char *bytes,
                                        bool *needs);

#endif
