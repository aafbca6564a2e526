/* Rules that classify whole records by the patterns that occur in them.
 *
 * A pattern is letters, each followed by the next either at once or later. "At once" may pass over
 * the letters outside a tier, which makes them irrelevant. Patterns grow in a beam (grow.c), their
 * counts are compared with a threshold, and a small decision tree joins a few (patterns.c). */
#ifndef RULE_LEARN_PATTERNS_H
#define RULE_LEARN_PATTERNS_H

#include "rule/learn/search/search.h"

/* Leaves what it finds in the pool. `separated` says whether one rule fits every label. */
MUST_USE educe_status learn_search_patterns(learn_search *search, uint64_t work, bool *separated);

enum {
    PATTERN_LETTERS = 64,
    PATTERN_START = PATTERN_LETTERS, /* the edges of a record are letters too */
    PATTERN_END,
    PATTERN_SYMBOLS,
    LONGEST_PATTERN = 8
};

typedef struct {
    uint8_t symbols[LONGEST_PATTERN], length;
    uint8_t gaps;         /* bit i: symbol i + 1 may come at any time after symbol i */
    uint8_t threshold;    /* it holds if it starts at so many positions */
    uint64_t skipped;     /* the letters outside its tier */
    uint16_t holders;     /* the records in which it does */
    bool holders_say_yes; /* mostly */
    float information;    /* the bits that it tells about the classes */
    float score;          /* those, less its cost */
} pattern;

/* Records end to end, each backwards and between its edges, so that a carry or a borrow runs from
 * a position towards earlier ones. */
typedef struct {
    size_t letters, words, records;
    uint64_t *places;                                     /* a bit set for each symbol */
    uint16_t *record_at;                                  /* by bit */
    vec_u8 yes;                                           /* by record */
    uint32_t occurrences[PATTERN_LETTERS][2], lengths[2]; /* by class */
    uint32_t totals[2];                                   /* of the classes */
    float *entropy_terms;                                 /* n log n */
    uint64_t *tier, *starts;
    uint64_t skipped; /* the letters that `tier` lacks */
    uint64_t work;
} pattern_text;

/* grow.c */

/* Its length is 0 if none was found. */
MUST_USE educe_status pattern_find(educe_job *job, pattern_text *text, uint64_t work,
                                   pattern *best);
/* Makes it as specific as it can be while it holds in the same records. Returns whether it changed.
 */
bool pattern_tighten(pattern_text *text, pattern *loose);

#endif
