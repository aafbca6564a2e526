/* Runs the network on a phrase. */
#ifndef GRAMMAR_AUTO_NETWORK_PARSE_H
#define GRAMMAR_AUTO_NETWORK_PARSE_H

#include "grammar/auto/network/network.h"

/* An edge that a run has begun to take. */
typedef struct {
    uint16_t child;
    uint32_t from;
    uint32_t reach; /* how far its token or its callee got */
} attempt;

typedef VEC(attempt) attempt_list;

MUST_USE educe_status network_parser_new(educe_job *job, struct parser **out);
void network_parser_free(struct parser *parser);

/* Whether the phrase leads from the node to the module's end. */
bool network_parses_from(network *net, module *m, size_t start, word phrase, scope_mask banned);

static inline bool network_parses(network *net, module *m, word phrase, scope_mask banned) {
    return network_parses_from(net, m, ROOT, phrase, banned);
}

size_t network_count_parsed_samples(network *net);

/* Lists the module's own edges that a run from the root takes or begins to take. */
void network_trace(network *net, module *m, word phrase, scope_mask banned, attempt_list *attempts);

#endif
