/* A walk goes through the phrase and stays *on track*: the rest of the phrase is valid after the
 * access of the node that it has reached. Where the node cannot read on, the walk takes a link to
 * one that can, or else adds a call, or else adds an edge for one token. A node gets edges only if
 * no other will do, so there are about as many such nodes as the language has states. */
#include "grammar/auto/network/walk.h"

#include "grammar/auto/network/brackets.h"
#include "grammar/auto/network/calls.h"
#include "grammar/auto/network/links.h"
#include "grammar/auto/network/parse.h"
#include "grammar/auto/network/seed.h"

enum {
    MISSES_AFTER_AN_END = 6, /* in a row, which end the search for a longer call */
    MISSES_BEFORE_AN_END = 12,
    MAX_ENDS = 8,
    MAX_GENERATIONS = 3,
    REAL_REST_TRIALS = 8,
    MAX_SEEDS = 100,

    SHORT_RESTS_TRIED = 3,
    STARTS_TRIED = 12,
    MAX_WALK_DEPTH = 60
};

typedef struct {
    network *net;
    module *m;
    word phrase;
    scope_mask banned;
    context where;
    size_t depth;
    size_t node, at;
    bool has_grown;
} walker;

typedef struct {
    module *callee;
    size_t end;
    /* The smallest rich module that was refused, and where. */
    module *refused;
    context spot;
    size_t refused_end;
} call_choice;

static void walk_within(network *net, module *m, word phrase, scope_mask banned, size_t depth);

static word rest_of(const walker *w) {
    return word_from(w->phrase, w->at);
}

static bool is_on_track(walker *w, size_t number, size_t at) {
    return network_holds(w->net, w->where, &w->m->nodes[number], word_from(w->phrase, at));
}

static bool is_done(walker *w) {
    return network_parses_from(w->net, w->m, w->node, rest_of(w), w->banned);
}

/* The furthest first; on a tie calls, since what a callee learns serves all its callers. */
static size_t worth(const module *m, attempt made) {
    return 2 * (size_t)made.reach + is_call(m->nodes[made.child].label);
}

/* Skips what the network can read already. */
static void find_start(walker *w) {
    AUTO_FREE attempt_list attempts = {0};
    network_trace(w->net, w->m, w->phrase, w->banned, &attempts);
    for (size_t tried = 0; tried < STARTS_TRIED && attempts.count; tried++) {
        size_t best = 0;
        for (size_t i = 1; i < attempts.count; i++)
            if (worth(w->m, attempts.items[i]) > worth(w->m, attempts.items[best]))
                best = i;
        attempt chosen = attempts.items[best];
        attempts.items[best] = attempts.items[--attempts.count];
        const node *edge = &w->m->nodes[chosen.child];
        size_t number = is_call(edge->label) ? edge->parent : chosen.child;
        size_t at = is_call(edge->label) ? chosen.from : chosen.reach;
        if (at >= w->at && is_on_track(w, number, at)) {
            w->node = number;
            w->at = at;
            return;
        }
    }
}

bool network_continues_call(network *net, module *m, size_t number, uint8_t token) {
    module *callee = callee_of(net, &m->nodes[number]);
    AUTO_FREE attempt_list attempts = {0};
    if (!callee)
        return false;
    word longer = network_join(net, callee->plain, (word){&token, 1});
    network_trace(net, callee, longer, 0, &attempts);
    for (size_t i = 0; i < attempts.count; i++)
        if (attempts.items[i].reach == longer.size)
            return true;
    return false;
}

static bool has_edge_for(const walker *w, size_t number, uint8_t token) {
    EDGES_EACH (child, w->m, number)
        if (network_label_reads(w->net, w->m->nodes[child].label, token))
            return true;
    return false;
}

/* Moves along links to the most general node that is on track, best one that reads the next token.
 * An edge that is added there serves all who link to it. */
static bool follow_links(walker *w, bool must_read) {
    uint8_t token = w->phrase.at[w->at];
    uint32_t keys[MAX_NODES];
    size_t count = 0;
    network_update(w->m);
    NODES_EACH (n, &w->m->nodes[w->node].closure, w->m)
        if (n != END &&
            (must_read ? has_edge_for(w, n, token) : n == w->node || has_edges(w->m, n)))
            keys[count++] = bits_count(w->m->nodes[n].closure.bits, MAX_NODES / 64) * MAX_NODES + n;
    qsort(keys, count, sizeof *keys, compare_u32);
    for (size_t i = 0; i < count; i++) {
        size_t n = keys[i] % MAX_NODES;
        if (n == w->node ||
            (!network_continues_call(w->net, w->m, n, token) && is_on_track(w, n, w->at))) {
            w->node = n;
            return true;
        }
    }
    return false;
}

