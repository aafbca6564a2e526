/* First every value that the object splits into becomes a node, and every split an edge; of
 * tuples, only those that the draft derives, if they are few (ascent.h). Then the
 * nodes are settled from the smallest up. The nonterminals that yield a node's value are its kind,
 * and few kinds occur, so the rules that fit a function and its arguments' kinds are looked for
 * once. Splits with an empty or an equal argument link nodes of one size, which are settled again
 * until nothing changes. */
#include "grammar/learners/derivation.h"

#include "grammar/learners/ascent.h"

/* A new rule outweighs any number of chosen ones. Between new rules, one that yields less is more
 * widely useful, and one with tokens of its own saves a nonterminal. */
static const double CHOSEN_COST = 1e-3, NEW_UNIT_COST = 300, NEW_RULE_COST = 1000;
static const double CONSTANT_BONUS = 2;

/* Going up is given about the time that going down would take. The signature counts the ways to
 * place borders, and several functions split a tuple at the same ones. */
static const double STEPS_PER_SPLIT = 16;

typedef struct {
    uint32_t value, size;
    uint32_t first_edge, edge_end;
    uint32_t kind;    /* its nonterminals in ascending order, or DRAFT_NONE while it has none */
    uint32_t entries; /* where they begin, one for each of those */
} node;

/* The cheapest way for a nonterminal to yield a node's value. */
typedef struct {
    double cost;
    uint32_t rule, edge;
} entry;

struct deriver {
    const draft *grammar;
    uint64_t fingerprint; /* of the draft that `fits` belongs to */
    interner kinds;
    interner fit_keys; /* a function and its arguments' kinds */
    vec_u32 fit_ends;  /* for each key, where its part of `fits` ends */
    vec_u32 fits;      /* rules, each followed by its children's places in their kinds */

    vec_u8 usable; /* by function */
    map64 node_of_value;
    VEC(node) nodes;
    vec_u32 edges; /* functions, each followed by the nodes of its arguments */
    VEC(entry) entries;
    vec_u64 order;

    VEC(entry) best; /* by nonterminal, for the node being settled; a cost of 0 is none */
    vec_u32 reached, improved, wholes;
};

educe_status deriver_new(educe_job *job, deriver **out) {
    return ALLOCATE(job, *out, 1);
}

void deriver_release(deriver **slot) {
    deriver *parser = TAKE(*slot);
    if (!parser)
        return;
    interner_release(&parser->kinds);
    interner_release(&parser->fit_keys);
    map_release(&parser->node_of_value);
    free(parser->usable.items);
    free(parser->fit_ends.items);
    free(parser->fits.items);
    free(parser->nodes.items);
    free(parser->edges.items);
    free(parser->entries.items);
    free(parser->order.items);
    free(parser->best.items);
    free(parser->reached.items);
    free(parser->improved.items);
    free(parser->wholes.items);
    free(parser);
}

size_t deriver_bytes(const deriver *parser) {
    return interner_bytes(&parser->kinds) + interner_bytes(&parser->fit_keys) +
           (parser->fits.capacity + parser->edges.capacity) * sizeof(uint32_t) +
           parser->entries.capacity * sizeof(entry);
}

static educe_status node_for(educe_job *job, deriver *parser, uint32_t value, uint32_t *number) {
    *number = map_get(&parser->node_of_value, value);
    if (*number != MAP_NONE)
        return EDUCE_OK;
    *number = (uint32_t)parser->nodes.count;
    uint32_t size = (uint32_t)signature_value_size(parser->grammar->sig, value);
    TRY(VEC_PUSH(job, parser->nodes, (node){.value = value, .size = size, .kind = DRAFT_NONE}));
    TRY(VEC_PUSH(job, parser->order, map_pair(size, *number)));
    return map_put(job, &parser->node_of_value, value, *number);
}

static size_t arity_of(const deriver *parser, uint32_t function) {
    return signature_function_of(parser->grammar->sig, function).arity;
}

static educe_status add_edge(educe_job *job, void *user, uint32_t function,
                             const uint32_t *arguments) {
    deriver *parser = user;
    if (parser->edges.count >= INT32_MAX)
        return job_fail(job, EDUCE_LIMIT, "a sample can be split in too many ways");
    TRY(VEC_PUSH(job, parser->edges, function));
    for (size_t i = 0, arity = arity_of(parser, function); i < arity; i++) {
        uint32_t child;
        TRY(node_for(job, parser, arguments[i], &child));
        TRY(VEC_PUSH(job, parser->edges, child));
    }
    return EDUCE_OK;
}

typedef struct {
    uint32_t node, function, arguments; /* the last is a place in the list of splits */
} found_split;

