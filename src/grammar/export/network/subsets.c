/* A state is a set of stacks, each with the side of the letter before it, and the sides on which
 * its caller lets it end. A callee cannot tell its caller how it ended. So a call is split by the
 * sides that make a difference to what follows, and each part is one more guess. */
#include "grammar/export/network/subsets.h"

#include "base/bits.h"
#include "base/map.h"

/* A terminal or phrase that a state can read next. */
typedef struct {
    uint32_t value, side; /* of the letter before it */
    uint32_t after;       /* a stack */
    uint32_t group;       /* of a call */
} next_item;

/* What becomes one call: those of one phrase after one side, and those of its rivals that go on in
 * just the same ways. */
typedef struct {
    const next_item *items;
    size_t count;
} call_group;

typedef struct {
    uint32_t symbol;
    uint64_t member; /* a stack and a side */
} move;

typedef VEC(next_item) next_items;

typedef struct {
    educe_job *job;
    stack_table *table;
    subset_limits limits;
    interner states; /* the sides to end on, and then the members */
    vec_u32 *phrases;
    size_t effort;
    bool was_stopped;
    /* The state in hand: */
    uint32_t number;
    uint64_t ends_on;
    bool accepts;
    vec_u64 pending;
    map64 seen; /* from a member to the last state that had it */
    next_items terminals, calls;
    VEC(move) moves;
    vec_u64 key;
    uint64_t *once, *twice, *follows, *firsts; /* sets */
} explorer;

