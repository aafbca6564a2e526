/* Replaces `A - B` by the rules of an automaton for the difference, a nonterminal per state. */
#include "base/map.h"
#include "grammar/lower/lower.h"
#include "grammar/lower/regular.h"

typedef struct {
    educe_job *job;
    educe_grammar *grammar;
    regular_pair pair;
    uint32_t head, second; /* the nonterminals of states 0 and 1; later states follow on */
    VEC(grammar_range) ranges;
    vec_u64 edges; /* of one state: a target and an edge, sorted */
} difference;

static void difference_release(difference *work) {
    regular_pair_release(&work->pair);
    free(work->ranges.items);
    free(work->edges.items);
}

static uint32_t nonterminal_of(const difference *work, uint32_t state) {
    return state ? work->second + state - 1 : work->head;
}

/* One item for all the letters that lead to `target`. */
static educe_status letters_to(difference *work, uint32_t target, grammar_item *item) {
    work->ranges.count = 0;
    for (size_t i = 0; i < work->edges.count; i++)
        if (work->edges.items[i] >> 32 == target)
            TRY(VEC_PUSH(work->job, work->ranges,
                         work->pair.edges.items[(uint32_t)work->edges.items[i]].letters));
    return grammar_add_letters(work->job, work->grammar, work->ranges.items, work->ranges.count,
                               item);
}

static educe_status add_state_rules(difference *work, uint32_t number) {
    regular_state state = work->pair.states.items[number];
    work->edges.count = 0;
    for (uint32_t i = state.first_edge; i < state.first_edge + state.edge_count; i++)
        TRY(VEC_PUSH(work->job, work->edges, map_pair(work->pair.edges.items[i].target, i)));
    VEC_SORT(work->edges, compare_u64);
    grammar_item items[3];
    TRY(letters_to(work, number, &items[0]));
    items[0].repeat = REPEAT_STAR;
    size_t loops = work->ranges.count > 0;
    uint32_t head = nonterminal_of(work, number);
    if (state.accepted == ACCEPTED_BY_FIRST)
        TRY(grammar_add_sequence(work->job, work->grammar, head, items, loops));
    for (size_t i = 0; i < work->edges.count; i++) {
        uint32_t target = work->edges.items[i] >> 32;
        if (target == number || (i && work->edges.items[i - 1] >> 32 == target))
            continue;
        TRY(letters_to(work, target, &items[loops]));
        items[loops + 1] = item_call(nonterminal_of(work, target), REPEAT_ONCE);
        TRY(grammar_add_sequence(work->job, work->grammar, head, items, loops + 2));
    }
    return EDUCE_OK;
}

static educe_status replace_exception(educe_job *job, educe_grammar *grammar, uint32_t head,
                                      bool uses_itself) {
    AUTO(difference_release)
    difference work = {job, grammar, .head = head, .second = grammar->nonterminals.count};
    grammar_nonterminal *token = &grammar->nonterminals.items[head];
    bool is_regular = false;
    if (!uses_itself && unit_is_text(grammar->letters.unit))
        TRY(regular_pair_begin(job, &work.pair, (const educe_grammar *[]){grammar, grammar},
                               (uint32_t[]){head, token->except}, &is_regular));
    if (!is_regular)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "%s has a \"-\", so it must be text that does not nest or use itself",
                        token->name ? token->name : "a token");
    token->except = GRAMMAR_NONE;
    for (uint32_t state = 0; state < work.pair.states.count; state++)
        TRY(regular_pair_expand(job, &work.pair, state));
    size_t kept = 0;
    for (size_t i = 0; i < grammar->rules.count; i++)
        if (grammar->rules.items[i].head != head)
            grammar->rules.items[kept++] = grammar->rules.items[i];
    grammar->rules.count = kept;
    for (uint32_t state = 1; state < work.pair.states.count; state++)
        TRY(grammar_add_group(job, grammar, true, &(uint32_t){0}));
    for (uint32_t state = 0; state < work.pair.states.count; state++)
        TRY(add_state_rules(&work, state));
    return EDUCE_OK;
}

/* Callees go first, so that no exception is left below the one in hand. */
educe_status grammar_replace_exceptions(educe_job *job, educe_grammar *grammar) {
    if (!grammar_has_exceptions(grammar))
        return EDUCE_OK;
    AUTO(digraph_components_release) digraph_components cycles = {0};
    TRY(grammar_find_cycles(job, grammar, &cycles));
    for (uint32_t component = 0; component < cycles.members.count; component++)
        DIGRAPH_EACH (&cycles.members, component, member)
            if (grammar->nonterminals.items[member].except != GRAMMAR_NONE)
                TRY(replace_exception(job, grammar, member, cycles.cyclic[component]));
    return EDUCE_OK;
}
