#include "grammar/auto/network/derive.h"

#include "grammar/auto/network/parse.h"

enum {
    ATTEMPTS = 20,
    HASTY_PERCENT = 30 /* of the choices that make for the end */
};

typedef struct {
    network *net;
    route *out;
    int size;
} deriver;

static bool add_move(route *out, size_t from, size_t to, bool is_link) {
    if (out->move_count == MAX_MOVES)
        return false;
    out->moves[out->move_count] = (move){from, to, is_link, out->phrase.size, out->move_count + 1};
    out->move_count++;
    return true;
}

/* By the fewest links. */
static bool move_along_links(route *out, const module *m, size_t from, size_t to) {
    uint16_t queue[MAX_NODES], towards[MAX_NODES];
    node_set seen = {0};
    queue[0] = to;
    bits_set(seen.bits, to);
    for (size_t next = 0, count = 1; next < count && !nodes_have(&seen, from); next++)
        NODES_EACH (n, &m->nodes[from].closure, m)
            if (!nodes_have(&seen, n) && nodes_have(&m->nodes[n].links, queue[next])) {
                bits_set(seen.bits, n);
                towards[n] = queue[next];
                queue[count++] = n;
            }
    for (; from != to; from = towards[from])
        if (!add_move(out, from, towards[from], true))
            return false;
    return true;
}

/* The end, a node that an edge leads to, or NO_NODE. */
static size_t choose(deriver *d, const module *m, size_t from, scope_mask banned) {
    rng *random = &d->net->learner->random;
    bool is_hasty = d->size-- <= 0 || rng_below(random, 100) < HASTY_PERCENT;
    size_t chosen = NO_NODE, count = 0, least = SIZE_MAX;
    if (nodes_have(&m->nodes[from].closure, END)) {
        chosen = END;
        count = 1;
        least = 0;
    }
    NODES_EACH (n, &m->nodes[from].closure, m)
        EDGES_EACH (child, m, n) {
            const node *edge = &m->nodes[child];
            size_t size = is_hasty ? edge_text(m, child).size + edge->completion.size : 0;
            if (!edge->is_complete || is_banned(d->net, edge, banned) || size > least)
                continue;
            count = size < least ? 1 : count + 1;
            least = size;
            chosen = rng_below(random, count) ? chosen : child;
        }
    return chosen;
}

/* Moves to the edge and along it. The moves of a callee are still to come. */
static bool enter_edge(route *out, module *m, size_t from, size_t to) {
    const node *edge = &m->nodes[to];
    if (!move_along_links(out, m, from, edge->parent) || !add_move(out, edge->parent, to, false))
        return false;
    if (!is_call(edge->label))
        room_add_letter(&out->phrase, edge->label);
    return true;
}

static bool derive_from(deriver *d, module *m, size_t from, scope_mask banned) {
    route *out = d->out;
    network_complete(d->net, m);
    for (size_t to; (to = choose(d, m, from, banned)) != END; from = to) {
        if (to == NO_NODE || !enter_edge(out, m, from, to))
            return false;
        const node *edge = &m->nodes[to];
        size_t number = out->move_count - 1;
        if (is_call(edge->label) &&
            !derive_from(d, callee_of(d->net, edge), ROOT, banned_within(edge, banned)))
            return false;
        out->moves[number].next = out->move_count;
    }
    return move_along_links(out, m, from, END);
}

bool network_derive(network *net, module *m, size_t start, scope_mask banned, int size,
                    route *out) {
    for (size_t tried = 0; tried < ATTEMPTS && !auto_stopped(net->learner); tried++) {
        out->phrase.size = out->move_count = 0;
        if (derive_from(&(deriver){net, out, size}, m, start, banned))
            return true;
    }
    return false;
}

/* The end of the edge's part of the phrase, such that the rest is derived too, or 0. */
static size_t find_edge_end(network *net, module *m, size_t child, word phrase, scope_mask banned) {
    const node *edge = &m->nodes[child];
    module *callee = callee_of(net, edge);
    if (!network_label_reads(net, edge->label, phrase.at[0]) || is_banned(net, edge, banned))
        return 0;
    for (size_t end = 1; end <= (callee ? phrase.size : 1); end++)
        if ((!callee ||
             network_parses(net, callee, word_part(phrase, 0, end), banned_within(edge, banned))) &&
            network_parses_from(net, m, child, word_from(phrase, end), banned))
            return end;
    return 0;
}

static bool retrace_module(network *net, module *m, word phrase, scope_mask banned, route *out) {
    size_t from = ROOT;
    network_complete(net, m);
    while (phrase.size) {
        size_t to = NO_NODE, end = 0;
        NODES_EACH (n, &m->nodes[from].closure, m)
            EDGES_EACH (child, m, n)
                if (!end && (end = find_edge_end(net, m, child, phrase, banned)))
                    to = child;
        if (!end || !enter_edge(out, m, from, to))
            return false;
        const node *edge = &m->nodes[to];
        size_t number = out->move_count - 1;
        if (is_call(edge->label) &&
            !retrace_module(net, callee_of(net, edge), word_part(phrase, 0, end),
                            banned_within(edge, banned), out))
            return false;
        out->moves[number].next = out->move_count;
        phrase = word_from(phrase, end);
        from = to;
    }
    return nodes_have(&m->nodes[from].closure, END) && move_along_links(out, m, from, END);
}

bool network_retrace(network *net, word phrase, route *out) {
    out->phrase.size = out->move_count = 0;
    return retrace_module(net, net->modules[0], phrase, 0, out);
}
