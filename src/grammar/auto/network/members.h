/* The network is learned with one stand-in for all tokens that were interchangeable
 * in the samples. This asks about the others at each edge, and sets apart those that differ. */
#ifndef GRAMMAR_AUTO_NETWORK_MEMBERS_H
#define GRAMMAR_AUTO_NETWORK_MEMBERS_H

#include "grammar/auto/network/network.h"

/* Families of names, numbers and the like are left alone unless it is the last time. */
void network_check_members(network *net, bool is_last);

#endif
