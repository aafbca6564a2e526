/* A comment at the very end needs no line end, and learned grammars say so with an optional token.
 * The gap after that token could begin anywhere in it, so the two become one terminal. */
#include "base/map.h"
#include "grammar/export/lexer/terminals.h"
#include "grammar/form/analysis.h"

/* A place is a terminal and its state. The subset also has the side of the last letter. */
static educe_status add_gap_state(educe_job *job, const token_form *form, interner *subsets,
                                  fsm *out) {
    interned subset = subsets->keys.items[out->states.count];
    const uint64_t *places = subset.bytes;
    const terminal *terminals = form->terminals.items;
    size_t count = subset.size / sizeof *places - 1;
    AUTO_FREE vec_u64 next = {0};
    bool may_end = false;
    for (size_t i = 0; i < count; i++)
        may_end |= fsm_label(&terminals[places[i] >> 32].words, (uint32_t)places[i]);
    TRY(fsm_add_state(job, out, may_end));
    for (uint32_t kind = 0; kind < form->kinds.examples.count; kind++) {
        size_t begun =
            may_end && !kinds_touch(form, places[count], kind) ? form->terminals.count : 0;
        next.count = 0;
        for (size_t i = 0; i < count + begun; i++) {
            uint64_t place = i < count ? places[i] : map_pair(i - count, 0);
            uint32_t state = fsm_step(&terminals[place >> 32].words, (uint32_t)place, kind);
            if (state != FSM_NONE && (i < count || terminals[place >> 32].is_skip))
                TRY(VEC_PUSH(job, next, map_pair(place >> 32, state)));
        }
        if (!next.count)
            continue;
        uint32_t target = 0;
        vec_u64_sort_unique(&next);
        TRY(VEC_PUSH(job, next, (uint64_t)form->left_sides[kind]));
        TRY(intern(job, subsets, next.items, next.count * sizeof *next.items, &target));
        TRY(fsm_add_edge(job, out, kind, target));
    }
    return EDUCE_OK;
}

static educe_status join_with_gap(educe_job *job, token_form *form, uint32_t *number) {
    enum {
        MOST_STATES = 500 /* a comment and a gap have a few dozen */
    };
    AUTO(interner_release) interner subsets = {0};
    AUTO(fsm_release) fsm words = {0};
    uint64_t start[] = {map_pair(*number, 0), 0};
    TRY(intern(job, &subsets, start, sizeof start, &(uint32_t){0}));
    while (words.states.count < subsets.keys.count) {
        if (subsets.keys.count > MOST_STATES)
            return EDUCE_OK;
        TRY(add_gap_state(job, form, &subsets, &words));
    }
    terminal model = {.name = form->terminals.items[*number].name, .is_last = true};
    return token_form_add(job, form, model, &words, number);
}

educe_status token_form_close_end(educe_job *job, token_form *form) {
    educe_grammar *phrases = form->phrases;
    for (size_t i = 0; i < phrases->rules.count; i++) {
        const grammar_rule *rule = &phrases->rules.items[i];
        for (size_t k = 0; k < rule->item_count; k++)
            if (item_callee(rule, rule->items[k]) == phrases->start)
                return EDUCE_OK;
    }
    for (grammar_rule *rule = phrases->rules.items;
         rule < phrases->rules.items + phrases->rules.count; rule++) {
        grammar_item *items = NULL;
        if (rule->head != phrases->start || !rule->item_count)
            continue;
        TRY(grammar_edit_items(job, phrases, rule, &items));
        grammar_item *last = &items[rule->item_count - 1];
        if (last->kind == ITEM_TOKEN && last->repeat == REPEAT_OPTIONAL &&
            !form->terminals.items[last->value].is_last)
            TRY(join_with_gap(job, form, &last->value));
    }
    return EDUCE_OK;
}
