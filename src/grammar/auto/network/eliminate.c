/* State elimination. The order decides how the result reads: the insides of brackets go first, so
 * that each closer is written with its opener, and then whatever copies least. That is only a
 * guide, so several orders near it are tried, and the shortest result is kept. */
#include "grammar/auto/network/eliminate.h"

#include "grammar/auto/network/brackets.h"

enum {
    MAX_ORDERS = 100,
    WORK_PER_MODULE = 1 << 26, /* in steps of choosing, of which an order takes nodes cubed */
    RULE_COST = 3,             /* as many as so many tokens */
    MAX_DETOURS = 16,          /* pairs of a way in and a way out, for a node to be eliminated */
    NAMED_SIZE = 8             /* a larger pattern is named instead of copied */
};

typedef struct {
    pattern_pool *pool;
    module *m;
    size_t count;
    size_t sequel; /* an added node, for "the end or the root" */
    node_set present;
    pattern *ways; /* by source and target */
    size_t max_detours;
    uint8_t weights[MAX_NODES]; /* on the costs */
} graph;

static pattern *way(const graph *g, size_t from, size_t to) {
    return &g->ways[from * g->count + to];
}

static void add_way(graph *g, size_t from, size_t to, pattern added) {
    *way(g, from, to) = pattern_or(g->pool, *way(g, from, to), added);
}

/* A link to the root is a call at the end. */
static void add_links(graph *g, size_t from) {
    const node_set *links = &g->m->nodes[from].links;
    pattern again = pattern_symbol(g->pool, PATTERN_CALL, g->m->number, 0, 0);
    bool has_both = nodes_have(links, ROOT) && nodes_have(links, END);
    if (has_both) {
        add_way(g, from, g->sequel, EMPTY);
        *way(g, g->sequel, END) = pattern_repeat(g->pool, again, REPEAT_OPTIONAL);
    }
    NODES_EACH (to, links, g->m)
        if (to > END || !has_both)
            add_way(g, from, to == ROOT ? END : to, to == ROOT ? again : EMPTY);
}

static void fill(graph *g) {
    g->present = g->m->live;
    NODES_EACH (from, &g->m->live, g->m)
        add_links(g, from);
    LIVE_EDGES_EACH (child, g->m) {
        const node *edge = &g->m->nodes[child];
        add_way(g, edge->parent, child,
                is_call(edge->label)
                    ? pattern_symbol(g->pool, PATTERN_CALL, edge->label - FIRST_CALL, edge->bans,
                                     edge->lifts)
                    : pattern_symbol(g->pool, PATTERN_TOKEN,
                                     edge->is_narrowed ? edge->spelled_as : edge->label, 0,
                                     edge->lifts));
    }
}

static void eliminate(graph *g, size_t gone) {
    pattern loop = pattern_repeat(g->pool, *way(g, gone, gone), REPEAT_STAR);
    *way(g, gone, gone) = NOTHING;
    for (size_t from = 0; from < g->count; from++) {
        pattern in = pattern_then(g->pool, *way(g, from, gone), loop);
        for (size_t to = 0; to < g->count && in != NOTHING; to++)
            add_way(g, from, to, pattern_then(g->pool, in, *way(g, gone, to)));
        *way(g, from, gone) = NOTHING;
    }
    memset(way(g, gone, 0), 0, g->count * sizeof *g->ways);
}

/* Twice the depth of brackets, less one right after an opener. */
static size_t urgency_of(const graph *g, size_t number) {
    word access = g->m->nodes[number].access;
    size_t depth = 0;
    for (size_t i = 0; i < access.size; i++) {
        depth += is_opener(g->pool->net, access.at[i]);
        depth -= depth && is_closer(g->pool->net, access.at[i]);
    }
    return depth ? 2 * depth - is_opener(g->pool->net, access.at[access.size - 1]) : 0;
}

