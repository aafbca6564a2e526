/* Looks for valid phrases that no sample shows. */
#ifndef GRAMMAR_AUTO_NETWORK_WIDEN_H
#define GRAMMAR_AUTO_NETWORK_WIDEN_H

#include "grammar/auto/network/network.h"

/* Tries the phrases of each module in those that share some with it. */
void network_share_phrases(network *net);

/* Wins back what was valid of the phrases that refuted links derived. */
void network_recover_strays(network *net, module *m);

/* Tries all links. */
void network_add_links(network *net);

/* Tries at each node what follows other nodes. Unless it is bold, it joins only tokens that have
 * met before. */
void network_transplant(network *net, bool is_bold);

/* The same one step beyond each link. */
void network_look_past_links(network *net);

#endif