/* Says whether a node was reached that reads the next token. */
static bool settle_on_node(walker *w) {
    node_list targets;
    if (follow_links(w, true))
        return true;
    network_link_targets(w->net, w->m, &targets);
    for (size_t i = 0; i < targets.count && w->node != ROOT; i++) {
        size_t target = targets.at[i];
        if (!nodes_have(&w->m->nodes[w->node].refuted_links, target) &&
            network_node_reads(w->net, w->m, target, w->phrase.at[w->at]) &&
            is_on_track(w, target, w->at) && network_try_link(w->net, w->m, w->node, target) &&
            follow_links(w, true))
            return true;
    }
    network_saturate(w->net, w->m, w->node);
    if (follow_links(w, true))
        return true;
    follow_links(w, false);
    return false;
}

static bool begins_with_call_to(const network *net, const module *m, const module *callee) {
    EDGES_EACH (child, m, ROOT) {
        const module *first = callee_of(net, &m->nodes[child]);
        if (first && begins_with_call_to(net, first, callee))
            return true;
    }
    return m == callee;
}

/* The site of [at, end), with a short rest if a known one will do. Its tests are then shared. */
static context site_of_call(walker *w, word plain, size_t end) {
    module *m = w->m;
    word access = m->nodes[w->node].access, rest = word_from(w->phrase, end);
    word_list rests = {.items = (word[MAX_NODES + 1]){word_part(rest, 0, rest.size > 0)},
                       .count = 1};
    network_complete(w->net, m);
    for (size_t n = 0; n < m->node_count && rest.size; n++)
        if (m->nodes[n].completion.size && m->nodes[n].completion.at[0] == rest.at[0])
            rests.items[rests.count++] = m->nodes[n].completion;
    VEC_SORT(rests, auto_compare_words);
    for (size_t i = 0, tried = 0; i < rests.count && tried < SHORT_RESTS_TRIED; i++) {
        if (rests.items[i].size >= rest.size ||
            (i && word_equal(rests.items[i], rests.items[i - 1])))
            continue;
        tried++;
        context spot = network_narrow(w->net, m->home, access, rests.items[i]);
        if (network_valid(w->net, spot, word_part(w->phrase, w->at, end), word_of("")) &&
            network_valid(w->net, spot, plain, word_of("")))
            return spot;
    }
    return network_narrow(w->net, m->home, access, rest);
}

static bool is_phrase_of(walker *w, module *callee, word text) {
    return network_parses(w->net, callee, text, 0) || network_is_member(w->net, callee, text);
}

static bool is_likely_end(walker *w, module *callee, size_t child, size_t end) {
    word text = word_part(w->phrase, w->at, end);
    return !network_step_over(w->net, w->phrase, end) ||
           network_is_plausible(w->net, callee->home, text, word_of("")) ||
           (child != NO_NODE && network_node_reads(w->net, w->m, child, w->phrase.at[end])) ||
           network_parses(w->net, callee, text, 0);
}

/* Lists the last few places beyond `least` where a call could end, ascending. */
static size_t find_ends(walker *w, module *callee, size_t child, size_t least,
                        size_t ends[MAX_ENDS]) {
    word left = network_join(w->net, w->m->nodes[w->node].access, callee->plain);
    size_t count = 0, misses = 0;
    for (size_t end = w->at; (end = network_step_over(w->net, w->phrase, end));) {
        bool is_last = !network_step_over(w->net, w->phrase, end);
        if (end <= least ||
            (!is_last &&
             (!callee->is_rich || misses > (count ? MISSES_AFTER_AN_END : MISSES_BEFORE_AN_END))) ||
            !is_likely_end(w, callee, child, end))
            continue;
        misses++;
        if (!network_valid(w->net, w->where, left, word_from(w->phrase, end)) ||
            !is_phrase_of(w, callee, word_part(w->phrase, w->at, end)))
            continue;
        misses = 0;
        if (count == MAX_ENDS)
            memmove(ends, ends + 1, --count * sizeof *ends);
        ends[count++] = end;
    }
    return count;
}