/* Of equally cheap derivations the first wins. As in splitting, that is one by the latest function.
 */
static int by_node(const void *a, const void *b) {
    const found_split *first = a, *second = b;
    int order =
        COMPARE(map_pair(first->node, second->function), map_pair(second->node, first->function));
    return order ? order : COMPARE(first->arguments, second->arguments);
}

/* `finished` is false if nothing was done. */
static educe_status ascend(educe_job *job, deriver *parser, token_string object, bool *finished) {
    AUTO_FREE vec_u32 splits = {0};
    AUTO_FREE VEC(found_split) found = {0};
    double max_steps = STEPS_PER_SPLIT * signature_split_cost(parser->grammar->sig, object.count);
    TRY(ascent_find_splits(job, parser->grammar, parser->usable.items, object, max_steps, &splits,
                           finished));
    for (size_t at = 0; *finished && at < splits.count;
         at += 2 + arity_of(parser, splits.items[at + 1])) {
        uint32_t number;
        TRY(node_for(job, parser, splits.items[at], &number));
        TRY(VEC_PUSH(job, found, (found_split){number, splits.items[at + 1], (uint32_t)at + 2}));
    }
    VEC_SORT(found, by_node);
    for (size_t i = 0; i < found.count; i++) {
        found_split split = found.items[i];
        if (!i || found.items[i - 1].node != split.node)
            parser->nodes.items[split.node].first_edge = (uint32_t)parser->edges.count;
        TRY(add_edge(job, parser, split.function, splits.items + split.arguments));
        parser->nodes.items[split.node].edge_end = (uint32_t)parser->edges.count;
    }
    return EDUCE_OK;
}

/* The whole values become the first nodes. */
static educe_status decompose(educe_job *job, deriver *parser, token_string object) {
    signature *sig = parser->grammar->sig;
    map_release(&parser->node_of_value);
    parser->nodes.count = parser->edges.count = parser->entries.count = parser->order.count = 0;
    TRY(signature_whole_values(job, sig, object, &parser->wholes));
    for (size_t i = 0; i < parser->wholes.count; i++)
        TRY(node_for(job, parser, parser->wholes.items[i], &(uint32_t){0}));
    bool ascended = false;
    if (signature_traits_of(sig).tuples)
        TRY(ascend(job, parser, object, &ascended));
    for (size_t i = 0; !ascended && i < parser->nodes.count; i++) {
        parser->nodes.items[i].first_edge = (uint32_t)parser->edges.count;
        TRY(signature_split(job, sig, parser->nodes.items[i].value, parser->usable.items, add_edge,
                            parser));
        parser->nodes.items[i].edge_end = (uint32_t)parser->edges.count;
        if (i % 16 == 15)
            TRY(job_progress(job, "parsing", i, 0));
    }
    VEC_SORT(parser->order, compare_u64);
    return EDUCE_OK;
}

static token_string kind_members(const deriver *parser, uint32_t kind) {
    return kind == DRAFT_NONE ? (token_string){0} : interned_tokens(&parser->kinds, kind);
}

static uint32_t place_in_kind(const deriver *parser, uint32_t kind, uint32_t nonterminal) {
    token_string members = kind_members(parser, kind);
    size_t low = 0, high = members.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (members.tokens[middle] < nonterminal)
            low = middle + 1;
        else
            high = middle;
    }
    return low < members.count && members.tokens[low] == nonterminal ? (uint32_t)low : DRAFT_NONE;
}

/* In both of these, `key` is the function and the kinds, and fit[1] is the first child's place.
 * One goes through the rules that begin so, and the other through the second children. */
static educe_status fit_by_rules(educe_job *job, deriver *parser, const uint32_t *key, size_t arity,
                                 uint32_t *fit) {
    const draft *grammar = parser->grammar;
    for (; fit[0] != DRAFT_NONE; fit[0] = grammar->rules.items[fit[0]].next) {
        const uint32_t *children = draft_children(grammar, fit[0]);
        bool fits = true;
        for (size_t i = 1; fits && i < arity; i++) {
            fit[1 + i] = place_in_kind(parser, key[1 + i], children[i]);
            fits = fit[1 + i] != DRAFT_NONE;
        }
        if (fits)
            TRY(VEC_APPEND(job, parser->fits, fit, 1 + arity));
    }
    return EDUCE_OK;
}

