#include "grammar/lower/regular.h"

#include "base/map.h"

enum {
    MAX_STATES = 1000000,
    MAX_EDGES = 8 * MAX_STATES,
    MAX_BYTES = 1 << 28,
    FIRST_START = 2
};

/* A copy of a nonterminal that is still to be put between two states. */
typedef struct {
    uint32_t nonterminal, from, to;
} nfa_task;

typedef struct {
    educe_job *job;
    regular_pair *pair;
    const educe_grammar *grammar;
    grammar_index index;
    digraph_components cycles;
    uint8_t *sides;     /* by component: the ends of rules at which its cycles all are */
    uint32_t *state_of; /* by member of the component being copied */
    map64 copies;       /* by a member and the state at the outer end of a copy: its state there */
    VEC(nfa_task) tasks;
} nfa_builder;

enum {
    AT_LEFT = 1,
    AT_RIGHT = 2
};

static void builder_release(nfa_builder *builder) {
    grammar_index_release(&builder->index);
    digraph_components_release(&builder->cycles);
    free(builder->sides);
    free(builder->state_of);
    map_release(&builder->copies);
    free(builder->tasks.items);
}

void regular_pair_release(regular_pair *pair) {
    free(pair->nfa_edges.items);
    digraph_release(&pair->reading);
    digraph_release(&pair->silent);
    free(pair->visited);
    interner_release(&pair->subsets);
    free(pair->states.items);
    free(pair->edges.items);
}

static educe_status fail_size(educe_job *job) {
    return job_fail(job, EDUCE_LIMIT, "a regular part of the grammar needs over %d states",
                    MAX_STATES);
}

static bool is_recursive(const nfa_builder *builder, const grammar_rule *rule, size_t at) {
    return at < rule->item_count && rule->items[at].kind == ITEM_CALL &&
           builder->cycles.of[rule->items[at].value] == builder->cycles.of[rule->head];
}

static void find_sides(nfa_builder *builder) {
    const educe_grammar *grammar = builder->grammar;
    memset(builder->sides, AT_LEFT | AT_RIGHT, grammar->nonterminals.count);
    for (size_t i = 0; i < grammar->rules.count; i++) {
        const grammar_rule *rule = &grammar->rules.items[i];
        uint8_t *sides = &builder->sides[builder->cycles.of[rule->head]];
        for (size_t k = 0; k < rule->item_count; k++) {
            bool recurs = is_recursive(builder, rule, k);
            if (rule->items[k].kind > ITEM_CALL || (recurs && rule->items[k].repeat & REPEAT_PLUS))
                *sides = 0;
            else if (recurs)
                *sides &= (k == 0 ? AT_LEFT : 0) | (k + 1 == rule->item_count ? AT_RIGHT : 0);
        }
    }
}

static educe_status add_silent(nfa_builder *builder, uint32_t from, uint32_t to) {
    return digraph_add(builder->job, &builder->pair->silent, from, to);
}

static educe_status add_item(nfa_builder *builder, grammar_item item, uint32_t from, uint32_t to) {
    if (item.kind == ITEM_CALL)
        return VEC_PUSH(builder->job, builder->tasks, (nfa_task){item.value, from, to});
    regular_pair *pair = builder->pair;
    grammar_range token;
    grammar_class set = grammar_item_letters(builder->grammar, item, &token);
    for (size_t i = 0; i < set.count; i++) {
        TRY(digraph_add(builder->job, &pair->reading, from, pair->nfa_edges.count));
        TRY(VEC_PUSH(builder->job, pair->nfa_edges, (regular_edge){set.ranges[i], to}));
    }
    return EDUCE_OK;
}

/* Adds a path from `*state`, which then is the path's end. */
static educe_status add_path(nfa_builder *builder, const grammar_item *items, size_t count,
                             uint32_t *state) {
    for (size_t i = 0; i < count; i++) {
        uint32_t to = builder->pair->nfa_count++;
        if (items[i].repeat & REPEAT_PLUS) {
            uint32_t entry = builder->pair->nfa_count++, exit = builder->pair->nfa_count++;
            TRY(add_silent(builder, *state, entry));
            TRY(add_item(builder, items[i], entry, exit));
            TRY(add_silent(builder, exit, entry));
            TRY(add_silent(builder, exit, to));
        } else {
            TRY(add_item(builder, items[i], *state, to));
        }
        if (items[i].repeat & REPEAT_OPTIONAL)
            TRY(add_silent(builder, *state, to));
        *state = to;
    }
    return EDUCE_OK;
}

