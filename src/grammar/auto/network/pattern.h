/* Regular expressions over the labels of edges. Equal ones have equal numbers, and each is made in
 * the form that a person would write. A failure is kept in `status`, and then all are NOTHING. */
#ifndef GRAMMAR_AUTO_NETWORK_PATTERN_H
#define GRAMMAR_AUTO_NETWORK_PATTERN_H

#include "grammar/auto/network/network.h"

typedef uint32_t pattern;

enum {
    NOTHING,
    EMPTY,
    MAX_PARTS = 300
};

typedef enum {
    PATTERN_TOKEN,
    PATTERN_CALL, /* of a definition */
    PATTERN_SEQUENCE,
    PATTERN_CHOICE,
    PATTERN_REPEAT,
    PATTERN_GROUP, /* a sequence that is never taken apart: a list, or brackets and their inside */
    PATTERN_NAMED  /* its one part, which is never taken apart either */
} pattern_kind;

/* It has no padding, and its parts have smaller numbers. */
typedef struct {
    uint8_t kind;
    uint8_t repeat;
    scope_mask bans, lifts;
    uint32_t value; /* the token, or the number of the definition */
    uint32_t size;  /* in tokens and calls, up to some limit */
    uint32_t count;
    pattern parts[MAX_PARTS];
} pattern_node;

typedef struct {
    educe_job *job;
    const network *net;
    educe_status status;
    interner nodes;
} pattern_pool;

void pattern_pool_start(pattern_pool *pool, educe_job *job, const network *net);
void pattern_pool_release(pattern_pool *pool);

/* Only the first `count` parts are there. */
static inline const pattern_node *pattern_at(const pattern_pool *pool, pattern p) {
    return pool->nodes.keys.items[p].bytes;
}

pattern pattern_symbol(pattern_pool *pool, pattern_kind kind, uint32_t value, scope_mask bans,
                       scope_mask lifts);
pattern pattern_then(pattern_pool *pool, pattern first, pattern second);
pattern pattern_or(pattern_pool *pool, pattern first, pattern second);
pattern pattern_repeat(pattern_pool *pool, pattern body, grammar_repeat repeat);
pattern pattern_named(pattern_pool *pool, pattern body);

/* Makes a group of each `a (s a)*` in a sequence. */
pattern pattern_group_lists(pattern_pool *pool, pattern p);
/* The `a` of such a group, or NOTHING. */
pattern pattern_element(const pattern_pool *pool, pattern p);

/* What comes first or last in a sequence, and what remains. Anything else is a sequence of one. */
pattern pattern_first(const pattern_pool *pool, pattern p);
pattern pattern_last(const pattern_pool *pool, pattern p);
pattern pattern_but_last(pattern_pool *pool, pattern p);

#endif
