/* The LR(1) construction, in which states with the same items are one and pool their lookaheads. */
#include "grammar/export/lalr.h"

#include "base/bits.h"
#include "base/map.h"
#include "grammar/form/graph.h"

enum {
    MOST_STATES = 20000,
    MOST_EFFORT = 1 << 25 /* items: about a second */
};

/* Symbols are the tokens, the end of the input, the plan's nonterminals, the top and the loops. */
typedef struct {
    educe_job *job;
    const grammar_plan *plan;
    uint32_t end, top;
    interner loops; /* by their alternatives */
    interner rules; /* the symbols, and then the head */
    /* An item is a place in the rules, laid end to end. At an end stands the head, marked. */
    vec_u32 items;
    digraph starts; /* from a symbol to the first items of its rules */
    size_t words;
    uint64_t *firsts; /* by item: what its rest begins with, and bit `end` if that can be empty */
    interner states;  /* their kernels */
    vec_u32 first_lookahead; /* by state */
    vec_u64 lookaheads;      /* a set for each item of each kernel */
    vec_u32 pending;
    vec_u8 is_pending;
    /* The closure in hand: */
    vec_u32 members, unspread;
    uint64_t *sets; /* by item */
    bool *is_member;
    size_t effort;
} table;

#define RULE_END (UINT32_C(1) << 31)

