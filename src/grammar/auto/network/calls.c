#include "grammar/auto/network/calls.h"

#include "grammar/auto/network/links.h"

#include "grammar/auto/network/scopes.h"

enum {
    MAX_PROBES = 250,
    MAX_TRIMS = 2,
    MAX_FAILURES = 6, /* that one token, not yet known as scoped, may be behind */
    RARE_SHARE = 40   /* a scoped token is less than one in so many */
};

void network_promote_probe(network *net, module *m, word probe) {
    network_list(net, &m->probes, probe);
    for (size_t i = m->probes.count; i-- > 1;)
        if (word_equal(m->probes.items[i], probe)) {
            m->probes.items[i] = m->probes.items[i - 1];
            m->probes.items[i - 1] = probe;
        }
}

bool network_refuses_probe(network *net, context spot, const module *callee, word probe) {
    if (network_scoped_in(net, probe) && network_valid(net, spot, probe, word_of("")))
        return false;
    probe = network_without_scoped(net, callee, probe);
    return probe.size && !network_valid(net, spot, probe, word_of(""));
}

static byteset rare_keywords(const network *net) {
    byteset rare = {0};
    size_t total = 0;
    for (size_t type = 0; type < net->lex->type_count; type++)
        total += net->lex->types[type].count;
    for (size_t type = 0; type < net->lex->type_count; type++)
        if (net->lex->types[type].kind == TOKEN_LITERAL &&
            RARE_SHARE * net->lex->types[type].count <= total)
            byteset_add(&rare, type);
    return rare;
}

bool network_site_takes(network *net, context spot, module *callee) {
    word failures[MAX_FAILURES];
    size_t count = 0;
    byteset suspects = rare_keywords(net);
    for (size_t i = 0;
         i < callee->probes.count && count < MAX_FAILURES && !byteset_is_empty(suspects); i++) {
        word probe = callee->probes.items[i];
        if (!network_refuses_probe(net, spot, callee, probe))
            continue;
        failures[count++] = probe;
        suspects = byteset_and(suspects, byteset_of_word(probe));
    }
    if (!count)
        return true;
    qsort(failures, count, sizeof *failures, auto_compare_words);
    if (count < MAX_FAILURES && !byteset_is_empty(suspects) &&
        network_find_scoped(net, callee, spot, failures[0]))
        return network_site_takes(net, spot, callee);
    while (count--)
        network_promote_probe(net, callee, failures[count]);
    return false;
}

/* The first probes are those that fail most, so the last are asked first. */
bool network_site_nearly_takes(network *net, context spot, module *callee) {
    size_t failures = 0, count = callee->probes.count;
    for (size_t tried = 0; tried < count; tried++)
        if (network_refuses_probe(net, spot, callee, callee->probes.items[count - 1 - tried]) &&
            3 * ++failures > tried + 6)
            return false;
    return 3 * failures <= count;
}

bool network_site_takes_unscoped(network *net, context spot, module *callee) {
    for (size_t i = 0; i < callee->probes.count; i++)
        while (network_find_scoped(net, callee, spot, callee->probes.items[i]))
            ;
    return network_site_takes(net, spot, callee);
}

bool network_trim_for_site(network *net, context spot, module *callee) {
    if (callee->trims == MAX_TRIMS || !(callee->is_expression || callee->is_part))
        return false;
    for (size_t i = 0; i < callee->seeds.count; i++)
        if (network_refuses_probe(net, spot, callee, callee->seeds.items[i]))
            return false;
    size_t kept = 0;
    for (size_t i = 0; i < callee->probes.count; i++)
        if (!network_refuses_probe(net, spot, callee, callee->probes.items[i]))
            callee->probes.items[kept++] = callee->probes.items[i];
    callee->probes.count = kept;
    callee->home = network_conjoin(net, spot, callee->home);
    callee->trims++;
    network_retest_links(net, callee);
    return true;
}

void network_gather_probes(network *net, module *m) {
    network_complete(net, m);
    LIVE_EDGES_EACH (child, m) {
        word probe = network_join(net, m->nodes[child].access, m->nodes[child].completion);
        if (m->probes.count < MAX_PROBES && auto_may_test(net->learner) &&
            network_is_member(net, m, probe))
            network_list(net, &m->probes, probe);
    }
}

bool network_retest_calls(network *net, module *m) {
    bool any_fell = false;
    network_complete(net, m);
    LIVE_EDGES_EACH (child, m) {
        node *edge = &m->nodes[child];
        if (!is_call(edge->label) || !auto_may_test(net->learner) ||
            !network_holds(net, m->home, edge, edge->completion))
            continue;
        context spot =
            network_narrow(net, m->home, m->nodes[edge->parent].access, edge->completion);
        if (network_site_takes(net, spot, callee_of(net, edge)))
            continue;
        any_fell = true;
        if (network_trim_for_site(net, spot, callee_of(net, edge))) {
            network_complete(net, m);
            continue;
        }
        edge->is_attached = false;
        edge->falls++;
        network_changed(m);
    }
    return any_fell;
}
