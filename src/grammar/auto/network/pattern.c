#include "grammar/auto/network/pattern.h"

#include "grammar/auto/network/brackets.h"

enum {
    LARGEST_SIZE = 1000
};

/* The parts of a sequence or a choice. */
typedef struct {
    const pattern *at;
    size_t count;
} part_list;

static pattern make(pattern_pool *pool, pattern_node *made) {
    uint32_t number = NOTHING;
    made->size = made->kind <= PATTERN_CALL;
    for (size_t i = 0; i < made->count; i++)
        made->size = MIN(made->size + pattern_at(pool, made->parts[i])->size, LARGEST_SIZE);
    if (pool->status == EDUCE_OK)
        pool->status =
            intern(pool->job, &pool->nodes, made,
                   offsetof(pattern_node, parts) + made->count * sizeof(pattern), &number);
    return pool->status == EDUCE_OK ? number : NOTHING;
}

static pattern make_of(pattern_pool *pool, pattern_kind kind, const pattern *parts, size_t count) {
    pattern_node made = {.kind = kind, .count = count};
    if (count == 1 && kind != PATTERN_NAMED)
        return parts[0];
    memcpy(made.parts, parts, count * sizeof *parts);
    return make(pool, &made);
}

void pattern_pool_start(pattern_pool *pool, educe_job *job, const network *net) {
    *pool = (pattern_pool){job, net, .status = EDUCE_OK};
    make(pool, &(pattern_node){.kind = PATTERN_CHOICE});
    make(pool, &(pattern_node){.kind = PATTERN_SEQUENCE});
}

void pattern_pool_release(pattern_pool *pool) {
    interner_release(&pool->nodes);
}

pattern pattern_symbol(pattern_pool *pool, pattern_kind kind, uint32_t value, scope_mask bans,
                       scope_mask lifts) {
    return make(pool, &(pattern_node){.kind = kind, .bans = bans, .lifts = lifts, .value = value});
}

pattern pattern_named(pattern_pool *pool, pattern body) {
    return pattern_at(pool, body)->kind == PATTERN_NAMED ? body
                                                         : make_of(pool, PATTERN_NAMED, &body, 1);
}

pattern pattern_repeat(pattern_pool *pool, pattern body, grammar_repeat repeat) {
    const pattern_node *inner = pattern_at(pool, body);
    if (!repeat || body == EMPTY || (body == NOTHING && !(repeat & REPEAT_OPTIONAL)))
        return body;
    if (body == NOTHING)
        return EMPTY;
    bool is_repeated = inner->kind == PATTERN_REPEAT;
    return make(pool, &(pattern_node){.kind = PATTERN_REPEAT,
                                      .repeat = repeat | inner->repeat,
                                      .count = 1,
                                      .parts = {is_repeated ? inner->parts[0] : body}});
}

static part_list parts_of(const pattern_pool *pool, const pattern *p, pattern_kind kind) {
    const pattern_node *whole = pattern_at(pool, *p);
    return whole->kind == kind ? (part_list){whole->parts, whole->count} : (part_list){p, 1};
}

pattern pattern_first(const pattern_pool *pool, pattern p) {
    part_list parts = parts_of(pool, &p, PATTERN_SEQUENCE);
    return parts.count ? parts.at[0] : EMPTY;
}

pattern pattern_last(const pattern_pool *pool, pattern p) {
    part_list parts = parts_of(pool, &p, PATTERN_SEQUENCE);
    return parts.count ? parts.at[parts.count - 1] : EMPTY;
}

static pattern but_first(pattern_pool *pool, pattern p) {
    part_list parts = parts_of(pool, &p, PATTERN_SEQUENCE);
    return parts.count ? make_of(pool, PATTERN_SEQUENCE, parts.at + 1, parts.count - 1) : EMPTY;
}

pattern pattern_but_last(pattern_pool *pool, pattern p) {
    part_list parts = parts_of(pool, &p, PATTERN_SEQUENCE);
    return parts.count ? make_of(pool, PATTERN_SEQUENCE, parts.at, parts.count - 1) : EMPTY;
}

static size_t token_of(const pattern_pool *pool, pattern p) {
    return pattern_at(pool, p)->kind == PATTERN_TOKEN ? pattern_at(pool, p)->value : TYPE_EDGE;
}

/* The repeated body, or NOTHING. */
static pattern starred(const pattern_pool *pool, pattern p) {
    return pattern_at(pool, p)->repeat == REPEAT_STAR ? pattern_at(pool, p)->parts[0] : NOTHING;
}

/* a a* becomes a+, (a b)* a becomes a (b a)*, and a closer makes a group. */
static void append(pattern_pool *pool, pattern_node *sequence, pattern added) {
    pattern *parts = sequence->parts, body = starred(pool, added);
    part_list repeated = parts_of(pool, &body, PATTERN_SEQUENCE);
    pattern loop = sequence->count ? starred(pool, parts[sequence->count - 1]) : NOTHING;
    if (body && repeated.count <= sequence->count &&
        !memcmp(parts + sequence->count - repeated.count, repeated.at,
                repeated.count * sizeof *parts)) {
        sequence->count -= repeated.count;
        added = pattern_repeat(pool, body, REPEAT_PLUS);
    } else if (loop && pattern_first(pool, loop) == added) {
        sequence->count--;
        append(pool, sequence, added);
        append(pool, sequence,
               pattern_repeat(pool, pattern_then(pool, but_first(pool, loop), added), REPEAT_STAR));
        return;
    }
    parts[sequence->count++] = added;
    size_t closer = token_of(pool, added);
    for (size_t i = sequence->count; i-- && is_closer(pool->net, closer);) {
        size_t token = token_of(pool, parts[i]);
        if (is_opener(pool->net, token) && pool->net->closers[token] == closer) {
            parts[i] = make_of(pool, PATTERN_GROUP, parts + i, sequence->count - i);
            sequence->count = i + 1;
            return;
        }
    }
}

