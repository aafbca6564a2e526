/* Redundancy is judged by tests: phrases that come in by each edge and go on by each, and random
 * ones. What serves least is tried first, so that the most general of several ways remains. */
#include "grammar/auto/network/prune.h"

#include "grammar/auto/network/derive.h"
#include "grammar/auto/network/links.h"
#include "grammar/auto/network/parse.h"

enum {
    LAST_EDGES = 4,
    MAX_WAYS_IN = 300,
    MAX_STEPS = 3000, /* in search of them */
    RANDOM_SUFFIXES = 20,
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
    word shortest[MAX_NODES];
    word_list ways_in, texts, suffixes; /* the three parts of a test */
    size_t steps_left;
    size_t parsed_samples;
} pruner;

static void pruner_release(pruner *p) {
    free(p->ways_in.items);
    free(p->texts.items);
    free(p->suffixes.items);
}

static void set_present(module *m, candidate tried, bool is_present) {
    if (tried.is_link)
        (is_present ? network_add_link : network_remove_link)(m, tried.from, tried.to);
    else
        network_attach(m, tried.to, is_present);
}

/* An access may have ceased to be a way to its node. */
static void find_shortest_ways(pruner *p) {
    module *m = p->m;
    uint16_t queue[MAX_NODES] = {ROOT};
    node_set seen = {0};
    p->shortest[ROOT] = word_of("");
    for (size_t next = 0, count = 1; next < count; next++)
        NODES_EACH (n, &m->nodes[queue[next]].closure, m) {
            if (nodes_have(&seen, n))
                continue;
            bits_set(seen.bits, n);
            EDGES_EACH (child, m, n) {
                p->shortest[child] =
                    network_join(p->net, p->shortest[queue[next]], edge_text(m, child));
                queue[count++] = child;
            }
        }
}

/* Lists the ways to the node that differ in their last few edges, each followed by the tail. */
static void add_ways_in(pruner *p, size_t target, size_t edges, word tail) {
    module *m = p->m;
    if (target == ROOT)
        network_list(p->net, &p->ways_in, tail);
    LIVE_EDGES_EACH (child, m) {
        if (!nodes_have(&m->nodes[child].closure, target) || p->ways_in.count >= MAX_WAYS_IN ||
            !p->steps_left)
            continue;
        p->steps_left--;
        if (edges > 1)
            add_ways_in(p, m->nodes[child].parent, edges - 1,
                        network_join(p->net, edge_text(m, child), tail));
        else
            network_list(p->net, &p->ways_in, network_join(p->net, p->shortest[child], tail));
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

/* Says whether the phrase is lost without the candidate, which is absent before and after. */
static bool is_lost(pruner *p, candidate tried, word phrase, scope_mask banned) {
    if (network_parses(p->net, p->m, phrase, banned))
        return false;
    set_present(p->m, tried, true);
    bool was_parsed = network_parses(p->net, p->m, phrase, banned);
    set_present(p->m, tried, false);
    return was_parsed;
}

/* A link that only seems to lift a ban is not needed. */
static bool is_valid_where_banned(pruner *p, word phrase, scope_mask scoped) {
    for (size_t scope = 0; scope < p->net->scoped_count; scope++)
        if ((scoped & p->m->has_strict) >> scope & 1 &&
            !network_valid(p->net, p->m->strict[scope], phrase, word_of("")))
            return false;
    return true;
}

static bool loses(pruner *p, candidate tried, word way, word text, word suffix) {
    word_room room;
    room_splice(&room, way, way.size, way.size, text);
    room_add(&room, suffix);
    word phrase = room_word(&room);
    scope_mask scoped = network_scoped_in(p->net, phrase);
    return is_lost(p, tried, phrase, 0) || (scoped && is_lost(p, tried, phrase, scoped) &&
                                            is_valid_where_banned(p, phrase, scoped));
}

static bool loses_any(pruner *p, candidate tried) {
    for (size_t w = 0; w < p->ways_in.count; w++)
        for (size_t s = 0; s < p->suffixes.count; s++)
            if (loses(p, tried, p->ways_in.items[w], p->texts.items[0], p->suffixes.items[s]))
                return true;
    for (size_t i = 0; i < p->texts.count + RANDOM_TESTS && p->ways_in.count && p->suffixes.count;
         i++) {
        bool is_random = i >= p->texts.count;
        word way = is_random ? pick(p, &p->ways_in) : p->ways_in.items[0];
        word suffix = is_random ? pick(p, &p->suffixes) : p->suffixes.items[0];
        if (loses(p, tried, way, p->texts.items[i % p->texts.count], suffix))
            return true;
    }
    return false;
}

static void find_suffixes(pruner *p, size_t number) {
    const word_list *known = network_suffixes(p->net, p->m, number);
    route sequel;
    p->suffixes.count = 0;
    for (size_t i = 0; i < known->count; i++)
        network_list(p->net, &p->suffixes, known->items[i]);
    for (size_t i = 0; i < RANDOM_SUFFIXES && known->count &&
                       network_derive(p->net, p->m, number, 0, TEST_SIZE, &sequel);
         i++)
        network_list(p->net, &p->suffixes,
                     network_join(p->net, room_word(&sequel.phrase), word_of("")));
}

/* Most candidates are needed, which the plainest ways in show soonest. */
static void remove_unless_needed(pruner *p, candidate tried) {
    find_shortest_ways(p);
    find_texts(p, tried);
    find_suffixes(p, tried.to);
    p->ways_in.count = 0;
    for (size_t edges = 1; edges <= LAST_EDGES && !auto_stopped(p->net->learner); edges++) {
        network_complete(p->net, p->m);
        p->steps_left = MAX_STEPS;
        add_ways_in(p, tried.from, edges, word_of(""));
        set_present(p->m, tried, false);
        if (edges == LAST_EDGES && !loses_any(p, tried) &&
            network_count_parsed_samples(p->net) >= p->parsed_samples)
            return;
        bool is_needed = edges == 1 && loses_any(p, tried);
        set_present(p->m, tried, true);
        if (is_needed)
            return;
    }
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
        if (nodes_have(&m->live, tried.from))
            remove_unless_needed(p, tried);
    }
}

void network_prune(network *net) {
    AUTO(pruner_release) pruner p = {.net = net};
    module *used[MAX_MODULES];
    p.parsed_samples = network_count_parsed_samples(net);
    for (size_t i = network_used_modules(net, used); i--;) {
        p.m = used[i];
        prune_module(&p);
    }
}
