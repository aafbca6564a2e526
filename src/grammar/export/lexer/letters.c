/* Cutting terminals tells apart every letter that any of them mentions, and most of those
 * differences make none to a network. Its rules are several times shorter without them. */
#include "grammar/export/lexer/lexemes.h"

/* One letter, with which no longer word begins. */
static bool is_lone_letter(const lexed_grammar *words, uint32_t number) {
    const lexeme *own = &words->lexemes.items[number];
    for (size_t i = 0; i < words->endings.count; i++)
        if (words->endings.items[i].lexeme == number &&
            words->endings.items[i].not_before != REGEX_NONE)
            return false;
    return !own->may_run && regex_of(&words->patterns.pool, own->pattern)->type == REGEX_SET;
}

static educe_status absorb(educe_job *job, lexed_grammar *words, uint32_t kept, uint32_t gone) {
    lexeme *lexemes = words->lexemes.items, *own = &lexemes[kept];
    AUTO(fsm_release) fsm letters = {0};
    TRY(fsm_add_state(job, &letters, 0));
    for (size_t side = 0; side < 2; side++) {
        const regex *set = regex_of(&words->patterns.pool, lexemes[side ? gone : kept].pattern);
        for (size_t i = 0; i < set->count; i++)
            TRY(fsm_add_edge(job, &letters, set->parts[i], 1));
    }
    TRY(fsm_add_state(job, &letters, 1));
    TRY(pattern_make(&words->patterns, &letters, &own->pattern));
    for (size_t i = 0; i < words->endings.count; i++)
        if (words->endings.items[i].lexeme == kept)
            words->endings.items[i].words = own->pattern;
    lexemes[gone].is_absorbed = true;
    if (!own->literal.count)
        return EDUCE_OK;
    own->literal.count = 0;
    own->name = NULL;
    return lexed_name(job, words, own, &(fsm){0}, NULL);
}

educe_status lexed_join_letters(educe_job *job, lexed_grammar *words, fsm *network) {
    AUTO(digraph_release) digraph uses = {0}; /* from a lexeme to pairs of states */
    AUTO(interner_release) interner kinds = {0};
    AUTO_FREE vec_u32 first_of_kind = {0};
    for (uint32_t state = 0; state < network->states.count; state++) {
        FSM_EACH (network, state, edge) {
            if (edge_callee(edge) != FSM_NONE)
                continue;
            TRY(digraph_add(job, &uses, edge->symbol, state));
            TRY(digraph_add(job, &uses, edge->symbol, edge->target));
        }
    }
    TRY(digraph_finish(job, &uses, words->lexemes.count));
    for (uint32_t i = 0, kind; i < words->lexemes.count; i++) {
        size_t count = uses.first[i + 1] - uses.first[i];
        if (!count || !is_lone_letter(words, i))
            continue;
        TRY(intern(job, &kinds, uses.target + uses.first[i], count * sizeof i, &kind));
        TRY(kind < first_of_kind.count ? absorb(job, words, first_of_kind.items[kind], i)
                                       : VEC_PUSH(job, first_of_kind, i));
    }
    size_t kept = 0;
    for (fsm_state *state = network->states.items;
         state < network->states.items + network->states.count; state++) {
        size_t first = kept;
        for (size_t i = state->first; i < state->first + state->count; i++) {
            fsm_edge edge = network->edges.items[i];
            if (edge.symbol & FSM_CALL || !words->lexemes.items[edge.symbol].is_absorbed)
                network->edges.items[kept++] = edge;
        }
        *state = (fsm_state){state->label, first, kept - first};
    }
    network->edges.count = kept;
    return EDUCE_OK;
}