/* A member's state is where it begins if the cycles are at the right, and otherwise where it ends.
 * `outer` is the other end of the whole copy. */
static educe_status add_rule(nfa_builder *builder, const grammar_rule *rule, bool at_right,
                             uint32_t outer) {
    size_t end = at_right ? rule->item_count - (size_t)1 : 0;
    bool recurs = is_recursive(builder, rule, end);
    uint32_t own = builder->state_of[rule->head], open_end = builder->pair->nfa_count++;
    if (at_right && !recurs && rule->item_count && !rule->items[end].repeat) {
        TRY(add_path(builder, rule->items, end, &own));
        return add_item(builder, rule->items[end], own, outer);
    }
    uint32_t state = at_right ? own : open_end;
    TRY(add_path(builder, rule->items + (recurs && !at_right), rule->item_count - recurs, &state));
    TRY(add_silent(builder, state, at_right ? open_end : own));
    uint32_t joined[2], count = 0;
    if (recurs)
        joined[count++] = builder->state_of[rule->items[end].value];
    if (!recurs || rule->items[end].repeat)
        joined[count++] = outer;
    while (count--)
        TRY(at_right ? add_silent(builder, open_end, joined[count])
                     : add_silent(builder, joined[count], open_end));
    return EDUCE_OK;
}

/* Calls that share the outer end share the copy, so an automaton that is written as a grammar is
 * copied once, however many ways lead into it. */
static educe_status add_copy(nfa_builder *builder, nfa_task task) {
    uint32_t component = builder->cycles.of[task.nonterminal];
    bool at_right = builder->sides[component] & AT_RIGHT;
    uint32_t outer = at_right ? task.to : task.from;
    const grammar_index *index = &builder->index;
    if (map_get(&builder->copies, map_pair(task.nonterminal, outer)) == MAP_NONE) {
        DIGRAPH_EACH (&builder->cycles.members, component, member) {
            builder->state_of[member] = builder->pair->nfa_count++;
            TRY(map_put(builder->job, &builder->copies, map_pair(member, outer),
                        builder->state_of[member]));
        }
        DIGRAPH_EACH (&builder->cycles.members, component, member)
            for (size_t i = index->first[member]; i < index->first[member + 1]; i++)
                TRY(add_rule(builder, &builder->grammar->rules.items[index->rules[i]], at_right,
                             outer));
    }
    uint32_t own = map_get(&builder->copies, map_pair(task.nonterminal, outer));
    return at_right ? add_silent(builder, task.from, own) : add_silent(builder, own, task.to);
}

static educe_status add_side(educe_job *job, regular_pair *pair, const educe_grammar *grammar,
                             nfa_task root, bool *is_regular) {
    AUTO(builder_release) nfa_builder builder = {job, pair, .grammar = grammar};
    TRY(grammar_index_rules(job, grammar, &builder.index));
    TRY(grammar_find_cycles(job, grammar, &builder.cycles));
    TRY(ALLOCATE(job, builder.sides, grammar->nonterminals.count));
    TRY(ALLOCATE(job, builder.state_of, grammar->nonterminals.count));
    find_sides(&builder);
    TRY(VEC_PUSH(job, builder.tasks, root));
    while (builder.tasks.count) {
        nfa_task task = builder.tasks.items[--builder.tasks.count];
        *is_regular = builder.sides[builder.cycles.of[task.nonterminal]];
        if (!*is_regular)
            return EDUCE_OK;
        if (pair->nfa_count > MAX_STATES || pair->nfa_edges.count > MAX_EDGES)
            return fail_size(job);
        TRY(add_copy(&builder, task));
    }
    return EDUCE_OK;
}