static educe_status fit_by_pairs(educe_job *job, deriver *parser, const uint32_t *key,
                                 uint32_t *fit) {
    const draft *grammar = parser->grammar;
    token_string seconds = kind_members(parser, key[2]);
    for (fit[2] = 0; fit[2] < seconds.count; fit[2]++) {
        uint32_t pair[] = {kind_members(parser, key[1]).tokens[fit[1]], seconds.tokens[fit[2]]};
        fit[0] = map_get(&grammar->last_twin, draft_body_key(key[0], pair, COUNT_OF(pair)));
        for (; fit[0] != DRAFT_NONE; fit[0] = grammar->rules.items[fit[0]].twin)
            TRY(VEC_APPEND(job, parser->fits, fit, 1 + COUNT_OF(pair)));
    }
    return EDUCE_OK;
}

static educe_status list_fits(educe_job *job, deriver *parser, const uint32_t *key, size_t arity) {
    const draft *grammar = parser->grammar;
    token_string firsts = arity ? kind_members(parser, key[1]) : (token_string){NULL, 1};
    uint32_t fit[1 + SIGNATURE_MAX_ARITY];
    for (fit[1] = 0; fit[1] < firsts.count; fit[1]++) {
        fit[0] = draft_last_rule(grammar, key[0], arity ? firsts.tokens[fit[1]] : DRAFT_NONE);
        bool many = arity == 2 && fit[0] != DRAFT_NONE &&
                    grammar->rules.items[fit[0]].earlier > kind_members(parser, key[2]).count;
        TRY(many ? fit_by_pairs(job, parser, key, fit)
                 : fit_by_rules(job, parser, key, arity, fit));
    }
    return VEC_PUSH(job, parser->fit_ends, (uint32_t)parser->fits.count);
}

static double rule_cost(const deriver *parser, const draft_rule *rule, const node *at) {
    if (rule->chosen)
        return CHOSEN_COST;
    if (rule->function == DRAFT_UNIT)
        return NEW_UNIT_COST;
    size_t constants = signature_function_of(parser->grammar->sig, rule->function).constants;
    return NEW_RULE_COST + at->size - CONSTANT_BONUS * (double)MIN(constants, 2);
}

static educe_status relax(educe_job *job, deriver *parser, const node *at, entry way) {
    const draft_rule *rule = &parser->grammar->rules.items[way.rule];
    entry *best = &parser->best.items[rule->head];
    way.cost += rule_cost(parser, rule, at);
    if (best->cost != 0 && best->cost <= way.cost)
        return EDUCE_OK;
    if (best->cost == 0)
        TRY(VEC_PUSH(job, parser->reached, rule->head));
    *best = way;
    return VEC_PUSH(job, parser->improved, rule->head);
}

static educe_status follow_edge(educe_job *job, deriver *parser, const node *at, uint32_t edge,
                                size_t arity) {
    const uint32_t *children = parser->edges.items + edge + 1;
    uint32_t key[1 + SIGNATURE_MAX_ARITY], number;
    key[0] = parser->edges.items[edge];
    for (size_t i = 0; i < arity; i++) {
        key[1 + i] = parser->nodes.items[children[i]].kind;
        if (key[1 + i] == DRAFT_NONE)
            return EDUCE_OK;
    }
    TRY(intern(job, &parser->fit_keys, key, (1 + arity) * sizeof *key, &number));
    if (number == parser->fit_ends.count)
        TRY(list_fits(job, parser, key, arity));
    size_t end = parser->fit_ends.items[number];
    for (size_t i = number ? parser->fit_ends.items[number - 1] : 0; i < end; i += 1 + arity) {
        const uint32_t *fit = parser->fits.items + i;
        entry way = {.rule = fit[0], .edge = edge};
        for (size_t j = 0; j < arity; j++)
            way.cost +=
                parser->entries.items[parser->nodes.items[children[j]].entries + fit[1 + j]].cost;
        TRY(relax(job, parser, at, way));
    }
    return EDUCE_OK;
}

static educe_status follow_units(educe_job *job, deriver *parser, const node *at) {
    const draft *grammar = parser->grammar;
    for (size_t i = 0; i < parser->improved.count; i++) {
        uint32_t child = parser->improved.items[i];
        uint32_t rule = draft_last_rule(grammar, DRAFT_UNIT, child);
        for (; rule != DRAFT_NONE; rule = grammar->rules.items[rule].next)
            TRY(relax(job, parser, at, (entry){parser->best.items[child].cost, rule, DRAFT_NONE}));
    }
    parser->improved.count = 0;
    return EDUCE_OK;
}

