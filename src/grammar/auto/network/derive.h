/* Derivations: random ones, and those of given phrases. */
#ifndef GRAMMAR_AUTO_NETWORK_DERIVE_H
#define GRAMMAR_AUTO_NETWORK_DERIVE_H

#include "grammar/auto/network/network.h"

enum {
    MAX_MOVES = 1024
};

/* A link or an edge. The moves of its callee follow a call. */
typedef struct {
    uint16_t from, to;
    bool is_link;
    uint16_t at;   /* in the phrase */
    uint16_t next; /* the next move in the same module */
} move;

typedef struct {
    word_room phrase;
    move moves[MAX_MOVES];
    size_t move_count;
} route;

/* From the node to the end, with about `size` free choices. False if none was found. */
bool network_derive(network *net, module *m, size_t start, scope_mask banned, int size, route *out);

/* A derivation of a short phrase by the whole network. False if there is none. */
bool network_retrace(network *net, word phrase, route *out);

#endif
