/* Turns the modules into definitions by regular expressions. */
#ifndef GRAMMAR_AUTO_NETWORK_ELIMINATE_H
#define GRAMMAR_AUTO_NETWORK_ELIMINATE_H

#include "grammar/auto/network/pattern.h"

/* Definition i is that of module i, or NOTHING if that is not in use. More follow for nodes that
 * have too many neighbours to be eliminated. Being thorough takes longer, and reads better. */
MUST_USE educe_status network_eliminate(network *net, pattern_pool *pool, bool is_thorough,
                                        vec_u32 *definitions);

#endif
