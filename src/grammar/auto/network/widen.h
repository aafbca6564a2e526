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

typedef enum {
    TRANSPLANT_OWN,     /* from the same module, where the tokens that would meet have met before */
    TRANSPLANT_FOREIGN, /* the same from other modules */
    TRANSPLANT_BOLDLY   /* from the same module, wherever */
} transplant_kind;

/* Tries at each node what follows other nodes. */
void network_transplant(network *net, transplant_kind kind);

/* The same one step beyond each link. */
void network_look_past_links(network *net);

#endif
