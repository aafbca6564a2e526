/* The network is learned with one stand-in for all keywords or operators that were interchangeable
 * in the samples. This asks about the others at each edge, and sets apart those that differ. */
#ifndef GRAMMAR_AUTO_NETWORK_MEMBERS_H
#define GRAMMAR_AUTO_NETWORK_MEMBERS_H

#include "grammar/auto/network/network.h"

void network_check_members(network *net);

#endif
