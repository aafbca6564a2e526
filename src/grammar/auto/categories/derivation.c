#include "grammar/auto/categories/derivation.h"

enum {
    MOST_LEVELS = 40,
    RIVAL_RULES = 3, /* of which the least used is taken, half of the time */
    DRAWS = 4,
    LARGEST_TEST = 8 /* in choices */
};

/* How often the way up from a rule leaves the shortest, and how often a rule without tokens counts
 * as a choice. Both keep derivations varied and still finite. */
#define WANDERING 0.35
#define COUNTED_UNITS 0.3

typedef struct {
    deriver *d;
    tree result;
    bool is_full;
    slot route[MOST_LEVELS]; /* from the rule up to START */
    size_t rule, size;
} growing;

static bool add_node(growing *work, size_t rule) {
    work->is_full |= work->result.count == MOST_NODES;
    if (!work->is_full)
        work->result.rules[work->result.count++] = rule;
    return !work->is_full;
}

static uint64_t use_key(const production *rule) {
    return rule_hash(rule->head, body_of(rule));
}

static size_t choose_rule(deriver *d, const category *head) {
    const production *best = NULL;
    uint32_t fewest = UINT32_MAX;
    for (size_t i = 0, rivals = rng_below(d->random, 2) ? RIVAL_RULES : 1; i < rivals; i++) {
        const production *rule = rule_of(d->g, head, rng_below(d->random, head->rule_count));
        uint32_t uses = tally_of(&d->uses, use_key(rule));
        best = uses < fewest ? rule : best;
        fewest = MIN(fewest, uses);
    }
    return best - d->g->rules.items;
}

static void grow_route(growing *work, size_t level);

static void grow_category(growing *work, symbol name, size_t size);

/* At `forced`, if that is a place of the rule, the route goes on with that level. */
static void grow_rule(growing *work, size_t index, size_t size, size_t forced, size_t level) {
    deriver *d = work->d;
    const production *rule = &d->g->rules.items[index];
    uint8_t shares[PHRASE_ROOM] = {0}, slots[PHRASE_ROOM];
    size_t count = 0;
    if (!add_node(work, index))
        return;
    for (size_t at = 0; at < rule->body.size; at++)
        if (is_category(rule->body.at[at]))
            slots[count++] = at;
    if (size) {
        tally_up(d->g->p, &d->uses, use_key(rule));
        size -= count < rule->body.size || rng_unit(d->random) < COUNTED_UNITS;
    }
    for (; count && size; size--)
        shares[slots[rng_below(d->random, count)]]++;
    for (size_t i = 0; i < count; i++) {
        if (slots[i] == forced)
            grow_route(work, level);
        else
            grow_category(work, rule->body.at[slots[i]], shares[slots[i]]);
    }
}

static void grow_category(growing *work, symbol name, size_t size) {
    const category *head = rules_category(work->d->g, name);
    work->is_full |= !head->is_productive;
    if (!work->is_full)
        grow_rule(work, size ? choose_rule(work->d, head) : head->ending, size, SIZE_MAX, 0);
}

static void grow_route(growing *work, size_t level) {
    rng *random = work->d->random;
    if (level) {
        slot up = work->route[level - 1];
        grow_rule(work, up.rule, rng_below(random, work->size + 1), up.at, level - 1);
        return;
    }
    size_t slots = 0;
    span body = body_of(&work->d->g->rules.items[work->rule]);
    for (size_t at = 0; at < body.size; at++)
        slots += is_category(body.at[at]);
    grow_rule(work, work->rule, 1 + MAX(work->size, rng_below(random, work->size * slots / 2 + 1)),
              SIZE_MAX, 0);
}

static size_t choose_route(growing *work) {
    ruleset *g = work->d->g;
    size_t levels = 0;
    for (symbol name = g->rules.items[work->rule].head; name != START; levels++) {
        const category *used = rules_category(g, name);
        bool wanders = levels < MOST_LEVELS / 2 && rng_unit(work->d->random) < WANDERING;
        size_t options = 0;
        for (size_t i = 0; i < used->use_count && levels < MOST_LEVELS; i++) {
            const category *user = rules_category(g, g->rules.items[use_of(g, used, i).rule].head);
            if (user->has_home && (wanders || user->depth < used->depth) &&
                !rng_below(work->d->random, ++options))
                work->route[levels] = use_of(g, used, i);
        }
        if (!options)
            return SIZE_MAX;
        name = g->rules.items[work->route[levels].rule].head;
    }
    return levels;
}

