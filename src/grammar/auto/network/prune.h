/* Removes the links and edges whose phrases are derived without them too.  */
#ifndef GRAMMAR_AUTO_NETWORK_PRUNE_H
#define GRAMMAR_AUTO_NETWORK_PRUNE_H

#include "grammar/auto/network/network.h"

void network_prune(network *net);

#endif
