/* Tokens that are valid only within certain constructs, however deep. */
#ifndef GRAMMAR_AUTO_NETWORK_SCOPES_H
#define GRAMMAR_AUTO_NETWORK_SCOPES_H

#include "grammar/auto/network/network.h"

/* A phrase of the module is invalid at a site. If one token is to blame, and stays so when the
 * phrase is nested deeper, that token becomes scoped and the answer is true. */
bool network_find_scoped(network *net, module *callee, context spot, word phrase);

/* A like phrase of the module that has no scoped tokens, or an empty one. */
word network_without_scoped(network *net, const module *m, word phrase);

/* Finds out anew which edges ban each scoped token, and which lift the ban. */
void network_settle_scopes(network *net);

/* The shortest way from the node to the end that has the scoped token where nothing bans it, or an
 * empty word. */
word network_exposure(network *net, module *m, size_t number, size_t scope);

#endif
