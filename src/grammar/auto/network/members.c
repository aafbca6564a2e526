#include "grammar/auto/network/members.h"

#include "grammar/auto/lexer/join.h"
#include "grammar/auto/network/links.h"

static bool edge_takes(network *net, const module *m, size_t child, uint8_t member) {
    const node *edge = &m->nodes[child];
    word access = network_join(net, m->nodes[edge->parent].access, (word){&member, 1});
    return network_valid(net, m->home, access, edge->completion) ||
           !network_valid(net, m->home, edge->access, edge->completion);
}

static bool is_taken_everywhere(network *net, uint8_t member) {
    module *used[MAX_MODULES];
    for (size_t i = network_used_modules(net, used); i--;)
        LIVE_EDGES_EACH (child, used[i])
            if (used[i]->nodes[child].label == net->lex->types[member].joins &&
                !edge_takes(net, used[i], child, member))
                return false;
    return true;
}

static void set_apart(network *net, uint8_t member) {
    module *used[MAX_MODULES];
    token_type *types = net->lex->types;
    uint8_t stand_in = types[member].joins;
    for (size_t i = network_used_modules(net, used); i--;) {
        module *m = used[i];
        LIVE_EDGES_EACH (child, m) {
            if (m->nodes[child].label != stand_in || !edge_takes(net, m, child, member))
                continue;
            size_t twin = network_add_edge(net, m, m->nodes[child].parent, member);
            if (twin == NO_NODE)
                return;
            m->nodes[twin].lifts = m->nodes[child].lifts;
            network_add_link(m, twin, child);
        }
    }
    net->scope_bits[member] = net->scope_bits[stand_in];
    lexer_set_apart(net->lex, member);
}

void network_check_members(network *net, bool is_last) {
    for (size_t type = 0; type < net->lex->type_count && auto_may_test(net->learner); type++)
        if ((is_last || net->lex->types[type].kind == TOKEN_LITERAL) &&
            net->lex->types[type].is_peer && net->lex->types[type].joins != type &&
            !is_taken_everywhere(net, type))
            set_apart(net, type);
}
