/* Pairs of tokens that nest. They show where to look for modules, and bind no rule. */
#ifndef GRAMMAR_AUTO_NETWORK_BRACKETS_H
#define GRAMMAR_AUTO_NETWORK_BRACKETS_H

#include "grammar/auto/network/network.h"

/* Sets the network's openers and closers from the samples. */
void network_find_brackets(network *net);

static inline bool is_opener(const network *net, uint8_t token) {
    return byteset_has(&net->openers, token);
}

static inline bool is_closer(const network *net, uint8_t token) {
    return byteset_has(&net->closing, token);
}

/* The end of the token at `from`, or of the group that it opens. Zero at the end of a level. */
size_t network_step_over(const network *net, word phrase, size_t from);

/* The tokens that stand outside of all groups, with the brackets of those. */
byteset network_outer_tokens(const network *net, word phrase);

#endif
