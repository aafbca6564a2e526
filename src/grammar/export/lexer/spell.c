/* Spells a token form's layout out. Each terminal t becomes a phrase `t' gap`, where t' is a choice
 * of new terminals, and the start gets a gap before it. So every gap has one place. */
#include "base/map.h"
#include "grammar/export/lexer/terminals.h"
#include "grammar/tidy/tidy.h"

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
                             old.is_skip || old.is_last ? 1 : 2));
    if (cuts && old.is_cut)
        return add_cut(work, items[0].value, &old);
    /* A blank that is also a phrase's terminal must stay another one. */
    old.is_skip = old.is_blank;
    return add_parts(work, items[0].value, old);
}

educe_status phrases_call_terminals(educe_job *job, educe_grammar *phrases, uint32_t first) {
    for (size_t i = 0; i < phrases->rules.count; i++) {
        grammar_item *items = NULL;
        TRY(grammar_edit_items(job, phrases, &phrases->rules.items[i], &items));
        for (size_t k = 0; k < phrases->rules.items[i].item_count; k++)
            if (items[k].kind == ITEM_TOKEN)
                items[k] = item_call(first + items[k].value, items[k].repeat);
    }
    return EDUCE_OK;
}

/* Takes the terminals away, and leaves a phrase without rules in the place of each. */
static educe_status take_terminals(speller *work, uint32_t *first) {
    token_form *form = work->form;
    work->old = form->terminals;
    form->terminals = (terminal_list){0};
    interner_release(&form->numbers);
    form->numbers = (interner){0};
    *first = form->phrases->nonterminals.count;
    for (size_t i = 0; i < work->old.count; i++)
        TRY(grammar_add_group(work->job, form->phrases, true, &(uint32_t){0}));
    return phrases_call_terminals(work->job, form->phrases, *first);
}

educe_status token_form_spell(educe_job *job, token_form *form, bool cuts) {
    AUTO(speller_release) speller work = {job, .form = form};
    educe_grammar *phrases = form->phrases;
    uint32_t first = 0, skip = 0;
    TRY(take_terminals(&work, &first));
    TRY(grammar_add_group(job, phrases, true, &skip));
    for (size_t i = 0; i < work.old.count; i++)
        TRY(spell_terminal(&work, work.old.items[i], cuts, skip, first + i));
    grammar_item whole[] = {item_call(skip, REPEAT_STAR), item_call(phrases->start, REPEAT_ONCE)};
    TRY(grammar_add_group(job, phrases, false, &phrases->start));
    return grammar_add_sequence(job, phrases, phrases->start, whole, COUNT_OF(whole));
}

/* Whether the two letters from this edge on could be the first two of a skip. */
static bool may_be_skip(const fsm *skip, const fsm *words, const fsm_edge *edge) {
    uint32_t state = fsm_step(skip, 0, edge->symbol);
    if (state == FSM_NONE)
        return false;
    bool may_be = fsm_label(skip, state) || fsm_label(words, edge->target);
    FSM_EACH (words, edge->target, next)
        may_be |= fsm_step(skip, state, next->symbol) != FSM_NONE;
    return may_be;
}

static bool may_go_on_as_skip(const token_form *form, const fsm *words) {
    for (const terminal *skip = form->terminals.items;
         skip < form->terminals.items + form->terminals.count; skip++)
        for (size_t state = 0; state < words->states.count && skip->is_skip; state++)
            FSM_EACH (words, state, edge)
                if (fsm_label(words, state) && may_be_skip(&skip->words, words, edge))
                    return true;
    return false;
}

/* The ways from a state to the next accepting ones, each labelled with its own number plus one. */
static educe_status find_segments(educe_job *job, const fsm *words, uint32_t start, fsm *out) {
    AUTO(interner_release) interner states = {0};
    TRY(intern(job, &states, &(uint32_t){FSM_NONE}, sizeof start, &(uint32_t){0}));
    for (size_t i = 0; i < states.keys.count; i++) {
        uint32_t state = i ? *(const uint32_t *)states.keys.items[i].bytes : start, target = 0;
        bool ends = i && fsm_label(words, state);
        TRY(fsm_add_state(job, out, ends ? state + 1 : 0));
        if (ends)
            continue;
        FSM_EACH (words, state, edge) {
            TRY(intern(job, &states, &edge->target, sizeof target, &target));
            TRY(fsm_add_edge(job, out, edge->symbol, target));
        }
    }
    return EDUCE_OK;
}

