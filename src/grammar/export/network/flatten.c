/* A call with something on both sides is taken for real nesting, and for one more symbol. Each
 * cycle of the other calls is solved by Kleene's iteration over automata: calls at the left and
 * right ends become loops, and each other call stands for the automaton of the round before. If a
 * round changes nothing, the automata are the cycle's languages. Otherwise its rules stay. */
#include "grammar/export/network/flatten.h"

#include "grammar/export/lexer/fsm.h"
#include "grammar/lower/lower.h"
#include "grammar/lower/regular.h"

/* Cycles that settle at all do so well within these. */
enum {
    MOST_ROUNDS = 10,
    MOST_STATES = 3000,
    MOST_MEMBERS = 200
};

enum {
    BEFORE = 1,
    AFTER = 2,
    ENCLOSED = BEFORE | AFTER
};

typedef struct {
    educe_job *job;
    educe_grammar *phrases;
    size_t rule_count; /* at first */
    uint8_t *around;   /* by phrase that is called once: on which sides something must stand */
    digraph_components cycles;
} flattener;

static void flattener_release(flattener *work) {
    free(work->around);
    digraph_components_release(&work->cycles);
}

static uint8_t sides_of(const flattener *work, const grammar_rule *rule, size_t at) {
    uint8_t sides = work->around[rule->head];
    for (size_t i = 0; i < rule->item_count && sides != ENCLOSED; i++)
        if (i != at && !(rule->items[i].repeat & REPEAT_OPTIONAL))
            sides |= i < at ? BEFORE : AFTER;
    return sides;
}

static bool is_open_call(const flattener *work, const grammar_rule *rule, size_t at) {
    return rule->items[at].kind == ITEM_CALL && sides_of(work, rule, at) != ENCLOSED;
}

static educe_status find_cycles(flattener *work) {
    const educe_grammar *phrases = work->phrases;
    const grammar_rule *rules = phrases->rules.items;
    AUTO(digraph_release) digraph calls = {0};
    AUTO_FREE uint32_t *uses = NULL;
    TRY(ALLOCATE(work->job, uses, phrases->nonterminals.count));
    TRY(ALLOCATE(work->job, work->around, phrases->nonterminals.count));
    uses[phrases->start]++;
    for (size_t i = 0; i < work->rule_count; i++)
        for (size_t k = 0; k < rules[i].item_count; k++)
            if (rules[i].items[k].kind == ITEM_CALL)
                uses[rules[i].items[k].value]++;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < work->rule_count; i++) {
            for (size_t k = 0; k < rules[i].item_count; k++) {
                uint32_t callee = rules[i].items[k].value;
                if (!is_open_call(work, &rules[i], k) || uses[callee] > 1)
                    continue;
                changed |= sides_of(work, &rules[i], k) & ~work->around[callee];
                work->around[callee] |= sides_of(work, &rules[i], k);
            }
        }
        TRY(job_check(work->job));
    }
    for (size_t i = 0; i < work->rule_count; i++)
        for (size_t k = 0; k < rules[i].item_count; k++)
            if (is_open_call(work, &rules[i], k))
                TRY(digraph_add(work->job, &calls, rules[i].head, rules[i].items[k].value));
    TRY(digraph_finish(work->job, &calls, phrases->nonterminals.count));
    return digraph_find_components(work->job, &calls, &work->cycles);
}

/* One cycle. Its symbols are 2t for terminal t, and 2n + 1 for a call of phrase n. */
typedef struct {
    educe_job *job;
    vec_u32 members;      /* the phrases that its first nonterminals are */
    educe_grammar *rules; /* inner calls go to nonterminal count + n, for the automaton of n */
    size_t count;
    fsm *automata;
} cycle;

static void cycle_release(cycle *own) {
    free(own->members.items);
    educe_grammar_free(own->rules);
    for (size_t i = 0; own->automata && i < own->count; i++)
        fsm_release(&own->automata[i]);
    free(own->automata);
}

static uint32_t member_number(const cycle *own, uint32_t phrase) {
    const uint32_t *found =
        bsearch(&phrase, own->members.items, own->members.count, sizeof phrase, compare_u32);
    return found ? (uint32_t)(found - own->members.items) : GRAMMAR_NONE;
}

static educe_status copy_cycle(const flattener *work, cycle *own) {
    AUTO_FREE grammar_items items = {0};
    TRY(grammar_new(work->job, &work->phrases->letters, &own->rules));
    for (size_t i = 0; i < own->members.count; i++)
        TRY(grammar_add_group(work->job, own->rules, false, &(uint32_t){0}));
    for (size_t i = 0; i < work->rule_count; i++) {
        const grammar_rule *rule = &work->phrases->rules.items[i];
        if (member_number(own, rule->head) == GRAMMAR_NONE)
            continue;
        items.count = 0;
        for (size_t k = 0; k < rule->item_count; k++) {
            grammar_item item = rule->items[k];
            uint32_t member =
                is_open_call(work, rule, k) ? member_number(own, item.value) : GRAMMAR_NONE;
            item.value =
                member == GRAMMAR_NONE ? 2 * item.value + (item.kind == ITEM_CALL) : member;
            item.kind = member == GRAMMAR_NONE ? ITEM_TOKEN : ITEM_CALL;
            TRY(VEC_PUSH(work->job, items, item));
        }
        TRY(grammar_add_sequence(work->job, own->rules, member_number(own, rule->head), items.items,
                                 items.count));
    }
    return grammar_remove_left_recursion(work->job, own->rules);
}