static void table_release(table *work) {
    interner_release(&work->loops);
    interner_release(&work->rules);
    interner_release(&work->states);
    digraph_release(&work->starts);
    void *arrays[] = {work->items.items,      work->firsts,         work->first_lookahead.items,
                      work->lookaheads.items, work->pending.items,  work->is_pending.items,
                      work->members.items,    work->unspread.items, work->sets,
                      work->is_member};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

/* Sequences of symbols, each followed by RULE_END. */
typedef vec_u32 sequences;

static size_t sequence_size(const sequences *list, size_t at) {
    size_t end = at;
    while (list->items[end] != RULE_END)
        end++;
    return end - at;
}

/* Appends each of `fronts` followed by each of `backs`. */
static educe_status multiply(table *work, const sequences *fronts, const sequences *backs,
                             sequences *out) {
    for (size_t i = 0; i < fronts->count; i += sequence_size(fronts, i) + 1) {
        for (size_t k = 0; k < backs->count; k += sequence_size(backs, k) + 1) {
            TRY(VEC_APPEND(work->job, *out, fronts->items + i, sequence_size(fronts, i)));
            TRY(VEC_APPEND(work->job, *out, backs->items + k, sequence_size(backs, k) + 1));
        }
    }
    return EDUCE_OK;
}

static educe_status add_rules(table *work, uint32_t head, sequences *list) {
    for (size_t at = 0, size; at < list->count; at += size) {
        uint32_t number = 0, known = work->rules.keys.count;
        size = sequence_size(list, at) + 1;
        list->items[at + size - 1] = RULE_END | head;
        TRY(intern(work->job, &work->rules, list->items + at, size * sizeof head, &number));
        if (number == known) {
            TRY(digraph_add(work->job, &work->starts, head, work->items.count));
            TRY(VEC_APPEND(work->job, work->items, list->items + at, size));
        }
        list->items[at + size - 1] = RULE_END;
    }
    return EDUCE_OK;
}

static educe_status expand_rules(table *work, uint32_t nonterminal, sequences *out);

/* x+ is a rule `loop: x | loop x`, and there is one for equal x. */
static educe_status expand_item(table *work, grammar_item item, sequences *out) {
    uint32_t symbol[] = {item.value + (item.kind == ITEM_CALL ? work->end + 1 : 0), RULE_END};
    if (item.kind == ITEM_CALL && !work->plan->names[item.value])
        TRY(expand_rules(work, item.value, out));
    else
        TRY(VEC_APPEND(work->job, *out, symbol, COUNT_OF(symbol)));
    if (item.repeat & REPEAT_PLUS) {
        AUTO_FREE sequences longer = {0};
        TRY(intern(work->job, &work->loops, out->items, out->count * sizeof *symbol, symbol));
        symbol[0] += work->top + 1;
        TRY(multiply(work, &(sequences){symbol, COUNT_OF(symbol), 0}, out, &longer));
        TRY(add_rules(work, symbol[0], out));
        TRY(add_rules(work, symbol[0], &longer));
        out->count = 0;
        TRY(VEC_APPEND(work->job, *out, symbol, COUNT_OF(symbol)));
    }
    return item.repeat & REPEAT_OPTIONAL ? VEC_PUSH(work->job, *out, RULE_END) : EDUCE_OK;
}

static educe_status expand_rules(table *work, uint32_t nonterminal, sequences *out) {
    for (size_t i = 0; i < plan_rule_count(work->plan, nonterminal); i++) {
        const grammar_rule *rule = plan_rule(work->plan, nonterminal, i);
        AUTO_FREE sequences so_far = {0};
        TRY(VEC_PUSH(work->job, so_far, RULE_END));
        for (size_t k = 0; k < rule->item_count; k++) {
            AUTO_FREE sequences next = {0};
            AUTO_FREE sequences before = so_far;
            so_far = (sequences){0};
            TRY(expand_item(work, rule->items[k], &next));
            TRY(multiply(work, &before, &next, &so_far));
        }
        TRY(VEC_APPEND(work->job, *out, so_far.items, so_far.count));
    }
    return EDUCE_OK;
}

static educe_status expand_plan(table *work) {
    uint32_t whole[] = {work->end + 1 + work->plan->grammar->start, RULE_END};
    TRY(add_rules(work, work->top, &(sequences){whole, COUNT_OF(whole), 0}));
    for (size_t i = 0; i < work->plan->order.count; i++) {
        AUTO_FREE sequences list = {0};
        TRY(expand_rules(work, work->plan->order.items[i], &list));
        TRY(add_rules(work, work->end + 1 + work->plan->order.items[i], &list));
    }
    return digraph_finish(work->job, &work->starts, work->top + 1 + work->loops.keys.count);
}

/* Adds the set `front`, in which bit `end` stands for all of `back`. */
static bool add_lookahead(const table *work, uint64_t *set, const uint64_t *front,
                          const uint64_t *back) {
    uint64_t passes = -(uint64_t)bits_get(front, work->end), grown = 0;
    for (size_t i = 0; i < work->words; i++) {
        uint64_t end = (uint64_t)(i == work->end / 64) << work->end % 64;
        uint64_t added = (front[i] & ~end) | (back[i] & passes);
        grown |= added & ~set[i];
        set[i] |= added;
    }
    return grown;
}

static educe_status find_firsts(table *work) {
    size_t words = work->words;
    TRY(ALLOCATE(work->job, work->firsts, work->items.count * words));
    for (size_t item = 0; item < work->items.count; item++) {
        uint32_t symbol = work->items.items[item];
        if (symbol < work->end || symbol & RULE_END)
            bits_set(work->firsts + item * words, MIN(symbol, work->end));
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t item = work->items.count; item--;) {
            uint64_t *set = work->firsts + item * words;
            if (!(work->items.items[item] & RULE_END))
                DIGRAPH_EACH (&work->starts, work->items.items[item], first)
                    changed |= add_lookahead(work, set, work->firsts + first * words, set + words);
        }
        TRY(job_check(work->job));
    }
    return EDUCE_OK;
}

static educe_status add_member(table *work, uint32_t item, const uint64_t *front,
                               const uint64_t *back) {
    uint64_t *set = work->sets + item * work->words;
    work->effort++;
    if (!work->is_member[item]) {
        memset(set, 0, work->words * sizeof *set);
        TRY(VEC_PUSH(work->job, work->members, item));
        work->is_member[item] = true;
    }
    return add_lookahead(work, set, front, back) ? VEC_PUSH(work->job, work->unspread, item)
                                                 : EDUCE_OK;
}

static educe_status close_state(table *work, uint32_t state) {
    interned kernel = work->states.keys.items[state];
    size_t words = work->words;
    while (work->members.count)
        work->is_member[work->members.items[--work->members.count]] = false;
    for (size_t i = 0; i < kernel.size / sizeof(uint32_t); i++) {
        const uint64_t *set =
            work->lookaheads.items + work->first_lookahead.items[state] + i * words;
        TRY(add_member(work, ((const uint32_t *)kernel.bytes)[i], set, set));
    }
    while (work->unspread.count) {
        uint32_t item = work->unspread.items[--work->unspread.count];
        if (!(work->items.items[item] & RULE_END))
            DIGRAPH_EACH (&work->starts, work->items.items[item], first)
                TRY(add_member(work, first, work->firsts + (item + 1) * words,
                               work->sets + item * words));
    }
    return EDUCE_OK;
}

