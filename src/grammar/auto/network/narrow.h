/* An edge may take fewer spellings of a token than others do, as the path of an import does. */
#ifndef GRAMMAR_AUTO_NETWORK_NARROW_H
#define GRAMMAR_AUTO_NETWORK_NARROW_H

#include "grammar/auto/lexer/tokenise.h"
#include "grammar/auto/network/network.h"

/* If the phrase is valid, and is made invalid by the spelling of one token that is valid elsewhere,
 * gives that token's edge a type of its own. Says whether it did. */
bool network_narrow_token(network *net, const token_list *invalid);

#endif