/* Closes the set under silent moves, keeps the states that accept or read, and numbers it. */
static educe_status find_state(educe_job *job, regular_pair *pair, vec_u32 *set,
                               regular_state state, uint32_t *number) {
    pair->visit++;
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        uint32_t member = set->items[i];
        if (pair->visited[member] == pair->visit)
            continue;
        pair->visited[member] = pair->visit;
        DIGRAPH_EACH (&pair->silent, member, next)
            TRY(VEC_PUSH(job, *set, next));
        state.accepted |= member < FIRST_START ? 1 << member : 0;
        if (member < FIRST_START || pair->reading.first[member] < pair->reading.first[member + 1])
            set->items[kept++] = member;
    }
    set->count = kept;
    VEC_SORT(*set, compare_u32);
    TRY(intern(job, &pair->subsets, set->items, kept * sizeof *set->items, number));
    if (*number < pair->states.count)
        return EDUCE_OK;
    if (*number > MAX_STATES || interner_bytes(&pair->subsets) > MAX_BYTES)
        return fail_size(job);
    return VEC_PUSH(job, pair->states, state);
}

educe_status regular_pair_begin(educe_job *job, regular_pair *pair,
                                const educe_grammar *const grammars[2],
                                const uint32_t nonterminals[2], bool *is_regular) {
    AUTO_FREE vec_u32 starts = {0};
    pair->nfa_count = FIRST_START + 2;
    for (uint32_t side = 0; side < 2; side++) {
        nfa_task root = {nonterminals[side], FIRST_START + side, side};
        TRY(add_side(job, pair, grammars[side], root, is_regular));
        if (!*is_regular)
            return EDUCE_OK;
        TRY(VEC_PUSH(job, starts, root.from));
    }
    TRY(digraph_finish(job, &pair->reading, pair->nfa_count));
    TRY(digraph_finish(job, &pair->silent, pair->nfa_count));
    TRY(ALLOCATE(job, pair->visited, pair->nfa_count));
    return find_state(job, pair, &starts, (regular_state){0}, &(uint32_t){0});
}

/* A sweep over the letters, from each place where an edge begins or ends to the next. */
educe_status regular_pair_expand(educe_job *job, regular_pair *pair, uint32_t state) {
    TRY(job_check(job));
    AUTO_FREE vec_u64 events = {0}; /* a letter and an edge */
    AUTO_FREE vec_u32 active = {0};
    AUTO_FREE vec_u32 targets = {0};
    interned subset = pair->subsets.keys.items[state];
    for (size_t i = 0; i < subset.size / sizeof(uint32_t); i++) {
        DIGRAPH_EACH (&pair->reading, ((const uint32_t *)subset.bytes)[i], edge) {
            TRY(VEC_PUSH(job, events, map_pair(pair->nfa_edges.items[edge].letters.first, edge)));
            TRY(VEC_PUSH(job, events,
                         map_pair(pair->nfa_edges.items[edge].letters.last + 1, edge)));
        }
    }
    VEC_SORT(events, compare_u64);
    size_t first_edge = pair->edges.count;
    for (size_t i = 0; i + 1 < events.count; i++) {
        uint32_t letter = events.items[i] >> 32, end = events.items[i + 1] >> 32;
        TRY(VEC_PUSH(job, active, (uint32_t)events.items[i]));
        if (letter == end)
            continue;
        targets.count = 0;
        for (size_t k = 0; k < active.count; k++) {
            regular_edge edge = pair->nfa_edges.items[active.items[k]];
            if (edge.letters.last < letter)
                continue;
            active.items[targets.count] = active.items[k];
            TRY(VEC_PUSH(job, targets, edge.target));
        }
        active.count = targets.count;
        if (!active.count)
            continue;
        regular_edge found = {{letter, end - 1}, 0};
        regular_state reached = {.parent = state, .letter = grammar_range_example(found.letters)};
        TRY(find_state(job, pair, &targets, reached, &found.target));
        TRY(VEC_PUSH(job, pair->edges, found));
    }
    pair->states.items[state].first_edge = first_edge;
    pair->states.items[state].edge_count = pair->edges.count - first_edge;
    return pair->edges.count > MAX_EDGES ? fail_size(job) : EDUCE_OK;
}