/* Moves what was reached into the node. */
static educe_status record(educe_job *job, deriver *parser, node *at, bool *changed) {
    vec_u32 *reached = &parser->reached;
    if (!reached->count)
        return EDUCE_OK;
    VEC_SORT(*reached, compare_u32);
    uint32_t kind;
    TRY(intern_tokens(job, &parser->kinds, tokens_of(reached), &kind));
    if (kind != at->kind) {
        at->kind = kind;
        at->entries = (uint32_t)parser->entries.count;
        TRY(VEC_RESIZE(job, parser->entries, parser->entries.count + reached->count));
    }
    for (size_t i = 0; i < reached->count; i++) {
        entry *kept = &parser->entries.items[at->entries + i];
        entry *best = &parser->best.items[reached->items[i]];
        *changed |= kept->cost != best->cost;
        *kept = *best;
        best->cost = 0;
    }
    reached->count = 0;
    return EDUCE_OK;
}

static educe_status settle(educe_job *job, deriver *parser, node *at, bool *changed, bool *level) {
    for (uint32_t edge = at->first_edge; edge < at->edge_end;) {
        size_t arity = arity_of(parser, parser->edges.items[edge]);
        TRY(follow_edge(job, parser, at, edge, arity));
        for (edge++; arity--; edge++)
            *level |= parser->nodes.items[parser->edges.items[edge]].size == at->size;
    }
    TRY(follow_units(job, parser, at));
    return record(job, parser, at, changed);
}

static educe_status settle_all(educe_job *job, deriver *parser) {
    const uint64_t *order = parser->order.items;
    for (size_t from = 0, to = 0; from < parser->order.count; from = to) {
        while (to < parser->order.count && order[to] >> 32 == order[from] >> 32)
            to++;
        for (bool changed = true, level = true; changed && level;) {
            changed = level = false;
            for (size_t i = from; i < to; i++) {
                TRY(settle(job, parser, &parser->nodes.items[(uint32_t)order[i]], &changed,
                           &level));
                if (i % 64 == 63)
                    TRY(job_progress(job, "parsing", i, parser->order.count));
            }
        }
    }
    return EDUCE_OK;
}

static const entry *entry_of(const deriver *parser, derivation_item item) {
    const node *at = &parser->nodes.items[item.node];
    uint32_t place = place_in_kind(parser, at->kind, item.nonterminal);
    return place == DRAFT_NONE ? NULL : &parser->entries.items[at->entries + place];
}

static void forget_draft(deriver *parser) {
    interner_release(&parser->kinds);
    interner_release(&parser->fit_keys);
    parser->fit_ends.count = parser->fits.count = 0;
}

static educe_status mark_usable(educe_job *job, deriver *parser, deriver_scope scope) {
    const draft *grammar = parser->grammar;
    parser->usable.count = 0;
    TRY(VEC_RESIZE(job, parser->usable, signature_function_count(grammar->sig)));
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const draft_rule *rule = &grammar->rules.items[i];
        if (rule->function != DRAFT_UNIT && (rule->chosen || scope == ANY_FUNCTION))
            parser->usable.items[rule->function] = true;
    }
    return EDUCE_OK;
}

educe_status deriver_find(educe_job *job, deriver *parser, const draft *grammar,
                          deriver_scope scope, token_string object, derivation_item *root,
                          bool *found) {
    /* A call that failed may have left a node or a key half done. */
    if (parser->fingerprint != grammar->fingerprint ||
        parser->fit_keys.keys.count != parser->fit_ends.count)
        forget_draft(parser);
    while (parser->reached.count)
        parser->best.items[parser->reached.items[--parser->reached.count]].cost = 0;
    parser->improved.count = 0;
    parser->grammar = grammar;
    parser->fingerprint = grammar->fingerprint;
    TRY(VEC_RESIZE(job, parser->best, MAX(parser->best.count, grammar->shapes.count)));
    TRY(mark_usable(job, parser, scope));
    TRY(decompose(job, parser, object));
    TRY(settle_all(job, parser));
    const entry *cheapest = NULL;
    for (uint32_t i = 0; i < parser->wholes.count; i++) {
        const entry *way = entry_of(parser, (derivation_item){i, DRAFT_START});
        if (way && (!cheapest || way->cost < cheapest->cost)) {
            cheapest = way;
            *root = (derivation_item){i, DRAFT_START};
        }
    }
    *found = cheapest != NULL;
    return EDUCE_OK;
}

uint32_t derivation_rule(const deriver *parser, derivation_item item) {
    return entry_of(parser, item)->rule;
}

uint32_t derivation_value(const deriver *parser, derivation_item item) {
    return parser->nodes.items[item.node].value;
}

derivation_item derivation_child(const deriver *parser, derivation_item item, size_t index) {
    const entry *way = entry_of(parser, item);
    uint32_t at = way->edge == DRAFT_NONE ? item.node : parser->edges.items[way->edge + 1 + index];
    return (derivation_item){at, draft_children(parser->grammar, way->rule)[index]};
}
