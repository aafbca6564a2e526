/* Attempts with ever deeper stacks, until the network is deterministic or too large. Each attempt
 * also shows what can continue a whole phrase, which the next needs to see where one ends. */
#include "base/bits.h"
#include "grammar/export/network/flatten.h"
#include "grammar/export/network/subsets.h"
#include "grammar/lower/lower.h"

enum {
    MOST_EFFORT = 1 << 22, /* about a second */
    FIRST_EFFORT = 1 << 26,
    MOST_EDGES = 64000, /* about 800 KB of GBNF */
    FEW_STATES = 1000,  /* Lark takes seconds to load more */
    DEEPEST = 32
};

void export_network_release(export_network *network) {
    fsm_release(&network->states);
    free(network->names);
    *network = (export_network){0};
}

/* Sets of symbols, by state. */
typedef struct {
    const fsm *states;
    size_t words;
    uint64_t *firsts;
    uint64_t *goes_on; /* what can be read at an accepting state that it leads to */
} lookahead;

static void lookahead_release(lookahead *sets) {
    free(sets->firsts);
    free(sets->goes_on);
}

static bool add_set(uint64_t *set, const uint64_t *added, size_t words) {
    bool grows = !bits_subset(added, set, words);
    for (size_t i = 0; grows && i < words; i++)
        set[i] |= added[i];
    return grows;
}

static bool update_state(lookahead *sets, size_t state) {
    size_t words = sets->words;
    uint64_t *firsts = sets->firsts + state * words, *goes_on = sets->goes_on + state * words;
    bool changed = false;
    FSM_EACH (sets->states, state, edge) {
        uint32_t callee = edge_callee(edge);
        changed |= add_set(goes_on, sets->goes_on + edge->target * words, words);
        if (callee == FSM_NONE) {
            changed |= !bits_get(firsts, edge->symbol);
            bits_set(firsts, edge->symbol);
            continue;
        }
        changed |= add_set(firsts, sets->firsts + callee * words, words);
        if (fsm_label(sets->states, edge->target))
            changed |= add_set(goes_on, sets->goes_on + callee * words, words);
    }
    return (fsm_label(sets->states, state) && add_set(goes_on, firsts, words)) || changed;
}

static educe_status look_ahead(educe_job *job, lookahead *sets) {
    size_t count = sets->states->states.count;
    TRY(ALLOCATE(job, sets->firsts, (count + 1) * sets->words + 1));
    TRY(ALLOCATE(job, sets->goes_on, count * sets->words + 1));
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t state = count; state--;)
            changed |= update_state(sets, state);
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

static bool is_deterministic(const lookahead *sets) {
    size_t count = sets->states->states.count, words = sets->words;
    uint64_t *taken = sets->firsts + count * words, shared = 0;
    for (size_t state = 0; state < count && !shared; state++) {
        memset(taken, 0, words * sizeof *taken);
        FSM_EACH (sets->states, state, edge) {
            uint32_t callee = edge_callee(edge);
            if (callee == FSM_NONE) {
                shared |= bits_get(taken, edge->symbol);
                bits_set(taken, edge->symbol);
            }
            for (size_t i = 0; i < words && callee != FSM_NONE; i++) {
                shared |= taken[i] & sets->firsts[callee * words + i];
                shared |=
                    sets->goes_on[callee * words + i] & sets->firsts[edge->target * words + i];
                taken[i] |= sets->firsts[callee * words + i];
            }
        }
    }
    return !shared;
}

typedef struct {
    stack_table table;
    network_goal goal;
    subset_limits limits;
    uint64_t *goes_on;
    bool fits, has_learned, was_stopped;
} attempts;

static void attempts_release(attempts *work) {
    stack_table_release(&work->table);
    free(work->goes_on);
}

