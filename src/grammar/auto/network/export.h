/* Writes the network and its lexicon as a grammar. */
#ifndef GRAMMAR_AUTO_NETWORK_EXPORT_H
#define GRAMMAR_AUTO_NETWORK_EXPORT_H

#include "grammar/auto/network/network.h"

MUST_USE educe_status network_export(educe_job *job, network *net, bool is_thorough,
                                     educe_grammar **out);

#endif
