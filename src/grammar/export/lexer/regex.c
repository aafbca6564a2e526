#include "grammar/export/lexer/regex.h"

#include "base/map.h"

enum {
    MOST_STATES = 3000, /* their table then takes 36 MB */
    DEEPEST = 200,      /* bounds the recursion here and in whatever prints an expression */
    MOST_BYTES = 1 << 27
};

typedef struct {
    educe_job *job;
    regex_pool *pool;
    uint32_t empty;
} builder;

typedef struct {
    const uint32_t *items;
    size_t count;
} part_list;

static const regex *node(const builder *make, uint32_t number) {
    return regex_of(make->pool, number);
}

static educe_status add_node(builder *make, const regex *model, part_list parts, uint32_t *out) {
    regex head = *model;
    if (parts.count == 1 && (head.type == REGEX_SEQUENCE || head.type == REGEX_CHOICE)) {
        *out = parts.items[0];
        return EDUCE_OK;
    }
    uint64_t size = head.type == REGEX_SET;
    for (size_t i = 0; i < parts.count && head.type != REGEX_SET; i++) {
        const regex *part = node(make, parts.items[i]);
        bool is_bracketed =
            head.type == REGEX_REPEAT ? part->type != REGEX_SET : part->type == REGEX_CHOICE;
        size += part->size;
        head.depth = MAX(head.depth, part->depth + is_bracketed);
    }
    head.size = MIN(size, UINT32_MAX);
    head.count = parts.count;
    AUTO_FREE vec_u32 key = {0};
    TRY(VEC_APPEND(make->job, key, &head, sizeof head / sizeof *key.items));
    TRY(VEC_APPEND(make->job, key, parts.items, parts.count));
    return intern(make->job, make->pool, key.items, key.count * sizeof *key.items, out);
}

/* The expression as the parts of one of this type. */
static part_list parts_as(const builder *make, regex_type type, const uint32_t *number) {
    const regex *own = node(make, *number);
    return own->type == type ? (part_list){own->parts, own->count} : (part_list){number, 1};
}

typedef struct {
    uint32_t part, least, most;
} repetition;

static repetition as_repetition(const builder *make, uint32_t number) {
    const regex *own = node(make, number);
    return own->type == REGEX_REPEAT ? (repetition){own->parts[0], own->least, own->most}
                                     : (repetition){number, 1, 1};
}

static educe_status add_repeat(builder *make, repetition repeated, uint32_t *out) {
    if (repeated.part == make->empty || (repeated.least == 1 && repeated.most == 1)) {
        *out = repeated.part;
        return EDUCE_OK;
    }
    return add_node(make, &(regex){REGEX_REPEAT, repeated.least, .most = repeated.most},
                    (part_list){&repeated.part, 1}, out);
}

/* x? if `most` is 1, and otherwise x*. */
static educe_status add_optional(builder *make, uint32_t part, uint32_t most, uint32_t *out) {
    repetition inner = as_repetition(make, part);
    if (inner.least > 1)
        inner = (repetition){part, 1, 1};
    return add_repeat(make, (repetition){inner.part, 0, MAX(most, inner.most)}, out);
}

static educe_status add_sequence(builder *make, part_list parts, uint32_t *out) {
    return add_node(make, &(regex){.type = REGEX_SEQUENCE}, parts, out);
}

/* Repeats of one thing that meet are joined: x x* is x+. */
static educe_status concatenate(builder *make, uint32_t front, uint32_t back, uint32_t *out) {
    part_list left = parts_as(make, REGEX_SEQUENCE, &front);
    part_list right = parts_as(make, REGEX_SEQUENCE, &back);
    AUTO_FREE vec_u32 parts = {0};
    TRY(VEC_APPEND(make->job, parts, left.items, left.count));
    if (left.count && right.count) {
        repetition before = as_repetition(make, left.items[left.count - 1]);
        repetition after = as_repetition(make, right.items[0]);
        part_list body = parts_as(make, REGEX_SEQUENCE, &after.part);
        size_t joined = before.part == after.part;
        if (body.count > 1 && body.count <= left.count &&
            !memcmp(left.items + left.count - body.count, body.items, body.count * sizeof front)) {
            before = (repetition){after.part, 1, 1};
            joined = body.count;
        }
        const regex *part = node(make, after.part);
        bool is_doubled_letter =
            part->type == REGEX_SET && part->count == 1 && before.most == 1 && after.least == 1;
        if (joined && !is_doubled_letter) {
            after.least += before.least;
            after.most = MIN((uint64_t)after.most + before.most, REGEX_ANY_NUMBER);
            parts.count -= joined - 1;
            TRY(add_repeat(make, after, &parts.items[parts.count - 1]));
            right = (part_list){right.items + 1, right.count - 1};
        }
    }
    TRY(VEC_APPEND(make->job, parts, right.items, right.count));
    return add_sequence(make, (part_list){parts.items, parts.count}, out);
}