/* Replaces the network, if the new one fits and serves the goal better. */
static educe_status attempt(educe_job *job, attempts *work, export_network *network) {
    const grammar_nonterminal *all = work->table.form->phrases->nonterminals.items;
    size_t words = work->table.words;
    AUTO(export_network_release) export_network made = {0};
    AUTO(fsm_release) fsm subsets = {0};
    AUTO_FREE vec_u32 phrases = {0};
    AUTO_FREE uint32_t *numbers = NULL;
    TRY(subsets_explore(&work->table, work->limits, &subsets, &phrases, &work->was_stopped));
    TRY(ALLOCATE(job, numbers, subsets.states.count + 1));
    TRY(fsm_reduce(job, &subsets, NULL, &made.states, numbers));
    const fsm *old = &network->states;
    work->fits = subsets.states.count &&
                 (!work->limits.joins ||
                  (work->goal == FEWEST_GUESSES
                       ? made.states.edges.count <= MAX(MOST_EDGES, old->edges.count)
                       : made.states.states.count <= MAX(FEW_STATES, old->states.count)));
    if (!work->fits)
        return EDUCE_OK;
    AUTO(lookahead_release) lookahead sets = {&made.states, .words = words};
    TRY(look_ahead(job, &sets));
    TRY(ALLOCATE(job, made.names, made.states.states.count + 1));
    made.is_deterministic = is_deterministic(&sets);
    work->has_learned = false;
    for (size_t i = 0; i < subsets.states.count; i++) {
        uint32_t phrase = phrases.items[i], state = numbers[i];
        if (phrase == GRAMMAR_NONE || state == FSM_NONE)
            continue;
        if (all[phrase].name)
            made.names[state] = all[phrase].name;
        work->has_learned |=
            add_set(work->goes_on + phrase * (words + 1), sets.goes_on + state * words, words);
    }
    if (work->goal == NO_GUESSES && work->limits.depth && !made.is_deterministic)
        return EDUCE_OK;
    export_network_release(network);
    *network = made;
    made = (export_network){0};
    return EDUCE_OK;
}

/* In "[" item* "]" it may be unclear where an item ends, but not where the list does. So the list
 * becomes a phrase that can be called. Terminals are lexical phrases once the layout is spelled. */
static educe_status name_lists(educe_job *job, educe_grammar *phrases) {
    for (size_t i = 0, count = phrases->rules.count; i < count; i++) {
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, phrases, &phrases->rules.items[i], &items));
        for (size_t k = 1; k + 1 < phrases->rules.items[i].item_count; k++) {
            const grammar_nonterminal *all = phrases->nonterminals.items;
            grammar_item list = item_call(items[k].value, REPEAT_PLUS), next = items[k + 1];
            if (items[k].kind != ITEM_CALL || !(items[k].repeat & REPEAT_PLUS) ||
                !all[list.value].name || next.kind != ITEM_CALL || next.repeat ||
                !all[next.value].lexical)
                continue;
            items[k].repeat &= REPEAT_OPTIONAL;
            TRY(grammar_add_nonterminal(job, phrases, "list", 1, &items[k].value));
            TRY(grammar_add_sequence(job, phrases, items[k].value, &list, 1));
        }
    }
    return EDUCE_OK;
}

/* The first attempt only spells the rules out, and so is not much larger than they are. */
educe_status export_network_make(educe_job *job, token_form *form, const digraph *symbols_of,
                                 size_t symbol_count, network_goal goal, export_network *network) {
    TRY(grammar_loop_operators(job, form->phrases));
    TRY(grammar_remove_empty_strings(job, form->phrases));
    if (goal == FEWEST_GUESSES)
        TRY(name_lists(job, form->phrases));
    TRY(phrases_flatten(job, form->phrases));
    TRY(grammar_remove_left_recursion(job, form->phrases));
    AUTO(attempts_release)
    attempts work = {.table = {job, form, .symbols_of = symbols_of}, .goal = goal};
    TRY(stack_table_init(&work.table, symbol_count));
    TRY(ALLOCATE(job, work.goes_on, form->phrases->nonterminals.count * (work.table.words + 1)));
    work.limits = (subset_limits){.effort = FIRST_EFFORT, .goes_on = work.goes_on};
    TRY(attempt(job, &work, network));
    if (!work.fits)
        return job_fail(job, EDUCE_LIMIT, "the grammar is too large to export to this format");
    if (!network->states.states.count)
        return job_fail(job, EDUCE_BAD_INPUT, "the grammar's language is empty");
    work.limits.joins = true;
    work.limits.effort = MOST_EFFORT;
    while (work.fits && !network->is_deterministic && work.limits.depth <= DEEPEST) {
        TRY(attempt(job, &work, network));
        if (goal == FEWEST_STATES || (!work.has_learned && !work.was_stopped))
            break;
        work.limits.depth += 1 + work.limits.depth / 4;
    }
    return EDUCE_OK;
}
