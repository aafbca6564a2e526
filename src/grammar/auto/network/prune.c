/* Redundancy is judged by tests: phrases that come in by each edge and go on by each, and random
 * ones. What serves least is tried first, so that the most general of several ways remains. */
#include "grammar/auto/network/prune.h"

#include "grammar/auto/network/derive.h"
#include "grammar/auto/network/links.h"
#include "grammar/auto/network/parse.h"

enum {
    RANDOM_TESTS = 60,
    TEST_SIZE = 6
};

typedef struct {
    uint16_t from, to;
    bool is_link;
    uint32_t service;
} candidate;

typedef struct {
    network *net;
    module *m;
    word_list ways_in, texts;
    word_list parsed_samples;
} pruner;

static void pruner_release(pruner *p) {
    free(p->ways_in.items);
    free(p->texts.items);
    free(p->parsed_samples.items);
}

static void set_present(module *m, candidate tried, bool is_present) {
    if (tried.is_link)
        (is_present ? network_add_link : network_remove_link)(m, tried.from, tried.to);
    else
        m->nodes[tried.to].is_attached = is_present;
    network_changed(m);
}

/* A way to the node by each edge that leads there. An access may have ceased to be one. */
static void find_ways_in(pruner *p, size_t target) {
    module *m = p->m;
    word ways[MAX_NODES];
    uint16_t queue[MAX_NODES] = {ROOT};
    node_set seen = {0};
    ways[ROOT] = word_of("");
    p->ways_in.count = 0;
    for (size_t next = 0, count = 1; next < count; next++) {
        size_t at = queue[next];
        if (nodes_have(&m->nodes[at].closure, target))
            network_list(p->net, &p->ways_in, ways[at]);
        NODES_EACH (n, &m->nodes[at].closure, m) {
            if (nodes_have(&seen, n))
                continue;
            bits_set(seen.bits, n);
            EDGES_EACH (child, m, n) {
                ways[child] = network_join(p->net, ways[at], edge_text(m, child));
                queue[count++] = child;
            }
        }
    }
}

static void find_texts(pruner *p, candidate tried) {
    const node *edge = &p->m->nodes[tried.to];
    module *callee = tried.is_link ? NULL : callee_of(p->net, edge);
    p->texts.count = 0;
    network_list(p->net, &p->texts, tried.is_link ? word_of("") : edge_text(p->m, tried.to));
    for (size_t i = 0; callee && i < callee->probes.count; i++)
        network_list(p->net, &p->texts, callee->probes.items[i]);
    for (size_t scope = 0; callee && scope < p->net->scoped_count; scope++)
        if (callee->exposures[scope].size)
            network_list(p->net, &p->texts, callee->exposures[scope]);
}

static word pick(pruner *p, const word_list *list) {
    return list->items[rng_below(&p->net->learner->random, list->count)];
}

static void make_tests(pruner *p, candidate tried, word_list *tests) {
    network *net = p->net;
    learner *l = net->learner;
    const word_list *suffixes = network_suffixes(net, p->m, tried.to);
    route sequel;
    find_ways_in(p, tried.from);
    find_texts(p, tried);
    if (!p->ways_in.count || !p->texts.count || !suffixes->count)
        return;
    for (size_t w = 0; w < p->ways_in.count; w++)
        for (size_t s = 0; s < suffixes->count; s++)
            auto_check(l, VEC_PUSH(l->job, *tests,
                                   network_join3(net, p->ways_in.items[w], p->texts.items[0],
                                                 suffixes->items[s])));
    for (size_t t = 1; t < p->texts.count; t++)
        auto_check(l, VEC_PUSH(l->job, *tests,
                               network_join3(net, p->ways_in.items[0], p->texts.items[t],
                                             suffixes->items[0])));
    for (size_t i = 0;
         i < RANDOM_TESTS && network_derive(net, p->m, tried.to, 0, TEST_SIZE, &sequel); i++) {
        word way = pick(p, &p->ways_in), text = pick(p, &p->texts);
        auto_check(
            l, VEC_PUSH(l->job, *tests, network_join3(net, way, text, room_word(&sequel.phrase))));
    }
}

/* Says whether the phrase is lost without the candidate, which is absent before and after. */
static bool is_lost(pruner *p, candidate tried, word phrase, scope_mask banned) {
    if (network_parses(p->net, p->m, phrase, banned))
        return false;
    set_present(p->m, tried, true);
    bool was_parsed = network_parses(p->net, p->m, phrase, banned);
    set_present(p->m, tried, false);
    return was_parsed;
}

static bool is_needed(pruner *p, candidate tried, const word_list *tests) {
    for (size_t i = 0; i < tests->count; i++) {
        scope_mask scoped = network_scoped_in(p->net, tests->items[i]);
        if (is_lost(p, tried, tests->items[i], 0) ||
            (scoped && is_lost(p, tried, tests->items[i], scoped)))
            return true;
    }
    for (size_t i = 0; i < p->parsed_samples.count; i++)
        if (!network_parses(p->net, p->net->modules[0], p->parsed_samples.items[i], 0))
            return true;
    return auto_stopped(p->net->learner);
}

static int compare_candidates(const void *a, const void *b) {
    const candidate *first = a, *second = b;
    if (first->service != second->service)
        return COMPARE(first->service, second->service);
    return COMPARE(map_pair(second->to, second->from), map_pair(first->to, first->from));
}

static void prune_module(pruner *p) {
    network *net = p->net;
    learner *l = net->learner;
    module *m = p->m;
    AUTO_FREE VEC(candidate) candidates = {0};
    AUTO_FREE word_list tests = {0};
    for (size_t from = 0; from < m->node_count; from++) {
        NODES_EACH (to, &m->nodes[from].links, m)
            auto_check(l,
                       VEC_PUSH(l->job, candidates,
                                (candidate){from, to, true, network_suffixes(net, m, to)->count}));
        EDGES_EACH (to, m, from) {
            const module *callee = callee_of(net, &m->nodes[to]);
            auto_check(l,
                       VEC_PUSH(l->job, candidates,
                                (candidate){from, to, false, callee ? callee->probes.count : 0}));
        }
    }
    VEC_SORT(candidates, compare_candidates);
    for (size_t i = 0; i < candidates.count && !auto_stopped(l); i++) {
        candidate tried = candidates.items[i];
        network_complete(net, m);
        if (!nodes_have(&m->live, tried.from))
            continue;
        tests.count = 0;
        make_tests(p, tried, &tests);
        set_present(m, tried, false);
        if (is_needed(p, tried, &tests))
            set_present(m, tried, true);
    }
}

void network_prune(network *net) {
    AUTO(pruner_release) pruner p = {.net = net};
    module *used[MAX_MODULES];
    for (size_t i = 0; i < net->lex->phrases.count; i++)
        if (network_parses(net, net->modules[0], net->lex->phrases.items[i], 0))
            auto_check(net->learner,
                       VEC_PUSH(net->learner->job, p.parsed_samples, net->lex->phrases.items[i]));
    for (size_t i = network_used_modules(net, used); i--;) {
        p.m = used[i];
        prune_module(&p);
    }
}
