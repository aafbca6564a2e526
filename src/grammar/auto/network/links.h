/* Tests and makes links. */
#ifndef GRAMMAR_AUTO_NETWORK_LINKS_H
#define GRAMMAR_AUTO_NETWORK_LINKS_H

#include "grammar/auto/network/network.h"

typedef struct {
    uint16_t at[MAX_NODES];
    size_t count;
} node_list;

/* Ways from the node to the end: one by each edge of its closure, and a few that branch later. */
const word_list *network_suffixes(network *net, module *m, size_t number);

/* The end and the nodes that have edges, those with the most suffixes first. */
void network_link_targets(network *net, module *m, node_list *targets);

/* Adds the link if it derives something new and passes its tests. */
bool network_try_link(network *net, module *m, size_t from, size_t to);
/* Tries all links from the node. */
void network_saturate(network *net, module *m, size_t from);

void network_add_link(module *m, size_t from, size_t to);
void network_remove_link(module *m, size_t from, size_t to);
/* Removes it for good, because the suffix may follow only its target. */
void network_refute_link(network *net, module *m, size_t from, size_t to, word suffix);

/* Tests the links with the suffixes that their targets have gained, and says if any fell. */
bool network_retest_links(network *net, module *m);

#endif