static size_t size_of(const graph *g, size_t from, size_t to) {
    return MIN(pattern_at(g->pool, *way(g, from, to))->size + 1, NAMED_SIZE);
}

/* How much its elimination would copy, or SIZE_MAX if that is too much. */
static size_t cost_of(const graph *g, size_t number) {
    size_t ins = 0, outs = 0, in_size = 0, out_size = 0;
    for (size_t other = 0; other < g->count; other++) {
        if (other != number && *way(g, other, number)) {
            ins++;
            in_size += size_of(g, other, number);
        }
        if (other != number && *way(g, number, other)) {
            outs++;
            out_size += size_of(g, number, other);
        }
    }
    if (!ins || !outs)
        return 0;
    if (ins > 1 && outs > 1 && ins * outs > g->max_detours)
        return SIZE_MAX;
    size_t loop_size = *way(g, number, number) ? size_of(g, number, number) : 0;
    return g->weights[number] *
           ((outs - 1) * in_size + (ins - 1) * out_size + ins * outs * loop_size);
}

static size_t choose(const graph *g) {
    size_t best = NO_NODE, best_urgency = 0, best_cost = SIZE_MAX;
    NODES_EACH (n, &g->present, g->m) {
        size_t urgency = urgency_of(g, n), cost;
        if (n <= END || urgency < best_urgency || (cost = cost_of(g, n)) == SIZE_MAX ||
            (urgency == best_urgency && cost > best_cost))
            continue;
        best = n;
        best_urgency = urgency;
        best_cost = cost;
    }
    return best;
}

/* A = x A? | y becomes x+ y? | y, and A = x (s A)? becomes x (s x)*. */
static pattern fold_recursion(pattern_pool *pool, pattern body, pattern again) {
    const pattern_node *choice = pattern_at(pool, body);
    pattern more = pattern_repeat(pool, again, REPEAT_OPTIONAL), repeated = NOTHING,
            others = NOTHING;
    size_t count = choice->kind == PATTERN_CHOICE ? choice->count : 1;
    for (size_t i = 0; i < count; i++) {
        pattern part = choice->kind == PATTERN_CHOICE ? choice->parts[i] : body;
        if (pattern_last(pool, part) == more)
            repeated = pattern_or(pool, repeated, pattern_but_last(pool, part));
        else
            others = pattern_or(pool, others, part);
    }
    if (repeated != NOTHING) {
        others = others ? pattern_named(pool, others) : NOTHING;
        pattern list = pattern_then(pool, pattern_repeat(pool, repeated, REPEAT_PLUS),
                                    pattern_repeat(pool, others, REPEAT_OPTIONAL));
        return pattern_or(pool, list, others);
    }
    const pattern_node *last = pattern_at(pool, pattern_last(pool, body));
    if (last->repeat != REPEAT_OPTIONAL || pattern_last(pool, last->parts[0]) != again)
        return body;
    pattern first = pattern_but_last(pool, body);
    pattern next = pattern_then(pool, pattern_but_last(pool, last->parts[0]), first);
    return pattern_then(pool, first, pattern_repeat(pool, next, REPEAT_STAR));
}

static educe_status define_remaining(graph *g, vec_u32 *definitions) {
    pattern_pool *pool = g->pool;
    uint32_t numbers[MAX_NODES] = {[ROOT] = g->m->number};
    bits_clear(g->present.bits, END);
    NODES_EACH (n, &g->present, g->m)
        if (n != ROOT) {
            numbers[n] = definitions->count;
            TRY(VEC_PUSH(pool->job, *definitions, NOTHING));
        }
    NODES_EACH (from, &g->present, g->m) {
        pattern body = *way(g, from, END);
        NODES_EACH (to, &g->present, g->m)
            if (to != from)
                body =
                    pattern_or(pool, body,
                               pattern_then(pool, *way(g, from, to),
                                            pattern_symbol(pool, PATTERN_CALL, numbers[to], 0, 0)));
        body = pattern_then(pool, pattern_repeat(pool, *way(g, from, from), REPEAT_STAR), body);
        definitions->items[numbers[from]] =
            fold_recursion(pool, body, pattern_symbol(pool, PATTERN_CALL, numbers[from], 0, 0));
    }
    return pool->status;
}