/* A short rest may lack what restricts the call, as an `else` does. */
static bool suits_real_rest(walker *w, const module *callee, size_t end) {
    context spot =
        network_narrow(w->net, w->m->home, w->m->nodes[w->node].access, word_from(w->phrase, end));
    size_t step = callee->is_expression ? callee->seeds.count / REAL_REST_TRIALS + 1 : 1;
    for (size_t i = 0; i < callee->seeds.count; i += step)
        if (network_refuses_probe(w->net, spot, callee,
                                  callee->seeds.items[callee->seeds.count - 1 - i]))
            return false;
    return true;
}

/* Within an expression, each operator takes other operands, and a module for each would not help.
 */
static bool may_be_narrowed(walker *w, const module *callee) {
    size_t label = w->m->nodes[w->node].label;
    return callee->is_expression && !w->m->is_expression && !is_call(label) &&
           lexicon_count_peers(w->net->lex, label) < MANY_PEERS &&
           (w->m->breadth > callee->breadth || !network_is_member(w->net, w->m, callee->plain));
}

static void try_callee(walker *w, module *callee, call_choice *best) {
    size_t child = network_child(w->m, w->node, FIRST_CALL + callee->number), ends[MAX_ENDS];
    word access = w->m->nodes[w->node].access;
    bool is_inside = access.size && is_opener(w->net, access.at[access.size - 1]);
    bool is_known = child != NO_NODE && w->m->nodes[child].is_attached;
    if ((child != NO_NODE && w->m->nodes[child].falls >= MAX_FALLS) || !callee->is_callable ||
        (w->node == ROOT && begins_with_call_to(w->net, callee, w->m)) ||
        (!is_known && !is_inside &&
         !(callee->is_rich && network_is_plausible(w->net, callee->home, word_of(""), rest_of(w)))))
        return;
    size_t count = find_ends(w, callee, is_known ? child : NO_NODE, best->end, ends);
    for (size_t tried = 0; count-- && tried < 2; tried++) {
        /* A call at the end that begins the module anew is a link's job. */
        if (!is_known && !is_inside && ends[count] == w->phrase.size && w->m->is_callable &&
            callee->breadth >= w->m->breadth && network_is_member(w->net, w->m, callee->plain))
            return;
        context spot = is_known ? callee->home : site_of_call(w, callee->plain, ends[count]);
        if (is_known ||
            (network_site_takes(w->net, spot, callee) && suits_real_rest(w, callee, ends[count]))) {
            best->callee = callee;
            best->end = ends[count];
            return;
        }
        if (!tried && may_be_narrowed(w, callee) &&
            (!best->refused || network_site_nearly_takes(w->net, spot, callee))) {
            best->refused = callee;
            best->spot = spot;
            best->refused_end = ends[count];
        }
    }
}

/* The longest call; on a tie one that is there, and then that to the largest module. */
static call_choice find_call(walker *w) {
    network *net = w->net;
    call_choice best = {0};
    uint32_t keys[MAX_MODULES];
    size_t count = net->module_count;
    for (size_t i = 0; i < count; i++) {
        size_t child = network_child(w->m, w->node, FIRST_CALL + i);
        bool is_known = child != NO_NODE && w->m->nodes[child].is_attached;
        keys[i] = (is_known ? 0 : UINT16_MAX - net->modules[i]->breadth) * MAX_MODULES + i;
    }
    qsort(keys, count, sizeof *keys, compare_u32);
    for (size_t i = 0; i < count; i++)
        try_callee(w, net->modules[keys[i] % MAX_MODULES], &best);
    if (best.callee || !best.refused || !network_site_nearly_takes(net, best.spot, best.refused))
        return best;
    if (network_site_takes_unscoped(net, best.spot, best.refused) ||
        network_site_tolerates(net, best.spot, best.refused))
        return (call_choice){.callee = best.refused, .end = best.refused_end};
    if (net->seeks_parts && network_seed_part(net, best.refused, best.spot, word_of("")))
        try_callee(w, net->modules[count], &best);
    return best;
}

/* The module may begin anew after the node in most ways, and yet the root, which reads the next
 * token, is off track. So a phrase of the module is followed here by something of its own, as a
 * statement is by `else`. */
