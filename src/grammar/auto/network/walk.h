/* Grows the network so that it derives a valid phrase. */
#ifndef GRAMMAR_AUTO_NETWORK_WALK_H
#define GRAMMAR_AUTO_NETWORK_WALK_H

#include "grammar/auto/network/network.h"

/* The phrase must be valid in the module's home, and last as long as the learner. */
void network_walk(network *net, module *m, word phrase);

/* Whether the token could go on with the plain phrase of the call into the node. */
bool network_continues_call(network *net, module *m, size_t number, uint8_t token);

#endif