/* Order 0 follows the guide exactly. */
static educe_status define_in_order(pattern_pool *pool, module *m, uint64_t order,
                                    vec_u32 *definitions) {
    AUTO_FREE pattern *ways = NULL;
    TRY(ALLOCATE(pool->job, ways, (m->node_count + 1) * (m->node_count + 1)));
    graph g = {pool, m, m->node_count + 1, m->node_count, .ways = ways};
    rng random = {order};
    g.max_detours = order ? 3 + rng_below(&random, MAX_DETOURS) : MAX_DETOURS;
    for (size_t n = 0; n < m->node_count; n++)
        g.weights[n] = order ? 1 << rng_below(&random, 4) : 1;
    fill(&g);
    for (size_t gone; (gone = choose(&g)) != NO_NODE; bits_clear(g.present.bits, gone)) {
        TRY(job_check(pool->job));
        eliminate(&g, gone);
    }
    eliminate(&g, g.sequel);
    return define_remaining(&g, definitions);
}

/* What recurs is written once, and named. */
static size_t written_size(const pattern_pool *pool, pattern p, uint8_t *uses) {
    const pattern_node *whole = pattern_at(pool, p);
    if (whole->size <= RULE_COST)
        return whole->size;
    if (uses[p]) {
        size_t naming = uses[p] == 1 ? RULE_COST : 0;
        uses[p] = 2;
        return 1 + naming;
    }
    size_t size = whole->kind != PATTERN_SEQUENCE;
    uses[p] = 1;
    for (size_t i = 0; i < whole->count; i++)
        size += written_size(pool, whole->parts[i], uses);
    return size;
}

static educe_status measure_order(const pattern_pool *like, module *m, uint64_t order,
                                  size_t *size) {
    AUTO(pattern_pool_release) pattern_pool pool;
    AUTO_FREE vec_u32 definitions = {0};
    AUTO_FREE uint8_t *uses = NULL;
    pattern_pool_start(&pool, like->job, like->net);
    TRY(pool.status);
    TRY(VEC_RESIZE(pool.job, definitions, MAX_MODULES));
    TRY(define_in_order(&pool, m, order, &definitions));
    TRY(ALLOCATE(pool.job, uses, pool.nodes.keys.count));
    *size = RULE_COST * definitions.count;
    for (size_t d = 0; d < definitions.count; d++)
        *size += written_size(&pool, definitions.items[d], uses);
    return EDUCE_OK;
}

static educe_status define_module(pattern_pool *pool, module *m, bool is_thorough,
                                  vec_u32 *definitions) {
    size_t live = bits_count(m->live.bits, COUNT_OF(m->live.bits)), best = 0, least = SIZE_MAX;
    size_t orders = is_thorough ? MIN(MIN(3 * live, MAX_ORDERS),
                                      WORK_PER_MODULE / (live * live * m->node_count))
                                : 0;
    for (size_t order = 0; order < orders; order++) {
        size_t size;
        TRY(measure_order(pool, m, order, &size));
        best = size < least ? order : best;
        least = MIN(least, size);
    }
    return define_in_order(pool, m, best, definitions);
}

educe_status network_eliminate(network *net, pattern_pool *pool, bool is_thorough,
                               vec_u32 *definitions) {
    module *used[MAX_MODULES];
    TRY(pool->status);
    TRY(VEC_RESIZE(pool->job, *definitions, net->module_count));
    for (size_t i = network_used_modules(net, used); i--;)
        TRY(define_module(pool, used[i], is_thorough, definitions));
    return EDUCE_OK;
}
