/* Tests calls. */
#ifndef GRAMMAR_AUTO_NETWORK_CALLS_H
#define GRAMMAR_AUTO_NETWORK_CALLS_H

#include "grammar/auto/network/network.h"

/* A probe with a scoped token is tried without that too. */
bool network_refuses_probe(network *net, context spot, const module *callee, word probe);

/* Whether the site takes all probes of the module, but for those with scoped tokens. */
bool network_site_takes(network *net, context spot, module *callee);

/* The same after a thorough search for scoped tokens, which costs more. */
bool network_site_takes_unscoped(network *net, context spot, module *callee);

/* Whether it takes most. */
bool network_site_nearly_takes(network *net, context spot, module *callee);

/* Whether it refuses so few that a copy of a rich module without those is not worth while. */
bool network_site_tolerates(network *net, context spot, module *callee);

/* Makes a phrase the first probe of its module. */
void network_promote_probe(network *net, module *m, word probe);

/* Gives the module a probe for each of its edges. */
void network_gather_probes(network *net, module *m);

/* Tests the calls with the probes that their callees have gained, and says if anything changed. */
bool network_retest_calls(network *net, module *m);

#endif
