/* Spells a token form's layout out. Each terminal t becomes a phrase `t' gap`, where t' is a choice
 * of new terminals, and the start gets a gap before it. So every gap has one place. */
#include "base/map.h"
#include "grammar/export/lexer/terminals.h"

typedef struct {
    educe_job *job;
    token_form *form;
    terminal_list old;
} speller;

static void speller_release(speller *work) {
    terminal_list_release(&work->old);
}

/* Adds the rule `head = words next`, unless there are no words. `next` may be GRAMMAR_NONE. */
static educe_status add_choice(speller *work, uint32_t head, terminal model, const fsm *words,
                               uint32_t next) {
    grammar_item items[] = {item_token(0), item_call(next, REPEAT_ONCE)};
    TRY(token_form_add(work->job, work->form, model, words, &items[0].value));
    if (items[0].value == GRAMMAR_NONE)
        return EDUCE_OK;
    return grammar_add_sequence(work->job, work->form->phrases, head, items,
                                next == GRAMMAR_NONE ? 1 : 2);
}

/* The words with the model's sides. State 2q + 1 is q, and 2q + 2 is q just after the last side. */
static educe_status add_part(speller *work, uint32_t head, terminal model) {
    const token_form *form = work->form;
    AUTO(fsm_release) fsm part = {0};
    for (size_t i = 0; i <= 2 * model.words.states.count; i++) {
        size_t state = i ? (i - 1) / 2 : 0;
        TRY(fsm_add_state(work->job, &part, i % 2 == 0 && fsm_label(&model.words, state)));
        FSM_EACH (&model.words, state, edge)
            if (i || form->right_sides[edge->symbol] == model.first_side)
                TRY(fsm_add_edge(work->job, &part, edge->symbol,
                                 2 * edge->target + 1 +
                                     (form->left_sides[edge->symbol] == model.last_side)));
    }
    return add_choice(work, head, model, &part, GRAMMAR_NONE);
}

static educe_status add_parts(speller *work, uint32_t head, terminal whole) {
    uint64_t firsts = 0, lasts = 0;
    for (size_t state = 0; state < whole.words.states.count; state++) {
        FSM_EACH (&whole.words, state, edge) {
            firsts |= (uint64_t)!state << work->form->right_sides[edge->symbol];
            lasts |= (uint64_t)fsm_label(&whole.words, edge->target)
                     << work->form->left_sides[edge->symbol];
        }
    }
    for (whole.first_side = 0; whole.first_side < MOST_SIDES; whole.first_side++)
        for (whole.last_side = 0; whole.last_side < MOST_SIDES; whole.last_side++)
            if (firsts >> whole.first_side & lasts >> whole.last_side & 1)
                TRY(add_part(work, head, whole));
    return EDUCE_OK;
}

/* The rules of one state, whose targets are the phrases from `first_state` on. Only the first and
 * the last letter of a terminal have a side. */
static educe_status add_letters(speller *work, uint32_t head, const fsm *words, uint32_t state,
                                uint32_t first_state) {
    const token_form *form = work->form;
    AUTO_FREE vec_u64 moves = {0}; /* the target plus one or 0, the two sides, and the kind */
    FSM_EACH (words, state, edge) {
        uint32_t sides = (head < first_state ? form->right_sides[edge->symbol] : 0) * MOST_SIDES;
        if (fsm_label(words, edge->target))
            TRY(VEC_PUSH(work->job, moves,
                         map_pair(sides + form->left_sides[edge->symbol], edge->symbol)));
        if (words->states.items[edge->target].count)
            TRY(VEC_PUSH(
                work->job, moves,
                map_pair((edge->target + 1) * MOST_SIDES * MOST_SIDES + sides, edge->symbol)));
    }
    VEC_SORT(moves, compare_u64);
    for (size_t i = 0; i < moves.count;) {
        AUTO(fsm_release) fsm letters = {0};
        uint32_t move = moves.items[i] >> 32, target = move / MOST_SIDES / MOST_SIDES;
        TRY(fsm_add_state(work->job, &letters, 0));
        for (; i < moves.count && moves.items[i] >> 32 == move; i++)
            TRY(fsm_add_edge(work->job, &letters, (uint32_t)moves.items[i], 1));
        TRY(fsm_add_state(work->job, &letters, 1));
        terminal model = {.first_side = move / MOST_SIDES % MOST_SIDES,
                          .last_side = move % MOST_SIDES};
        TRY(add_choice(work, head, model, &letters,
                       target ? first_state + target - 1 : GRAMMAR_NONE));
    }
    return EDUCE_OK;
}

static educe_status add_cut(speller *work, uint32_t head, const terminal *whole) {
    educe_grammar *phrases = work->form->phrases;
    uint32_t first_state = phrases->nonterminals.count;
    phrases->nonterminals.items[head].name = whole->name;
    for (size_t state = 0; state < whole->words.states.count; state++)
        TRY(grammar_add_group(work->job, phrases, true, &(uint32_t){0}));
    TRY(add_letters(work, head, &whole->words, 0, first_state));
    for (size_t state = 0; state < whole->words.states.count; state++)
        TRY(add_letters(work, first_state + state, &whole->words, state, first_state));
    return EDUCE_OK;
}

/* `spelled` is the phrase for the terminal and the gap after it. */
static educe_status spell_terminal(speller *work, terminal old, bool cuts, uint32_t skip,
                                   uint32_t spelled) {
    educe_grammar *phrases = work->form->phrases;
    grammar_item items[] = {item_call(0, REPEAT_ONCE), item_call(skip, REPEAT_STAR)};
    TRY(grammar_add_group(work->job, phrases, true, &items[0].value));
    TRY(grammar_add_sequence(work->job, phrases, old.is_skip ? skip : spelled, items,
                             old.is_skip ? 1 : 2));
    if (cuts && old.is_cut)
        return add_cut(work, items[0].value, &old);
    /* A blank that is also a phrase's terminal must stay another one. */
    old.is_skip = old.is_blank;
    return add_parts(work, items[0].value, old);
}

educe_status token_form_spell(educe_job *job, token_form *form, bool cuts) {
    AUTO(speller_release) speller work = {job, form, form->terminals};
    educe_grammar *phrases = form->phrases;
    form->terminals = (terminal_list){0};
    interner_release(&form->numbers);
    form->numbers = (interner){0};
    uint32_t first = phrases->nonterminals.count, skip = 0;
    for (size_t i = 0; i < phrases->rules.count; i++) {
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, phrases, &phrases->rules.items[i], &items));
        for (size_t k = 0; k < phrases->rules.items[i].item_count; k++)
            if (items[k].kind == ITEM_TOKEN)
                items[k] = item_call(first + items[k].value, items[k].repeat);
    }
    for (size_t i = 0; i <= work.old.count; i++)
        TRY(grammar_add_group(job, phrases, true, &skip));
    for (size_t i = 0; i < work.old.count; i++)
        TRY(spell_terminal(&work, work.old.items[i], cuts, skip, first + i));
    grammar_item whole[] = {item_call(skip, REPEAT_STAR), item_call(phrases->start, REPEAT_ONCE)};
    TRY(grammar_add_group(job, phrases, false, &phrases->start));
    return grammar_add_sequence(job, phrases, phrases->start, whole, COUNT_OF(whole));
}
