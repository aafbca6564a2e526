#include "grammar/auto/network/links.h"

#include "grammar/auto/network/parse.h"
#include "grammar/auto/network/scopes.h"

enum {
    DEEPER_SUFFIXES = 8,

    LOOP_TURNS = 2
};

typedef struct {
    uint16_t node;
    word path;
} waypoint;

static void find_suffixes(network *net, module *m, size_t number, word_list *suffixes) {
    waypoint queue[MAX_NODES];
    node_set seen = {0};
    size_t limit = SIZE_MAX;
    queue[0] = (waypoint){number, word_of("")};
    for (size_t next = 0, count = 1; next < count && suffixes->count < limit; next++) {
        NODES_EACH (n, &m->nodes[queue[next].node].closure, m) {
            if (nodes_have(&seen, n))
                continue;
            bits_set(seen.bits, n);
            if (n == END)
                network_list(net, suffixes, queue[next].path);
            EDGES_EACH (child, m, n) {
                if (!m->nodes[child].is_complete || suffixes->count >= limit)
                    continue;
                word path = network_join(net, queue[next].path, edge_text(m, child));
                network_list(net, suffixes, network_join(net, path, m->nodes[child].completion));
                queue[count++] = (waypoint){child, path};
                /* The first probe is the last one that told its module from another. */
                const module *callee = callee_of(net, &m->nodes[child]);
                if (callee && !network_scoped_in(net, callee->probes.items[0]))
                    network_list(net, suffixes,
                                 network_join3(net, queue[next].path, callee->probes.items[0],
                                               m->nodes[child].completion));
            }
        }
        limit = next ? limit : suffixes->count + DEEPER_SUFFIXES;
    }
}

const word_list *network_suffixes(network *net, module *m, size_t number) {
    node *source = &m->nodes[number];
    if (source->suffixes_version == m->version)
        return &source->suffixes;
    network_complete(net, m);
    source->suffixes_version = m->version;
    source->suffixes.count = 0;
    find_suffixes(net, m, number, &source->suffixes);
    for (size_t scope = 0; scope < net->scoped_count; scope++) {
        word exposure = network_exposure(net, m, number, scope);
        if (exposure.size)
            network_list(net, &source->suffixes, exposure);
    }
    return &source->suffixes;
}

void network_link_targets(network *net, module *m, node_list *targets) {
    uint32_t keys[MAX_NODES];
    targets->count = 0;
    for (size_t n = 0; n < m->node_count; n++)
        if (n == END || has_edges(m, n))
            keys[targets->count++] =
                (MAX_NODES - MIN(network_suffixes(net, m, n)->count, MAX_NODES)) * MAX_NODES + n;
    qsort(keys, targets->count, sizeof *keys, compare_u32);
    for (size_t i = 0; i < targets->count; i++)
        targets->at[i] = keys[i] % MAX_NODES;
}

void network_add_link(module *m, size_t from, size_t to) {
    bits_set(m->nodes[from].links.bits, to);
    network_changed(m);
}

void network_remove_link(module *m, size_t from, size_t to) {
    bits_clear(m->nodes[from].links.bits, to);
    network_changed(m);
}

void network_refute_link(network *net, module *m, size_t from, size_t to, word suffix) {
    word *killers = m->nodes[to].killers;
    size_t last = 0;
    while (last + 1 < MAX_KILLERS && killers[last].at && !word_equal(killers[last], suffix))
        last++;
    memmove(killers + 1, killers, last * sizeof *killers);
    killers[0] = suffix;
    bits_set(m->nodes[from].refuted_links.bits, to);
    if (!nodes_have(&m->nodes[from].links, to))
        return;
    const word_list *suffixes = network_suffixes(net, m, to);
    for (size_t i = 0; i < suffixes->count; i++)
        network_list(net, &m->strays, network_join(net, m->nodes[from].access, suffixes->items[i]));
    network_remove_link(m, from, to);
}

/* A suffix that its own node refuses is the fault of some later link. */
static bool follows_only_target(network *net, context where, const module *m, size_t from,
                                size_t to, word suffix) {
    return !network_holds(net, where, &m->nodes[from], suffix) &&
           (to == END || network_holds(net, where, &m->nodes[to], suffix));
}