static educe_status unite(builder *make, uint32_t first, uint32_t second, uint32_t *out);

static educe_status unite_sets(builder *make, const regex *first, const regex *second,
                               uint32_t *out) {
    AUTO_FREE vec_u32 symbols = {0};
    TRY(VEC_APPEND(make->job, symbols, first->parts, first->count));
    TRY(VEC_APPEND(make->job, symbols, second->parts, second->count));
    VEC_SORT(symbols, compare_u32);
    return add_node(make, &(regex){.type = REGEX_SET}, (part_list){symbols.items, symbols.count},
                    out);
}

/* One alternative for two, if both are sets or they begin or end alike. Otherwise REGEX_NONE. */
static educe_status merge(builder *make, uint32_t first, uint32_t second, uint32_t *out) {
    if (node(make, first)->type == REGEX_SET && node(make, second)->type == REGEX_SET)
        return unite_sets(make, node(make, first), node(make, second), out);
    part_list a = parts_as(make, REGEX_SEQUENCE, &first);
    part_list b = parts_as(make, REGEX_SEQUENCE, &second);
    size_t shorter = MIN(a.count, b.count), begins = 0, ends = 0;
    while (begins < shorter && a.items[begins] == b.items[begins])
        begins++;
    while (begins + ends < shorter && a.items[a.count - 1 - ends] == b.items[b.count - 1 - ends])
        ends++;
    *out = REGEX_NONE;
    if (!begins && !ends)
        return EDUCE_OK;
    uint32_t front = 0, middles[2], back = 0;
    TRY(add_sequence(make, (part_list){a.items, begins}, &front));
    TRY(add_sequence(make, (part_list){a.items + begins, a.count - begins - ends}, &middles[0]));
    TRY(add_sequence(make, (part_list){b.items + begins, b.count - begins - ends}, &middles[1]));
    TRY(add_sequence(make, (part_list){a.items + a.count - ends, ends}, &back));
    TRY(unite(make, middles[0], middles[1], out));
    TRY(concatenate(make, front, *out, out));
    return concatenate(make, *out, back, out);
}

/* `first` may be REGEX_NONE. */
static educe_status unite(builder *make, uint32_t first, uint32_t second, uint32_t *out) {
    *out = second;
    if (first == REGEX_NONE || first == second)
        return EDUCE_OK;
    if (first == make->empty || second == make->empty)
        return add_optional(make, first == make->empty ? second : first, 1, out);
    TRY(merge(make, first, second, out));
    if (*out != REGEX_NONE)
        return EDUCE_OK;
    repetition sides[] = {as_repetition(make, first), as_repetition(make, second)};
    if (sides[0].least == 0 && sides[0].most == 1) {
        TRY(unite(make, sides[0].part, second, out));
        return add_optional(make, *out, 1, out);
    }
    if (sides[1].least == 0 && sides[1].most == 1)
        return unite(make, second, first, out);
    part_list known = parts_as(make, REGEX_CHOICE, &first);
    part_list added = parts_as(make, REGEX_CHOICE, &second);
    AUTO_FREE vec_u32 parts = {0};
    TRY(VEC_APPEND(make->job, parts, known.items, known.count));
    for (size_t i = 0; i < added.count; i++) {
        uint32_t merged = REGEX_NONE;
        size_t at = 0;
        for (; at < parts.count && merged == REGEX_NONE; at++)
            TRY(merge(make, parts.items[at], added.items[i], &merged));
        if (merged == REGEX_NONE)
            TRY(VEC_PUSH(make->job, parts, added.items[i]));
        else
            parts.items[at - 1] = merged;
    }
    return add_node(make, &(regex){.type = REGEX_CHOICE}, (part_list){parts.items, parts.count},
                    out);
}

/* The last two nodes are a new start and a new end. */
typedef struct {
    builder make;
    size_t count;
    uint32_t *table;    /* by source and target */
    uint32_t *in, *out; /* how many other nodes have an edge to it, and from it */
    bool is_too_large;
} eliminator;

static void eliminator_release(eliminator *work) {
    free(work->table);
    free(work->in);
    free(work->out);
}

static uint32_t *cell(const eliminator *work, size_t from, size_t to) {
    return &work->table[from * work->count + to];
}

static educe_status add_path(eliminator *work, size_t from, size_t to, uint32_t path) {
    uint32_t *known = cell(work, from, to);
    work->out[from] += *known == REGEX_NONE && from != to;
    work->in[to] += *known == REGEX_NONE && from != to;
    TRY(unite(&work->make, *known, path, known));
    work->is_too_large |=
        node(&work->make, *known)->depth > DEEPEST || interner_bytes(work->make.pool) > MOST_BYTES;
    return EDUCE_OK;
}