static void explorer_release(explorer *work) {
    interner_release(&work->states);
    map_release(&work->seen);
    void *arrays[] = {work->pending.items, work->terminals.items, work->calls.items,
                      work->moves.items,   work->key.items,       work->once};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static educe_status add_rules(explorer *work, next_item call, vec_u64 *members) {
    const grammar_index *index = &work->table->index;
    for (size_t i = index->first[call.value]; i < index->first[call.value + 1]; i++) {
        uint32_t stack = 0;
        TRY(stack_push(work->table, work->table->rule_rests[index->rules[i]], call.after, &stack));
        TRY(VEC_PUSH(work->job, *members, map_pair(stack, call.side)));
    }
    return EDUCE_OK;
}

static educe_status unfold_member(explorer *work, uint32_t stack, uint32_t side) {
    const stack_table *table = work->table;
    grammar_item item;
    uint32_t without = 0;
    next_item next = {.side = side};
    TRY(stack_pop(work->table, stack, &item, &next.after, &without));
    next.value = item.value;
    if (item.repeat & REPEAT_OPTIONAL)
        TRY(VEC_PUSH(work->job, work->pending, map_pair(without, side)));
    uint64_t touched = table->form->touches[side];
    if (item.kind == ITEM_TOKEN)
        return touched >> table->form->terminals.items[item.value].first_side & 1
                   ? EDUCE_OK
                   : VEC_PUSH(work->job, work->terminals, next);
    if (table->phrases[item.value].is_group)
        return add_rules(work, next, &work->pending);
    /* Of the sides that are the same to the callee, the lowest stands for all. */
    uint64_t first_sides = table->firsts[item.value * (table->words + 1) + table->words];
    for (next.side = 0; (table->form->touches[next.side] ^ touched) & first_sides;)
        next.side++;
    return VEC_PUSH(work->job, work->calls, next);
}

static educe_status unfold(explorer *work) {
    while (work->pending.count) {
        uint64_t member = work->pending.items[--work->pending.count];
        if (map_get(&work->seen, member) == work->number)
            continue;
        TRY(map_put(work->job, &work->seen, member, work->number));
        work->effort++;
        if (member >> 32)
            TRY(unfold_member(work, member >> 32, (uint32_t)member));
        else
            work->accepts |= bits_get(&work->ends_on, (uint32_t)member);
    }
    return EDUCE_OK;
}

static int compare_calls(const void *a, const void *b) {
    const next_item *left = a, *right = b;
    uint64_t firsts[] = {map_pair(left->group, left->value), map_pair(right->group, right->value)};
    return firsts[0] != firsts[1]
               ? COMPARE(firsts[0], firsts[1])
               : COMPARE(map_pair(left->side, left->after), map_pair(right->side, right->after));
}

static call_group group_at(const explorer *work, size_t first) {
    call_group group = {work->calls.items + first, 1};
    while (first + group.count < work->calls.count &&
           group.items[group.count].group == group.items->group)
        group.count++;
    return group;
}

static bool meet(const uint64_t *a, const uint64_t *b, size_t words) {
    for (size_t i = 0; i < words; i++)
        if (a[i] & b[i])
            return true;
    return false;
}

static const uint64_t *firsts_of(const explorer *work, uint32_t phrase) {
    return work->table->firsts + phrase * (work->table->words + 1);
}

static bool are_one_call(const explorer *work, call_group a, call_group b) {
    for (size_t i = 0; i < a.count; i++)
        if (a.count != b.count || a.items[i].after != b.items[i].after)
            return false;
    return meet(firsts_of(work, a.items->value), firsts_of(work, b.items->value),
                work->table->words);
}

static educe_status group_calls(explorer *work) {
    next_item *calls = work->calls.items;
    AUTO_FREE VEC(call_group) phrases = {0};
    for (size_t i = 0; i < work->calls.count; i++)
        calls[i].group = 0;
    VEC_SORT(work->calls, compare_calls);
    for (size_t i = 0; i < work->calls.count; i++) {
        if (!i || !work->limits.joins || calls[i].value != calls[i - 1].value ||
            calls[i].side != calls[i - 1].side)
            TRY(VEC_PUSH(work->job, phrases, (call_group){calls + i, 0}));
        phrases.items[phrases.count - 1].count++;
    }
    for (size_t i = 0, at = 0; i < phrases.count; i++) {
        size_t rival = work->limits.joins ? 0 : i;
        while (rival < i && !are_one_call(work, phrases.items[rival], phrases.items[i]))
            rival++;
        for (size_t k = 0; k < phrases.items[i].count; k++)
            calls[at++].group = rival < i ? phrases.items[rival].items->group : i;
    }
    VEC_SORT(work->calls, compare_calls);
    return EDUCE_OK;
}

/* Leaves what the group can begin with in `firsts`, and returns its highest rank. */
static uint32_t find_firsts(explorer *work, call_group group) {
    uint32_t rank = 0;
    memset(work->firsts, 0, (work->table->words + 1) * sizeof *work->firsts);
    for (size_t i = 0; i < group.count; i++) {
        stack_add_item_firsts(work->table, item_call(group.items[i].value, REPEAT_ONCE),
                              work->firsts);
        rank = MAX(rank, work->table->phrases[group.items[i].value].rank);
    }
    return rank;
}

/* Sorts the sides on which the callee can end by what they allow next, and returns the number of
 * such classes. It leaves what can come next in `follows`. */
static size_t sort_sides(explorer *work, call_group group, uint64_t *classes) {
    const stack_table *table = work->table;
    uint64_t allowed[MOST_SIDES], sides = 0;
    bool may_end = false, ends[MOST_SIDES];
    size_t count = 0;
    memset(work->follows, 0, (table->words + 1) * sizeof *work->follows);
    for (size_t i = 0; i < group.count; i++) {
        sides |= table->phrases[group.items[i].value].last_sides;
        may_end |= stack_add_firsts(table, group.items[i].after, work->follows);
    }
    for (; sides; sides &= sides - 1) {
        size_t side = __builtin_ctzll(sides), class = 0;
        allowed[count] = work->follows[table->words] & ~table->form->touches[side];
        ends[count] = may_end && bits_get(&work->ends_on, side);
        classes[count] = 0;
        while (allowed[class] != allowed[count] || ends[class] != ends[count])
            class ++;
        bits_set(&classes[class], side);
        count += class == count && (allowed[count] || ends[count]);
    }
    return count;
}

/* Finds the symbols that would not decide what is read. */
static void find_rivalry(explorer *work) {
    const stack_table *table = work->table;
    memset(work->once, 0, 2 * (table->words + 1) * sizeof *work->once);
    for (size_t i = 0; i < work->terminals.count; i++)
        stack_add_item_firsts(table, item_token(work->terminals.items[i].value), work->once);
    for (size_t i = 0; i < work->calls.count; i += group_at(work, i).count) {
        find_firsts(work, group_at(work, i));
        for (size_t k = 0; k < table->words; k++) {
            work->twice[k] |= work->once[k] & work->firsts[k];
            work->once[k] |= work->firsts[k];
        }
    }
}

/* The group's `firsts` must be at hand. */
static bool should_unfold(explorer *work, call_group group) {
    const stack_table *table = work->table;
    uint64_t classes[MOST_SIDES];
    bool is_guess =
        sort_sides(work, group, classes) > 1 || meet(work->firsts, work->twice, table->words);
    for (size_t i = 0; i < group.count; i++)
        is_guess |= meet(work->limits.goes_on + group.items[i].value * (table->words + 1),
                         work->follows, table->words);
    if (!is_guess)
        return false;
    for (size_t i = 0; i < group.count; i++) {
        stack_facts below = table->facts.items[group.items[i].after];
        work->was_stopped |= !below.repeats && below.depth >= work->limits.depth;
        if (below.repeats || below.depth >= work->limits.depth)
            return false;
    }
    return true;
}

/* The outermost phrase goes first, since it may begin with its rival, and then both are one call.
 */
static educe_status unfold_rivals(explorer *work) {
    for (;;) {
        TRY(unfold(work));
        TRY(group_calls(work));
        find_rivalry(work);
        call_group chosen = {0};
        for (size_t i = 0, highest = 0; i < work->calls.count; i += group_at(work, i).count) {
            call_group group = group_at(work, i);
            uint32_t rank = find_firsts(work, group);
            if (rank >= highest && should_unfold(work, group))
                chosen = group, highest = rank;
        }
        work->effort += work->calls.count;
        if (!chosen.count)
            return EDUCE_OK;
        for (size_t i = 0; i < chosen.count; i++)
            TRY(add_rules(work, chosen.items[i], &work->pending));
        size_t first = chosen.items - work->calls.items;
        work->calls.count -= chosen.count;
        memmove(work->calls.items + first, chosen.items + chosen.count,
                (work->calls.count - first) * sizeof *chosen.items);
    }
}

/* Numbers the state whose members are in `key`. */
static educe_status find_state(explorer *work, uint64_t ends_on, uint32_t *state) {
    vec_u64_sort_unique(&work->key);
    TRY(VEC_PUSH(work->job, work->key, ends_on));
    TRY(intern(work->job, &work->states, work->key.items, work->key.count * sizeof ends_on, state));
    work->key.count = 0;
    return *state < work->phrases->count ? EDUCE_OK
                                         : VEC_PUSH(work->job, *work->phrases, GRAMMAR_NONE);
}

static educe_status find_start(explorer *work, call_group group, uint64_t ends_on,
                               uint32_t *state) {
    uint32_t highest = group.items->value;
    for (size_t i = 0; i < group.count; i++) {
        next_item call = {group.items[i].value, .side = group.items[i].side};
        TRY(add_rules(work, call, &work->key));
        if (work->table->phrases[call.value].rank > work->table->phrases[highest].rank)
            highest = call.value;
    }
    TRY(find_state(work, ends_on, state));
    work->phrases->items[*state] = highest;
    return EDUCE_OK;
}

static int compare_moves(const void *a, const void *b) {
    const move *left = a, *right = b;
    return left->symbol != right->symbol ? COMPARE(left->symbol, right->symbol)
                                         : COMPARE(left->member, right->member);
}

static educe_status find_moves(explorer *work) {
    work->moves.count = 0;
    for (size_t i = 0; i < work->terminals.count; i++) {
        next_item next = work->terminals.items[i];
        uint32_t side = work->table->form->terminals.items[next.value].last_side;
        DIGRAPH_EACH (work->table->symbols_of, next.value, symbol)
            TRY(VEC_PUSH(work->job, work->moves, (move){symbol, map_pair(next.after, side)}));
    }
    for (size_t i = 0; i < work->calls.count; i += group_at(work, i).count) {
        call_group group = group_at(work, i);
        uint64_t classes[MOST_SIDES];
        for (size_t class = sort_sides(work, group, classes); class --;) {
            uint32_t callee = 0, side = __builtin_ctzll(classes[class]);
            TRY(find_start(work, group, classes[class], &callee));
            for (size_t k = 0; k < group.count; k++)
                TRY(VEC_PUSH(work->job, work->moves,
                             (move){FSM_CALL | callee, map_pair(group.items[k].after, side)}));
        }
    }
    work->effort += work->moves.count;
    VEC_SORT(work->moves, compare_moves);
    return EDUCE_OK;
}

static educe_status add_state(explorer *work, fsm *out) {
    interned key = work->states.keys.items[work->number];
    size_t count = key.size / sizeof(uint64_t) - 1;
    work->ends_on = ((const uint64_t *)key.bytes)[count];
    work->accepts = false;
    work->terminals.count = work->calls.count = 0;
    TRY(VEC_APPEND(work->job, work->pending, key.bytes, count));
    TRY(unfold_rivals(work));
    TRY(find_moves(work));
    TRY(fsm_add_state(work->job, out, work->accepts));
    const move *moves = work->moves.items;
    for (size_t i = 0; i < work->moves.count; i++) {
        TRY(VEC_PUSH(work->job, work->key, moves[i].member));
        if (work->limits.joins && i + 1 < work->moves.count &&
            moves[i + 1].symbol == moves[i].symbol)
            continue;
        uint32_t target = 0;
        TRY(find_state(work, work->ends_on, &target));
        TRY(fsm_add_edge(work->job, out, moves[i].symbol, target));
    }
    return job_check(work->job);
}

educe_status subsets_explore(stack_table *table, subset_limits limits, fsm *out, vec_u32 *phrases,
                             bool *was_stopped) {
    AUTO(explorer_release) explorer work = {table->job, table, limits, .phrases = phrases};
    TRY(ALLOCATE(work.job, work.once, 4 * (table->words + 1)));
    work.twice = work.once + table->words + 1;
    work.follows = work.twice + table->words + 1;
    work.firsts = work.follows + table->words + 1;
    next_item whole = {.value = table->form->phrases->start};
    TRY(find_start(&work, (call_group){&whole, 1}, UINT64_MAX, &(uint32_t){0}));
    for (; work.number < work.states.keys.count && work.effort <= limits.effort; work.number++)
        TRY(add_state(&work, out));
    if (work.number < work.states.keys.count)
        fsm_release(out);
    *was_stopped = work.was_stopped;
    return EDUCE_OK;
}
