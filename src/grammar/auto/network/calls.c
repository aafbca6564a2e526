#include "grammar/auto/network/calls.h"

#include "grammar/auto/network/links.h"

#include "grammar/auto/network/scopes.h"

enum {
    MAX_PROBES = 250,
    MAX_TRIMS = 2,
    TOLERATED_SHARE = 20, /* one in so many probes may fail */
    MAX_FAILURES = 6,     /* that one token, not yet known as scoped, may be behind */
    RARE_SHARE = 40       /* a scoped token is less than one in so many */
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
        network_ask_ahead_of(net, spot, word_of(""), &callee->probes, i);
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

bool network_site_tolerates(network *net, context spot, module *callee) {
    size_t failures = 0, allowed = callee->is_rich ? callee->probes.count / TOLERATED_SHARE : 0;
    for (size_t i = 0; i < callee->probes.count && failures <= allowed; i++)
        failures += network_refuses_probe(net, spot, callee, callee->probes.items[i]);
    return failures <= allowed;
}

static bool is_refused_by_most_sites(network *net, const module *callee, word probe) {
    module *used[MAX_MODULES];
    size_t sites = 0, refusals = 0;
    for (size_t i = network_used_modules(net, used); i--;)
        LIVE_EDGES_EACH (child, used[i])
            if (callee_of(net, &used[i]->nodes[child]) == callee && ++sites)
                refusals += network_refuses_probe(
                    net, network_site_of(net, used[i]->home, used[i], child), callee, probe);
    return sites > 1 && 2 * refusals > sites;
}

/* A module's home may take more than its other sites, as the size of an array in C takes `*`. Then
 * the site joins the home, unless the samples need more. */
static bool trim_for_site(network *net, context spot, module *callee) {
    if (callee->trims == MAX_TRIMS || !(callee->is_expression || callee->is_part) ||
        !is_refused_by_most_sites(net, callee, callee->probes.items[0]))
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
    bool any_changed = false;
    network_complete(net, m);
    LIVE_EDGES_EACH (child, m) {
        node *edge = &m->nodes[child];
        module *callee = callee_of(net, edge);
        if (!callee || !auto_may_test(net->learner) ||
            !network_holds(net, m->home, edge, edge->completion))
            continue;
        context spot = network_site_of(net, m->home, m, child);
        if (network_site_takes(net, spot, callee))
            continue;
        if (!trim_for_site(net, spot, callee)) {
            if (!edge->is_doubted && network_site_tolerates(net, spot, callee))
                continue;
            edge->falls = edge->is_doubted ? MAX_FALLS : edge->falls + 1;
            network_attach(m, child, false);
        }
        any_changed = true;
        network_complete(net, m);
    }
    return any_changed;
}