static educe_status find_nodes(educe_job *job, const fsm *automaton, uint32_t start,
                               vec_u32 *states, map64 *nodes) {
    TRY(VEC_PUSH(job, *states, start));
    TRY(map_put(job, nodes, start, 0));
    for (size_t i = 0; i < states->count; i++) {
        FSM_EACH (automaton, states->items[i], edge) {
            if (map_get(nodes, edge->target) != MAP_NONE)
                continue;
            TRY(map_put(job, nodes, edge->target, states->count));
            TRY(VEC_PUSH(job, *states, edge->target));
        }
    }
    return EDUCE_OK;
}

static educe_status add_edges(eliminator *work, const fsm *automaton, uint32_t state,
                              const map64 *nodes) {
    educe_job *job = work->make.job;
    AUTO_FREE vec_u64 edges = {0};
    AUTO_FREE vec_u32 symbols = {0};
    TRY(fsm_list_by_target(job, automaton, state, &edges));
    for (size_t i = 0; i < edges.count;) {
        uint32_t target = map_get(nodes, edges.items[i] >> 32);
        for (size_t end = fsm_end_of_target(&edges, i); i < end; i++)
            TRY(VEC_PUSH(job, symbols, (uint32_t)edges.items[i]));
        uint32_t set = 0;
        TRY(add_node(&work->make, &(regex){.type = REGEX_SET},
                     (part_list){symbols.items, symbols.count}, &set));
        TRY(add_path(work, map_get(nodes, state), target, set));
        symbols.count = 0;
    }
    if (!fsm_label(automaton, state))
        return EDUCE_OK;
    return add_path(work, map_get(nodes, state), work->count - 1, work->make.empty);
}

/* A node with one way out goes first: nothing is then written twice that comes before a choice, so
 * a reader need not guess. After those, the node that makes the fewest paths. */
static size_t next_node(const eliminator *work) {
    size_t best = SIZE_MAX;
    uint64_t least = UINT64_MAX;
    for (size_t i = work->count - 2; i--;) {
        uint64_t paths = (uint64_t)work->in[i] * work->out[i];
        uint64_t cost = map_pair(work->out[i] > 1, paths);
        if (paths && cost < least)
            best = i, least = cost;
    }
    return best;
}

static educe_status eliminate(eliminator *work, size_t gone) {
    builder *make = &work->make;
    uint32_t loop = make->empty;
    if (*cell(work, gone, gone) != REGEX_NONE)
        TRY(add_optional(make, *cell(work, gone, gone), REGEX_ANY_NUMBER, &loop));
    *cell(work, gone, gone) = REGEX_NONE;
    for (size_t from = 0; from < work->count; from++) {
        uint32_t entry = *cell(work, from, gone), path = 0;
        if (entry == REGEX_NONE)
            continue;
        TRY(concatenate(make, entry, loop, &entry));
        for (size_t to = 0; to < work->count && !work->is_too_large; to++) {
            if (*cell(work, gone, to) == REGEX_NONE)
                continue;
            TRY(concatenate(make, entry, *cell(work, gone, to), &path));
            TRY(add_path(work, from, to, path));
        }
        *cell(work, from, gone) = REGEX_NONE;
        work->out[from]--;
    }
    for (size_t to = 0; to < work->count; to++) {
        work->in[to] -= *cell(work, gone, to) != REGEX_NONE;
        *cell(work, gone, to) = REGEX_NONE;
    }
    work->in[gone] = 0;
    return job_check(make->job);
}

educe_status regex_from_fsm(educe_job *job, regex_pool *pool, const fsm *automaton, uint32_t start,
                            uint32_t *out) {
    AUTO_FREE vec_u32 states = {0};
    AUTO(map_release) map64 nodes = {0};
    *out = REGEX_NONE;
    TRY(find_nodes(job, automaton, start, &states, &nodes));
    if (states.count > MOST_STATES)
        return EDUCE_OK;
    AUTO(eliminator_release) eliminator work = {{job, pool, 0}, .count = states.count + 2};
    TRY(add_sequence(&work.make, (part_list){0}, &work.make.empty));
    TRY(ALLOCATE(job, work.table, work.count * work.count));
    TRY(ALLOCATE(job, work.in, work.count));
    TRY(ALLOCATE(job, work.out, work.count));
    memset(work.table, 0xff, work.count * work.count * sizeof *work.table);
    TRY(add_path(&work, states.count, 0, work.make.empty));
    for (size_t i = 0; i < states.count; i++)
        TRY(add_edges(&work, automaton, states.items[i], &nodes));
    for (size_t gone; !work.is_too_large && (gone = next_node(&work)) != SIZE_MAX;)
        TRY(eliminate(&work, gone));
    if (!work.is_too_large)
        *out = *cell(&work, states.count, states.count + 1);
    return EDUCE_OK;
}
