/* A run keeps a set of nodes. At a call it runs the callee to its last possible end, once for each
 * place and set of bans, and takes up the node after the call at each end. */
#include "grammar/auto/network/parse.h"

typedef struct {
    uint32_t next; /* the next outcome at the same place, counted from 1 */
    uint16_t module;
    scope_mask banned;
    uint32_t first_end, last_end; /* a half-open range of `ends` */
    uint32_t reach;
} outcome;

/* A call whose ends lie ahead. */
typedef struct {
    uint32_t next_end, last_end;
    uint16_t child;
} pending_call;

typedef struct parser {
    network *net;
    word phrase;
    size_t depth;
    vec_u32 outcomes_at; /* by place, counted from 1 */
    VEC(outcome) outcomes;
    vec_u32 ends;
    /* Stacks, of which each run in progress has a part. */
    vec_u32 own_ends;
    VEC(pending_call) pending;
} parser;

typedef struct {
    module *m;
    scope_mask banned;
    attempt_list *attempts; /* or NULL */
    size_t at, reach;
    node_set nodes;
} run;

educe_status network_parser_new(educe_job *job, parser **out) {
    return ALLOCATE(job, *out, 1);
}

void network_parser_free(parser *p) {
    if (!p)
        return;
    free(p->outcomes_at.items);
    free(p->outcomes.items);
    free(p->ends.items);
    free(p->own_ends.items);
    free(p->pending.items);
    free(p);
}

#define PUSH(p, vec, ...)                                                                          \
    auto_check((p)->net->learner, VEC_PUSH((p)->net->learner->job, vec, __VA_ARGS__))

static outcome run_from(parser *p, run *r, size_t start);

static outcome call(parser *p, module *callee, size_t at, scope_mask banned) {
    for (uint32_t k = p->outcomes_at.items[at]; k; k = p->outcomes.items[k - 1].next)
        if (p->outcomes.items[k - 1].module == callee->number &&
            p->outcomes.items[k - 1].banned == banned)
            return p->outcomes.items[k - 1];
    if (p->depth == MAX_NESTING)
        return (outcome){.reach = at};
    p->depth++;
    outcome found = run_from(p, &(run){.m = callee, .banned = banned, .at = at}, ROOT);
    p->depth--;
    found.next = p->outcomes_at.items[at];
    if (PUSH(p, p->outcomes, found))
        p->outcomes_at.items[at] = p->outcomes.count;
    return found;
}

static void take_edge(parser *p, run *r, size_t child, node_set *next) {
    const node *edge = &r->m->nodes[child];
    size_t reach = r->at + 1;
    if (is_call(edge->label)) {
        outcome called = call(p, callee_of(p->net, edge), r->at, banned_within(edge, r->banned));
        reach = called.reach;
        if (called.first_end < called.last_end)
            PUSH(p, p->pending, (pending_call){called.first_end, called.last_end, child});
    } else if (edge->label == p->phrase.at[r->at] && !is_banned(p->net, edge, r->banned)) {
        nodes_add_all(next, &edge->closure);
    } else {
        return;
    }
    r->reach = MAX(r->reach, reach);
    if (r->attempts)
        PUSH(p, *r->attempts, (attempt){child, r->at, reach});
}

/* Moves to the next place that has any nodes, and says whether there is one. */
static bool advance(parser *p, run *r, size_t first_pending) {
    node_set next = {0};
    NODES_EACH (n, &r->nodes, r->m)
        EDGES_EACH (child, r->m, n)
            take_edge(p, r, child, &next);
    size_t at = bits_next(next.bits, 0, r->m->node_count) < r->m->node_count ? r->at + 1 : SIZE_MAX;
    for (size_t i = first_pending; i < p->pending.count; i++)
        at = MIN(at, p->ends.items[p->pending.items[i].next_end]);
    size_t kept = first_pending;
    for (size_t i = first_pending; i < p->pending.count; i++) {
        pending_call waiting = p->pending.items[i];
        if (p->ends.items[waiting.next_end] == at) {
            nodes_add_all(&next, &r->m->nodes[waiting.child].closure);
            waiting.next_end++;
        }
        if (waiting.next_end < waiting.last_end)
            p->pending.items[kept++] = waiting;
    }
    p->pending.count = kept;
    r->nodes = next;
    r->at = at;
    return at != SIZE_MAX;
}

static outcome run_from(parser *p, run *r, size_t start) {
    learner *l = p->net->learner;
    size_t first_pending = p->pending.count, first_own = p->own_ends.count;
    network_update(r->m);
    r->nodes = r->m->nodes[start].closure;
    r->reach = r->at;
    do {
        if (nodes_have(&r->nodes, END))
            PUSH(p, p->own_ends, r->at);
        auto_exert(l, r->m->node_count);
    } while (r->at < p->phrase.size && !auto_stopped(l) && advance(p, r, first_pending));
    outcome found = {.module = r->m->number, .banned = r->banned, .reach = r->reach};
    found.first_end = p->ends.count;
    for (size_t i = first_own; i < p->own_ends.count; i++)
        PUSH(p, p->ends, p->own_ends.items[i]);
    found.last_end = p->ends.count;
    p->own_ends.count = first_own;
    p->pending.count = first_pending;
    return found;
}

static bool parse(network *net, run *r, size_t start, word phrase) {
    parser *p = net->parser;
    p->net = net;
    p->phrase = phrase;
    p->outcomes_at.count = p->outcomes.count = p->ends.count = 0;
    if (!auto_check(net->learner, VEC_RESIZE(net->learner->job, p->outcomes_at, phrase.size + 1)))
        return false;
    outcome found = run_from(p, r, start);
    return found.first_end < found.last_end && p->ends.items[found.last_end - 1] == phrase.size;
}

bool network_parses_from(network *net, module *m, size_t start, word phrase, scope_mask banned) {
    return parse(net, &(run){.m = m, .banned = banned}, start, phrase);
}

void network_trace(network *net, module *m, word phrase, scope_mask banned,
                   attempt_list *attempts) {
    parse(net, &(run){.m = m, .banned = banned, .attempts = attempts}, ROOT, phrase);
}

size_t network_count_parsed_samples(network *net) {
    size_t count = 0;
    for (size_t i = 0; i < net->lex->phrases.count; i++)
        count += network_parses(net, net->modules[0], net->lex->phrases.items[i], 0);
    return count;
}