/* The rules of one state, whose targets are the phrases from `first_state` on. */
static educe_status add_segments(speller *work, uint32_t head, const terminal *whole,
                                 uint32_t start, uint32_t first_state) {
    AUTO(fsm_release) fsm segments = {0};
    AUTO_FREE vec_u64 ends = {0};
    TRY(find_segments(work->job, &whole->words, start, &segments));
    for (size_t i = 0; i < segments.states.count; i++) {
        if (fsm_label(&segments, i))
            TRY(VEC_PUSH(work->job, ends, map_pair(i, fsm_label(&segments, i) - 1)));
        segments.states.items[i].label = 0;
    }
    for (size_t i = 0; i < ends.count; i++) {
        uint32_t end = (uint32_t)ends.items[i];
        segments.states.items[ends.items[i] >> 32].label = 1;
        TRY(add_choice(work, head, (terminal){.name = whole->name}, &segments, GRAMMAR_NONE));
        if (whole->words.states.items[end].count)
            TRY(add_choice(work, head, (terminal){.name = whole->name, .is_inner = true}, &segments,
                           first_state + end));
        segments.states.items[ends.items[i] >> 32].label = 0;
    }
    return EDUCE_OK;
}

static educe_status add_segmented(speller *work, uint32_t head, const terminal *whole) {
    educe_grammar *phrases = work->form->phrases;
    uint32_t first_state = phrases->nonterminals.count;
    phrases->nonterminals.items[head].name = whole->name;
    for (size_t state = 0; state < whole->words.states.count; state++)
        TRY(grammar_add_group(work->job, phrases, false, &(uint32_t){0}));
    TRY(add_segments(work, head, whole, 0, first_state));
    for (size_t state = 0; state < whole->words.states.count; state++)
        if (fsm_label(&whole->words, state))
            TRY(add_segments(work, first_state + state, whole, state, first_state));
    return EDUCE_OK;
}

static educe_status finish_in_place(speller *work, uint32_t first) {
    for (size_t i = 0; i < work->old.count; i++)
        work->form->phrases->nonterminals.items[first + i].lexical = false;
    AUTO(grammar_release) educe_grammar *untidy = TAKE(work->form->phrases);
    return grammar_splice_groups(work->job, untidy, &work->form->phrases);
}

educe_status token_form_cut_in_place(educe_job *job, token_form *form, bool *fits) {
    *fits = true;
    for (const terminal *own = form->terminals.items;
         own < form->terminals.items + form->terminals.count; own++)
        *fits &=
            !own->is_cut || !(own->is_skip || own->is_last || may_go_on_as_skip(form, &own->words));
    if (!*fits)
        return EDUCE_OK;
    AUTO(speller_release) speller work = {job, .form = form};
    uint32_t first = 0;
    TRY(take_terminals(&work, &first));
    for (size_t i = 0; i < work.old.count; i++) {
        const terminal *own = &work.old.items[i];
        TRY(own->is_cut ? add_segmented(&work, first + i, own)
                        : add_choice(&work, first + i, *own, &own->words, GRAMMAR_NONE));
    }
    return finish_in_place(&work, first);
}

educe_status token_form_part_skips(educe_job *job, token_form *form) {
    AUTO(speller_release) speller work = {job, .form = form};
    uint32_t first = 0;
    TRY(take_terminals(&work, &first));
    for (size_t i = 0; i < work.old.count; i++) {
        const terminal *own = &work.old.items[i];
        bool is_parted = own->is_skip && !own->is_blank;
        for (uint32_t kind = 0; is_parted && kind < form->kinds.examples.count; kind++) {
            AUTO(fsm_release) fsm part = {0};
            for (size_t state = 0; state < 2 * own->words.states.count; state++) {
                TRY(fsm_add_state(job, &part, state % 2 && fsm_label(&own->words, state / 2)));
                FSM_EACH (&own->words, state / 2, edge)
                    TRY(fsm_add_edge(job, &part, edge->symbol,
                                     2 * edge->target + (edge->symbol == kind)));
            }
            TRY(add_choice(&work, first + i, *own, &part, GRAMMAR_NONE));
        }
        if (!is_parted)
            TRY(add_choice(&work, first + i, *own, &own->words, GRAMMAR_NONE));
    }
    return finish_in_place(&work, first);
}