/* The kernel's items take the lookaheads of the members before them. */
static educe_status reach_state(table *work, const vec_u32 *kernel, uint32_t *state) {
    TRY(intern(work->job, &work->states, kernel->items, kernel->count * sizeof *state, state));
    if (*state < work->first_lookahead.count)
        return EDUCE_OK;
    TRY(VEC_PUSH(work->job, work->first_lookahead, (uint32_t)work->lookaheads.count));
    TRY(VEC_PUSH(work->job, work->is_pending, false));
    return VEC_RESIZE(work->job, work->lookaheads,
                      work->lookaheads.count + kernel->count * work->words);
}

static educe_status shift(table *work, const vec_u32 *kernel) {
    uint32_t state = 0;
    bool grows = false;
    TRY(reach_state(work, kernel, &state));
    uint64_t *sets = work->lookaheads.items + work->first_lookahead.items[state];
    for (size_t i = 0; i < kernel->count; i++) {
        const uint64_t *before = work->sets + (kernel->items[i] - 1) * work->words;
        grows |= add_lookahead(work, sets + i * work->words, before, before);
    }
    if (!grows || work->is_pending.items[state])
        return EDUCE_OK;
    work->is_pending.items[state] = true;
    return VEC_PUSH(work->job, work->pending, state);
}

static educe_status follow_state(table *work, uint32_t state, bool *has_conflict) {
    AUTO_FREE vec_u64 moves = {0};
    AUTO_FREE vec_u32 kernel = {0};
    AUTO_FREE uint64_t *taken = NULL;
    TRY(ALLOCATE(work->job, taken, work->words));
    TRY(close_state(work, state));
    for (size_t i = 0; i < work->members.count; i++)
        TRY(VEC_PUSH(work->job, moves,
                     map_pair(work->items.items[work->members.items[i]], work->members.items[i])));
    VEC_SORT(moves, compare_u64); /* so reductions come last */
    for (size_t i = 0; i < moves.count; i++) {
        uint32_t symbol = moves.items[i] >> 32, item = (uint32_t)moves.items[i];
        for (size_t k = 0; k < work->words && symbol & RULE_END; k++) {
            *has_conflict |= (taken[k] & work->sets[item * work->words + k]) != 0;
            taken[k] |= work->sets[item * work->words + k];
        }
        if (symbol & RULE_END)
            continue;
        if (symbol < work->end)
            bits_set(taken, symbol);
        TRY(VEC_PUSH(work->job, kernel, item + 1));
        if (i + 1 < moves.count && moves.items[i + 1] >> 32 == symbol)
            continue;
        TRY(shift(work, &kernel));
        kernel.count = 0;
    }
    return job_check(work->job);
}

educe_status plan_is_lalr(educe_job *job, const grammar_plan *plan, size_t token_count,
                          bool *is_lalr) {
    AUTO(table_release)
    table work = {job, plan, token_count, token_count + 1 + plan->grammar->nonterminals.count,
                  .words = bits_words(token_count + 1)};
    TRY(expand_plan(&work));
    TRY(find_firsts(&work));
    TRY(ALLOCATE(job, work.sets, work.items.count * work.words));
    TRY(ALLOCATE(job, work.is_member, work.items.count));
    uint32_t state = 0;
    TRY(reach_state(&work, &(vec_u32){&(uint32_t){0}, 1, 0}, &state));
    bits_set(work.lookaheads.items, work.end);
    TRY(VEC_PUSH(job, work.pending, state));
    bool fails = false;
    for (size_t next = 0; next < work.pending.count && !fails; next++) {
        state = work.pending.items[next];
        work.is_pending.items[state] = false;
        TRY(follow_state(&work, state, &fails));
        fails |= work.states.keys.count > MOST_STATES || work.effort > MOST_EFFORT;
    }
    *is_lalr = !fails;
    return EDUCE_OK;
}
