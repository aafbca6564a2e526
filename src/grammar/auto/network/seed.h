/* Decides which modules there are. */
#ifndef GRAMMAR_AUTO_NETWORK_SEED_H
#define GRAMMAR_AUTO_NETWORK_SEED_H

#include "grammar/auto/network/network.h"

/* Adds a module for the whole language, and one for each kind of content of brackets. */
void network_seed(network *net);

bool network_includes(network *net, const module *whole, const word_list *phrases);

/* Adds a module for those phrases of another that a site takes, if they are many and varied and no
 * module has them yet. A phrase that it refuses is tried with the ending too, such as a semicolon.
 */
bool network_seed_part(network *net, const module *whole, context spot, word ending);

#endif