static bool refutes(network *net, module *m, size_t from, size_t to, word suffix) {
    bool fails = follows_only_target(net, m->home, m, from, to, suffix);
    scope_mask strict = network_scoped_in(net, suffix) & m->has_strict &
                        ~network_scoped_in(net, m->nodes[from].access);
    for (size_t scope = 0; scope < net->scoped_count && !fails; scope++)
        fails = strict >> scope & 1 &&
                network_holds(net, m->strict[scope], &m->nodes[to], suffix) &&
                follows_only_target(net, m->strict[scope], m, from, to, suffix);
    if (fails)
        network_refute_link(net, m, from, to, suffix);
    return fails;
}

/* A link back along the node's own access makes a loop, which may have a limit. */
static bool fails_as_loop(network *net, module *m, size_t from, size_t to) {
    word access = m->nodes[from].access, suffix = m->nodes[to].completion;
    if (to == END || !m->nodes[to].is_complete || !word_has_at(access, 0, m->nodes[to].access))
        return false;
    for (size_t turn = 0; turn < LOOP_TURNS; turn++) {
        suffix = network_join(net, word_from(access, m->nodes[to].access.size), suffix);
        if (refutes(net, m, from, to, suffix))
            return true;
    }
    return false;
}

/* The tests that are likeliest to fail come first. */
static bool passes_tests(network *net, module *m, size_t from, size_t to) {
    const word_list *suffixes = network_suffixes(net, m, to);
    word access = m->nodes[from].access;
    for (size_t i = 0; i < suffixes->count; i++)
        if (network_known_invalid(net, m->home, access, suffixes->items[i]) &&
            refutes(net, m, from, to, suffixes->items[i]))
            return false;
    for (size_t i = 0; i < MAX_KILLERS && m->nodes[to].killers[i].at; i++)
        if (refutes(net, m, from, to, m->nodes[to].killers[i]))
            return false;
    for (size_t i = 0; i < suffixes->count; i++)
        if (!network_is_plausible(net, m->home, access, suffixes->items[i]) &&
            refutes(net, m, from, to, suffixes->items[i]))
            return false;
    for (size_t i = 0; i < suffixes->count; i++) {
        network_ask_ahead_of(net, m->home, access, suffixes, i);
        if (refutes(net, m, from, to, suffixes->items[i]))
            return false;
    }
    return !fails_as_loop(net, m, from, to);
}

/* What may follow a module's plain phrase may be more of that phrase, as in a list. That does not
 * show that a second call may follow the first. */
static bool repeats_call(network *net, module *m, size_t from, size_t to) {
    const module *callee = callee_of(net, &m->nodes[from]);
    if (callee)
        NODES_EACH (n, &m->nodes[to].closure, m)
            EDGES_EACH (child, m, n)
                if (m->nodes[child].label == m->nodes[from].label)
                    return network_valid(net, callee->home, callee->plain, callee->plain);
    return false;
}

static bool is_promising(network *net, module *m, size_t from, size_t to) {
    const word_list *suffixes = network_suffixes(net, m, to);
    word access = m->nodes[from].access;
    size_t plausible = to == ROOT;
    for (size_t i = 0; i < suffixes->count; i++)
        plausible += network_is_plausible(net, m->home, access, suffixes->items[i]);
    if (!plausible)
        return false;
    for (size_t i = 0; i < suffixes->count; i++)
        if (!network_parses_from(net, m, from, suffixes->items[i], 0) &&
            !network_parses(net, m, network_join(net, access, suffixes->items[i]), 0))
            return true;
    return false;
}

bool network_try_link(network *net, module *m, size_t from, size_t to) {
    network_update(m);
    if (from == ROOT || nodes_have(&m->nodes[from].refuted_links, to) ||
        nodes_have(&m->nodes[from].closure, to) || repeats_call(net, m, from, to) ||
        !is_promising(net, m, from, to) || !passes_tests(net, m, from, to))
        return false;
    network_add_link(m, from, to);
    return true;
}

void network_saturate(network *net, module *m, size_t from) {
    node_list targets;
    if (network_ignores_rest(net, m->home, m->nodes[from].access))
        return;
    network_link_targets(net, m, &targets);
    for (size_t i = 0; i < targets.count && auto_may_grow(net->learner); i++)
        network_try_link(net, m, from, targets.at[i]);
}

bool network_retest_links(network *net, module *m) {
    bool any_fell = false;
    network_update(m);
    node_set live = m->live;
    NODES_EACH (from, &live, m)
        NODES_EACH (to, &m->nodes[from].links, m)
            any_fell |= auto_may_test(net->learner) && !passes_tests(net, m, from, to);
    return any_fell;
}
