/* The self-test. */
#ifndef GRAMMAR_AUTO_NETWORK_BLAME_H
#define GRAMMAR_AUTO_NETWORK_BLAME_H

#include "grammar/auto/network/network.h"

/* Asks about one random phrase of the module. True if it was invalid and something has been changed
 * for that, after which calls and links must be tested again. */
bool network_test_once(network *net, module *m);

/* The same for a given phrase, if the network derives it and it is invalid. */
bool network_blame_phrase(network *net, word phrase, bool insists);

#endif