static bool is_before_embedded_part(walker *w) {
    const node *here = &w->m->nodes[w->node];
    if (w->m->is_expression || is_call(here->label) || w->node == ROOT ||
        !has_edge_for(w, ROOT, w->phrase.at[w->at]))
        return false;
    const word_list *suffixes = network_suffixes(w->net, w->m, ROOT);
    for (size_t i = 0, failures = 0; i < suffixes->count; i++)
        if (!network_holds(w->net, w->m->home, here, suffixes->items[i]) &&
            4 * ++failures > suffixes->count)
            return false;
    return true;
}

static void seed_embedded_part(walker *w) {
    size_t longest = 0;
    for (size_t end = w->at, misses = 0;
         (end = network_step_over(w->net, w->phrase, end)) && misses < MISSES_BEFORE_AN_END;) {
        bool is_member = is_phrase_of(w, w->m, word_part(w->phrase, w->at, end));
        misses = is_member ? 0 : misses + 1;
        longest = is_member ? end : longest;
    }
    if (!longest || !network_step_over(w->net, w->phrase, longest))
        return;
    /* Between `if` and `else` there may also be a statement and another `if`, which takes the
     * `else`. Between two of each there may not. */
    word text = word_part(w->phrase, w->at, longest), access = w->m->nodes[w->node].access;
    word sequel = network_join(w->net, word_part(w->phrase, longest, longest + 1), text);
    context spot =
        network_narrow(w->net, network_narrow(w->net, w->m->home, access, sequel), access, sequel);
    if (!network_valid(w->net, spot, text, word_of("")))
        spot = site_of_call(w, text, longest);
    network_seed_part(w->net, w->m, spot, word_from(text, text.size - 1));
}

/* What is found beyond the samples may lead to more without end, as where a part is missing that
 * would make the module recursive. So only a few generations of edges are grown on one another. */
static void add_edge(walker *w, size_t label) {
    size_t count = w->m->node_count, generation = w->m->nodes[w->node].generation + !w->has_grown;
    bool is_new = network_child(w->m, w->node, label) == NO_NODE;
    if (is_new && !w->net->walks_samples && generation > MAX_GENERATIONS) {
        w->node = NO_NODE;
        return;
    }
    w->node = network_add_edge(w->net, w->m, w->node, label);
    if (w->m->node_count > count)
        w->m->nodes[count].generation = w->net->walks_samples ? 0 : generation;
    w->has_grown |= is_new;
}

static void take_step(walker *w) {
    bool reads = settle_on_node(w);
    if (is_done(w))
        return;
    call_choice call = find_call(w);
    if (!call.callee && !reads && w->net->seeks_parts && is_before_embedded_part(w))
        seed_embedded_part(w);
    size_t label = call.callee ? FIRST_CALL + call.callee->number : w->phrase.at[w->at];
    size_t from = w->at;
    add_edge(w, label);
    w->at = call.callee ? call.end : w->at + 1;
    if (call.callee && w->node != NO_NODE)
        walk_within(w->net, call.callee, word_part(w->phrase, from, call.end),
                    banned_within(&w->m->nodes[w->node], w->banned), w->depth + 1);
}

/* A phrase with a banned token must be walked where that is banned, or it would be on track at
 * nodes from which no edge lifts the ban. */
static void choose_context(walker *w) {
    scope_mask wanted = w->banned & network_scoped_in(w->net, w->phrase) & w->m->has_strict;
    w->where = w->m->home;
    w->banned = 0;
    for (size_t scope = 0; scope < w->net->scoped_count && !w->banned; scope++)
        if (wanted >> scope & 1 &&
            network_valid(w->net, w->m->strict[scope], w->phrase, word_of(""))) {
            w->where = w->m->strict[scope];
            w->banned = 1 << scope;
        }
}

static void walk_within(network *net, module *m, word phrase, scope_mask banned, size_t depth) {
    walker w = {net, m, phrase, banned, .depth = depth, .node = ROOT};
    if (depth > MAX_WALK_DEPTH || network_parses(net, m, phrase, banned))
        return;
    if (net->walks_samples && phrase.size <= SHORT_WORD && m->seeds.count < MAX_SEEDS) {
        network_list(net, &m->seeds, phrase);
        network_list(net, &m->probes, phrase);
    }
    choose_context(&w);
    find_start(&w);
    while (w.node != NO_NODE && !is_done(&w) && auto_may_test(net->learner)) {
        if (w.at == phrase.size) {
            network_add_link(m, w.node, END);
            return;
        }
        take_step(&w);
    }
}

void network_walk(network *net, module *m, word phrase) {
    walk_within(net, m, phrase, 0, 0);
}