pattern pattern_then(pattern_pool *pool, pattern first, pattern second) {
    if (first == NOTHING || second == NOTHING)
        return NOTHING;
    part_list a = parts_of(pool, &first, PATTERN_SEQUENCE),
              b = parts_of(pool, &second, PATTERN_SEQUENCE);
    if (a.count + b.count > MAX_PARTS)
        return pattern_then(pool, pattern_named(pool, first), pattern_named(pool, second));
    pattern_node sequence = {.count = a.count};
    memcpy(sequence.parts, a.at, a.count * sizeof *a.at);
    for (size_t i = 0; i < b.count; i++)
        append(pool, &sequence, b.at[i]);
    return make_of(pool, PATTERN_SEQUENCE, sequence.parts, sequence.count);
}

static bool is_list(const pattern_pool *pool, const pattern parts[2]) {
    return starred(pool, parts[1]) && pattern_last(pool, starred(pool, parts[1])) == parts[0];
}

pattern pattern_group_lists(pattern_pool *pool, pattern p) {
    part_list parts = parts_of(pool, &p, PATTERN_SEQUENCE);
    pattern grouped[MAX_PARTS];
    size_t count = 0;
    for (size_t i = 0; i < parts.count; i++) {
        bool is_start = i + 1 < parts.count && is_list(pool, parts.at + i);
        grouped[count++] = make_of(pool, PATTERN_GROUP, parts.at + i, 1 + is_start);
        i += is_start;
    }
    return make_of(pool, PATTERN_SEQUENCE, grouped, count);
}

pattern pattern_element(const pattern_pool *pool, pattern p) {
    const pattern_node *group = pattern_at(pool, p);
    return group->kind == PATTERN_GROUP && group->count == 2 && is_list(pool, group->parts)
               ? group->parts[0]
               : NOTHING;
}

/* The two as one if they begin or end alike, or NOTHING. A lone token at the end is not worth it.
 */
static pattern factor(pattern_pool *pool, pattern a, pattern b) {
    pattern first = pattern_first(pool, a), last = pattern_last(pool, a);
    if (first == pattern_first(pool, b))
        return pattern_then(pool, first, pattern_or(pool, but_first(pool, a), but_first(pool, b)));
    if (last != pattern_last(pool, b) || (token_of(pool, last) != TYPE_EDGE && a != last &&
                                          b != last && !is_closer(pool->net, token_of(pool, last))))
        return NOTHING;
    return pattern_then(
        pool, pattern_or(pool, pattern_but_last(pool, a), pattern_but_last(pool, b)), last);
}

static void add_alternative(pattern_pool *pool, pattern_node *choice, pattern added) {
    for (size_t i = 0; i < choice->count; i++) {
        pattern joined = choice->parts[i] == added ? added : factor(pool, choice->parts[i], added);
        if (joined == NOTHING)
            continue;
        choice->parts[i] = choice->parts[--choice->count];
        add_alternative(pool, choice, joined);
        return;
    }
    choice->parts[choice->count++] = added;
}

/* Without its empty alternative, which is noted. */
static pattern required(pattern_pool *pool, pattern p, bool *is_optional) {
    const pattern_node *whole = pattern_at(pool, p);
    if (p != EMPTY && !(whole->repeat & REPEAT_OPTIONAL))
        return p;
    *is_optional = true;
    return p == EMPTY ? NOTHING
                      : pattern_repeat(pool, whole->parts[0], whole->repeat & REPEAT_PLUS);
}

pattern pattern_or(pattern_pool *pool, pattern first, pattern second) {
    bool is_optional = false;
    if (first == second || first == NOTHING || second == NOTHING)
        return first == NOTHING ? second : first;
    pattern joined = first == EMPTY || second == EMPTY ? NOTHING : factor(pool, first, second);
    if (joined != NOTHING)
        return joined;
    first = required(pool, first, &is_optional);
    second = required(pool, second, &is_optional);
    part_list a = parts_of(pool, &first, PATTERN_CHOICE),
              b = parts_of(pool, &second, PATTERN_CHOICE);
    pattern_node choice = {.count = a.count};
    if (a.count + b.count > MAX_PARTS) {
        choice = (pattern_node){.count = 2,
                                .parts = {pattern_named(pool, first), pattern_named(pool, second)}};
    } else {
        memcpy(choice.parts, a.at, a.count * sizeof *a.at);
        for (size_t i = 0; i < b.count; i++)
            add_alternative(pool, &choice, b.at[i]);
    }
    qsort(choice.parts, choice.count, sizeof *choice.parts, compare_u32);
    return pattern_repeat(pool, make_of(pool, PATTERN_CHOICE, choice.parts, choice.count),
                          is_optional ? REPEAT_OPTIONAL : REPEAT_ONCE);
}