tree derive_through(deriver *d, size_t rule, size_t size) {
    for (size_t i = 0; i < DRAWS; i++, size = (size + 1) / 2) {
        growing work = {.d = d, .rule = rule, .size = size};
        size_t levels = choose_route(&work);
        if (levels == SIZE_MAX)
            break;
        grow_route(&work, levels);
        if (!work.is_full && YIELD(d->g, &work.result, 0).size < PHRASE_ROOM)
            return work.result;
    }
    return (tree){0};
}

tree derive_for_test(deriver *d) {
    const category *start = rules_category(d->g, START);
    size_t best = SIZE_MAX, size = 1 + rng_below(d->random, LARGEST_TEST);
    uint32_t fewest = UINT32_MAX;
    if (!start->rule_count)
        return (tree){0};
    if (rng_below(d->random, 2))
        return derive_through(
            d, rule_of(d->g, start, rng_below(d->random, start->rule_count)) - d->g->rules.items,
            2 * size);
    for (size_t i = 0; i < 2 * RIVAL_RULES; i++) {
        size_t index = d->g->by_head.items[rng_below(d->random, d->g->by_head.count)];
        uint32_t uses = tally_of(&d->uses, use_key(&d->g->rules.items[index]));
        best = uses < fewest ? index : best;
        fewest = MIN(fewest, uses);
    }
    return derive_through(d, best, size);
}

/* Reads the subtree of a node, and returns its end. The tokens go to `left` until the node `hole`,
 * whose own are dropped, and then to `right`. */
typedef struct {
    const ruleset *g;
    const tree *t;
    size_t hole;
    phrase *to, *right;
} reader;

static size_t read_subtree(reader *r, size_t node) {
    if (node == r->hole) {
        r->to = r->right;
        return tree_node_end(r->g, r->t, node);
    }
    span body = body_of(&r->g->rules.items[r->t->rules[node++]]);
    for (size_t at = 0; at < body.size; at++) {
        if (is_category(body.at[at]))
            node = read_subtree(r, node);
        else if (r->to)
            phrase_add(r->to, span_part(body, at, at + 1));
    }
    return node;
}

size_t tree_node_end(const ruleset *g, const tree *t, size_t node) {
    return read_subtree(&(reader){g, t, SIZE_MAX, NULL, NULL}, node);
}

size_t tree_child(const ruleset *g, const tree *t, size_t node, size_t at) {
    span body = body_of(&g->rules.items[t->rules[node++]]);
    for (size_t i = 0; i < at; i++)
        node = is_category(body.at[i]) ? tree_node_end(g, t, node) : node;
    return node;
}

span tree_yield(const ruleset *g, phrase *room, const tree *t, size_t node) {
    room->size = 0;
    if (t->count)
        read_subtree(&(reader){g, t, SIZE_MAX, room, NULL}, node);
    return span_of(room);
}

context tree_context(const ruleset *g, const tree *t, size_t node) {
    context around = {0};
    read_subtree(&(reader){g, t, node, &around.left, &around.right}, 0);
    return around;
}

static bool try_graft(ruleset *g, tree *t, size_t node, const uint16_t *nodes, size_t count,
                      string_test passes, void *user) {
    size_t end = tree_node_end(g, t, node), rest = t->count - end;
    if (node + count + rest > MOST_NODES)
        return false;
    tree smaller = *t;
    smaller.count = node + count + rest;
    memcpy(smaller.rules + node, nodes, count * sizeof *nodes);
    memcpy(smaller.rules + node + count, t->rules + end, rest * sizeof *nodes);
    span string = YIELD(g, &smaller, 0);
    if (span_compare(string, YIELD(g, t, 0)) >= 0 || !passes(user, string))
        return false;
    *t = smaller;
    return true;
}

static bool shrink_node(ruleset *g, tree *t, size_t node, string_test passes, void *user) {
    symbol head = g->rules.items[t->rules[node]].head;
    growing ending = {.d = &(deriver){.g = g}};
    grow_category(&ending, head, 0);
    if (!ending.is_full &&
        try_graft(g, t, node, ending.result.rules, ending.result.count, passes, user))
        return true;
    for (size_t inner = node + 1, end = tree_node_end(g, t, node); inner < end; inner++)
        if (g->rules.items[t->rules[inner]].head == head &&
            try_graft(g, t, node, t->rules + inner, tree_node_end(g, t, inner) - inner, passes,
                      user))
            return true;
    return false;
}

void tree_shrink(ruleset *g, tree *t, string_test passes, void *user) {
    for (bool has_shrunk = true; has_shrunk && !prober_failed(g->p);) {
        has_shrunk = false;
        for (size_t node = 0; node < t->count && !prober_failed(g->p); node++)
            while (shrink_node(g, t, node, passes, user))
                has_shrunk = true;
    }
}