static educe_status cut_inner_calls(cycle *own) {
    AUTO(digraph_components_release) digraph_components cycles = {0};
    TRY(grammar_find_cycles(own->job, own->rules, &cycles));
    own->count = own->rules->nonterminals.count;
    for (size_t i = 0; i < own->rules->rules.count; i++) {
        grammar_rule *rule = &own->rules->rules.items[i];
        grammar_item *items = NULL;
        TRY(grammar_edit_items(own->job, own->rules, rule, &items));
        for (size_t k = 0; k < rule->item_count; k++) {
            if (items[k].kind != ITEM_CALL || cycles.of[items[k].value] != cycles.of[rule->head] ||
                (k + 1 == rule->item_count && !(items[k].repeat & REPEAT_PLUS)))
                continue;
            items[k].value += own->count;
        }
    }
    for (size_t i = 0; i < own->count; i++)
        TRY(grammar_add_group(own->job, own->rules, false, &(uint32_t){0}));
    return ALLOCATE(own->job, own->automata, own->count);
}

/* Gives the head the automaton's strings. With `decodes`, symbols are terminals and calls again. */
static educe_status add_automaton(educe_job *job, educe_grammar *grammar, uint32_t head,
                                  const fsm *automaton, bool decodes) {
    uint32_t first = grammar->nonterminals.count;
    for (size_t state = 0; state < automaton->states.count; state++)
        TRY(grammar_add_group(job, grammar, true, &(uint32_t){0}));
    for (size_t state = 0; state < automaton->states.count; state++) {
        FSM_EACH (automaton, state, edge) {
            grammar_item items[] = {
                item_token(edge->symbol >> decodes),
                item_call(edge->target ? first + edge->target : head,
                          fsm_label(automaton, edge->target) ? REPEAT_OPTIONAL : REPEAT_ONCE)};
            items[0].kind = decodes && edge->symbol % 2 ? ITEM_CALL : ITEM_TOKEN;
            TRY(grammar_add_sequence(job, grammar, state ? first + state : head, items,
                                     automaton->states.items[edge->target].count ? 2 : 1));
        }
    }
    return EDUCE_OK;
}

/* Too many states are EDUCE_LIMIT. */
static educe_status find_automaton(educe_job *job, const educe_grammar *grammar, uint32_t head,
                                   fsm *out) {
    AUTO(regular_pair_release) regular_pair pair = {0};
    AUTO(fsm_release) fsm subsets = {0};
    bool is_regular = false;
    TRY(regular_pair_begin(job, &pair, (const educe_grammar *[]){grammar, grammar},
                           (uint32_t[]){head, head}, &is_regular));
    for (size_t i = 0; is_regular && i < pair.states.count && i < MOST_STATES; i++) {
        TRY(regular_pair_expand(job, &pair, i));
        regular_state state = pair.states.items[i];
        TRY(fsm_add_state(job, &subsets, state.accepted != 0));
        for (size_t k = state.first_edge; k < state.first_edge + state.edge_count; k++) {
            regular_edge edge = pair.edges.items[k];
            for (uint32_t symbol = edge.letters.first; symbol <= edge.letters.last; symbol++)
                TRY(fsm_add_edge(job, &subsets, symbol, edge.target));
        }
    }
    if (!is_regular || pair.states.count > MOST_STATES)
        return job_fail(job, EDUCE_LIMIT, "a cycle of rules needs over %d states", MOST_STATES);
    return fsm_reduce(job, &subsets, NULL, out, NULL);
}

static educe_status run_round(cycle *own, bool *changed) {
    AUTO(grammar_release) educe_grammar *regular = NULL;
    TRY(grammar_copy(own->job, own->rules, &regular));
    for (size_t i = 0; i < own->count; i++)
        TRY(add_automaton(own->job, regular, own->count + i, &own->automata[i], false));
    *changed = false;
    for (size_t i = 0; i < own->count; i++) {
        AUTO(fsm_release) fsm old = own->automata[i];
        own->automata[i] = (fsm){0};
        TRY(find_automaton(own->job, regular, i, &own->automata[i]));
        *changed |= !fsm_equal(&old, &own->automata[i]);
    }
    return EDUCE_OK;
}

static educe_status solve_cycle(const flattener *work, cycle *own, bool *is_solved) {
    bool changed = true;
    TRY(copy_cycle(work, own));
    TRY(cut_inner_calls(own));
    for (size_t round = 0; changed && round < MOST_ROUNDS; round++)
        TRY(run_round(own, &changed));
    *is_solved = !changed;
    return EDUCE_OK;
}

educe_status phrases_flatten(educe_job *job, educe_grammar *phrases) {
    AUTO(flattener_release) flattener work = {job, phrases, .rule_count = phrases->rules.count};
    AUTO_FREE bool *is_replaced = NULL;
    TRY(ALLOCATE(job, is_replaced, phrases->nonterminals.count));
    TRY(find_cycles(&work));
    for (size_t number = 0; number < work.cycles.members.count; number++) {
        AUTO(cycle_release) cycle own = {.job = job};
        DIGRAPH_EACH (&work.cycles.members, number, member)
            TRY(VEC_PUSH(job, own.members, member));
        if (!work.cycles.cyclic[number] || own.members.count > MOST_MEMBERS)
            continue;
        VEC_SORT(own.members, compare_u32);
        bool is_solved = false;
        educe_status status = solve_cycle(&work, &own, &is_solved);
        TRY(status == EDUCE_LIMIT ? EDUCE_OK : status);
        for (size_t i = 0; i < own.members.count && is_solved; i++) {
            is_replaced[own.members.items[i]] = true;
            TRY(add_automaton(job, phrases, own.members.items[i], &own.automata[i], true));
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < phrases->rules.count; i++)
        if (i >= work.rule_count || !is_replaced[phrases->rules.items[i].head])
            phrases->rules.items[kept++] = phrases->rules.items[i];
    phrases->rules.count = kept;
    return EDUCE_OK;
}
