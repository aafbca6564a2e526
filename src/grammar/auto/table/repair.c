/* The invalid word is first reduced along its derivation, until every choice that differs from the
 * examples is needed to make it invalid. One of those choices is then forbidden: a gap, a letter of
 * a token, or the cell whose loss costs the least evidence. */
#include "grammar/auto/table/repair.h"

#include "grammar/auto/table/derivation.h"
#include "grammar/auto/table/gaps.h"
#include "grammar/auto/table/generate.h"
#include "grammar/auto/table/layout.h"
#include "grammar/auto/table/prior.h"
#include "grammar/auto/table/table.h"
#include "grammar/auto/table/tokens.h"

enum {
    MAX_REDUCTIONS = 60,
    MAX_DERIVATIONS = 12,
    MAX_HOISTED_DEPTH = 2,
    MAX_SUSPECTS = 12,
    MOST_LOSSES_COUNTED = 40,
    KIN_ACCEPTED = 2 /* so many valid words end the search for faults like one just found */
};

typedef struct {
    word text;
    size_t distance; /* from the size that tells most */
} reduction;

typedef struct {
    learner *learner;
    word current;
    derivation tree;
    VEC(reduction) reductions;
    arena pool;
} reducer;

static void reducer_release(reducer *state) {
    free(state->reductions.items);
    arena_release(&state->pool);
}

/* The place of a part in the word, with the needs of its slot. */
static site site_of(const learner *l, word w, derived part) {
    site where = l->model->slots[part.slot].site;
    return (site){w, part.from, part.to,
                  where.apart_before || (l->model->layout.common && !where.from),
                  where.apart_after || (l->model->layout.common && where.to == where.example.size)};
}

static word text_of(word w, derived part) {
    return word_part(w, part.from, part.to);
}

static void add_reduction(reducer *state, word w) {
    learner *l = state->learner;
    size_t half = state->current.size / 2;
    uint8_t *copy;
    if (w.size < state->current.size && w.size && auto_recall(l, w) != VERDICT_ACCEPTED &&
        auto_check(l, arena_copy(l->job, &state->pool, &copy, w.at, w.size))) {
        size_t distance =
            auto_recall(l, w) ? 0 : 1 + (w.size > half ? w.size - half : half - w.size);
        auto_check(l, VEC_PUSH(l->job, state->reductions, (reduction){{copy, w.size}, distance}));
    }
}

static void add_reductions_of(reducer *state, size_t index) {
    const model *grammar = state->learner->model;
    derived part = state->tree.parts[index];
    word w = state->current, text = text_of(w, part);
    word_room room;
    if (part.gap_from < part.from)
        add_reduction(state,
                      auto_plug(grammar, &room, (site){w, part.gap_from, part.from, true, true},
                                word_of("")));
    if (part.slot == NO_SLOT)
        return;
    site here = site_of(state->learner, w, part);
    const rule *filler = &grammar->rules[part.filler];
    add_reduction(state, auto_plug(grammar, &room, grammar->slots[part.slot].site, text));
    add_reduction(state, auto_plug(grammar, &room, filler->site, text));
    add_reduction(state,
                  auto_plug(grammar, &room, here, site_text(grammar->slots[part.slot].site)));
    add_reduction(state, auto_plug(grammar, &room, here, site_text(filler->site)));
    for (size_t size = text.size / 2; filler->is_token && size > 0; size /= 2)
        for (size_t from = part.from; from + size <= part.to; from += size)
            add_reduction(state, room_splice(&room, w, from, from + size, word_of("")));
    for (size_t i = index + 1; i < part.end; i++) {
        derived inner = state->tree.parts[i];
        if (inner.slot != NO_SLOT && inner.depth <= part.depth + MAX_HOISTED_DEPTH)
            add_reduction(state, auto_plug(grammar, &room, here, text_of(w, inner)));
    }
}

static int compare_reductions(const void *a, const void *b) {
    const reduction *first = a, *second = b;
    return first->distance != second->distance ? COMPARE(first->distance, second->distance)
                                               : auto_compare_words(&first->text, &second->text);
}

static bool is_wrongly_parsed(learner *l, word w) {
    return w.size <= SHORT_WORD && auto_recall(l, w) != VERDICT_ACCEPTED && auto_parses(l, w) &&
           !auto_ask(l, w) && !auto_stopped(l);
}

static bool shorten(reducer *state) {
    state->reductions.count = 0;
    for (size_t i = 0; i < state->tree.count; i++)
        add_reductions_of(state, i);
    VEC_SORT(state->reductions, compare_reductions);
    for (size_t i = 0; i < state->reductions.count; i++)
        if (is_wrongly_parsed(state->learner, state->reductions.items[i].text)) {
            state->current = auto_keep(state->learner, state->reductions.items[i].text);
            return true;
        }
    return false;
}

static bool is_usual(const learner *l, word w, derived part) {
    return part.slot == NO_SLOT ||
           word_equal(text_of(w, part), site_text(l->model->slots[part.slot].site));
}

/* Gives an innocent part the text of its slot's example, or else of its rule's. */
static bool normalise(reducer *state) {
    learner *l = state->learner;
    for (size_t i = state->tree.count; i-- > 1;) {
        derived part = state->tree.parts[i];
        if (is_usual(l, state->current, part))
            continue;
        word texts[] = {site_text(l->model->slots[part.slot].site),
                        site_text(l->model->rules[part.filler].site)};
        for (size_t t = 0; t < COUNT_OF(texts); t++) {
            word_room room;
            word w = auto_plug(l->model, &room, site_of(l, state->current, part), texts[t]);
            if (!word_equal(w, state->current) && is_wrongly_parsed(l, w)) {
                state->current = auto_keep(l, w);
                return true;
            }
        }
    }
    return false;
}

static word reduce(learner *l, word w) {
    AUTO(reducer_release) reducer state = {.learner = l, .current = auto_keep(l, w)};
    size_t steps = 0;
    while (steps++ < MAX_REDUCTIONS && auto_derive(l, state.current, &state.tree) &&
           shorten(&state))
        continue;
    for (steps = state.tree.count;
         steps > 0 && auto_derive(l, state.current, &state.tree) && normalise(&state);)
        steps--;
    return state.current;
}

static bool keep_if_lossless(learner *l, size_t rule_number) {
    bool lossless = auto_count_losses(l, rule_number, false, 0) == 0;
    if (!lossless)
        auto_restore(l, COPY_EDIT);
    return lossless;
}

/* Whether the gap before the part is not empty in its rule's example. */
static bool has_spacer(const learner *l, derived part) {
    const rule *owner = &l->model->rules[part.owner];
    return owner->items[part.index - 1].to < owner->items[part.index].from;
}

static bool require_gap(learner *l, derived part) {
    if (!has_spacer(l, part))
        return false;
    auto_begin_edit(l);
    auto_gap_before(l->model, part)->required = true;
    return keep_if_lossless(l, part.owner);
}

static bool keep_apart(learner *l, derived part, uint8_t left, uint8_t right) {
    byteset wordy = byteset_where(is_wordy);
    for (int whole = is_wordy(left) && is_wordy(right); whole >= 0; whole--) {
        auto_begin_edit(l);
        auto_gap_before(l->model, part)->apart = true;
        auto_add_fusion(&l->model->layout, whole ? wordy : byteset_family(left),
                        whole ? wordy : byteset_family(right));
        if (keep_if_lossless(l, NO_RULE))
            return true;
    }
    return false;
}

/* Mends a word that blanks in its gaps would make valid. */
static bool repair_touching(learner *l, word w, const derivation *tree) {
    uint8_t common = l->model->layout.common;
    byteset touching = {0};
    derived parts[BYTESET_SIZE];
    word_room room;
    for (size_t i = 1; i < tree->count; i++) {
        derived part = tree->parts[i];
        if (part.index && (auto_gap_before(l->model, part)->allowed & GAP_SPACE) &&
            !is_blank(w.at[part.gap_from])) {
            byteset_add(&touching, part.gap_from);
            parts[part.gap_from] = part;
        }
    }
    if (byteset_is_empty(touching) || !auto_ask(l, auto_with_spaces(&room, w, touching)))
        return false;
    BYTESET_EACH (at, &touching) {
        if (auto_ask(l, auto_with_spaces(&room, w, byteset_minus(touching, byteset_of(at))))) {
            byteset_remove(&touching, at);
            continue;
        }
        bool is_common = (auto_gap_before(l->model, parts[at])->allowed & common) == common;
        if (require_gap(l, parts[at]) ||
            (is_common && keep_apart(l, parts[at], w.at[at - 1], w.at[at])))
            return true;
    }
    return false;
}

/* Mends a word that would be valid with a plainer gap. */
static bool repair_gap_letters(learner *l, word w, const derivation *tree) {
    for (size_t i = 1; i < tree->count; i++) {
        derived part = tree->parts[i];
        gap *kind = auto_gap_before(l->model, part);
        if (part.gap_from == part.from)
            continue;
        uint8_t bit = is_blank(w.at[part.gap_from]) ? gap_bit(w.at[part.gap_from]) : GAP_COMMENT;
        word_room room;
        word plain = auto_plug(l->model, &room, (site){w, part.gap_from, part.from, true, true},
                               word_of(kind->required ? " " : ""));
        if (word_equal(plain, w) || !auto_parses(l, plain) || !auto_ask(l, plain))
            continue;
        auto_begin_edit(l);
        kind->allowed &= ~bit;
        if (!(kind->allowed & GAP_BLANKS))
            *kind = (gap){0};
        kind->apart &= (kind->allowed & GAP_SPACE) != 0;
        if (keep_if_lossless(l, part.owner))
            return true;
    }
    return false;
}

static bool repair_token(learner *l, word w, const derivation *tree) {
    for (size_t i = 0; i < tree->count; i++) {
        derived part = tree->parts[i];
        if (part.slot == NO_SLOT || !l->model->rules[part.filler].is_token)
            continue;
        rule *filler = &l->model->rules[part.filler];
        word text = text_of(w, part);
        if (word_equal(text, site_text(filler->site)))
            continue;
        if (!auto_ask_at(l, filler->site, text))
            return auto_narrow_token(l, part.filler, text);
        size_t number = auto_find_keyword(l, text);
        if (number != MAX_KEYWORDS && text.size > 1) {
            auto_begin_edit(l);
            byteset_add(&filler->token.excluded, number);
            if (keep_if_lossless(l, part.filler) || l->keywords.entries[number].reserved) {
                byteset_add(&filler->token.excluded, number);
                return true;
            }
        }
    }
    return false;
}

/* A part that is invalid even at the site of its rule has the fault within it. */
static bool is_sound_in_itself(learner *l, word w, derived part) {
    return auto_ask_at(l, l->model->rules[part.filler].site, text_of(w, part));
}

/* The cells of the derivation, the deepest first. Those that the examples use, or that have the
 * fault within them, come in only if there are no others. */
static size_t find_suspects(learner *l, word w, const derivation *tree,
                            derived suspects[MAX_SUSPECTS]) {
    size_t count = 0;
    for (int leniency = 0; leniency < 3 && !count; leniency++)
        for (size_t depth = tree->count; depth-- > 0;)
            for (size_t i = 0; i < tree->count && count < MAX_SUSPECTS; i++) {
                derived part = tree->parts[i];
                if (part.depth == depth && part.slot != NO_SLOT &&
                    (leniency > 0 || !is_usual(l, w, part)) &&
                    (leniency > 1 || is_sound_in_itself(l, w, part)))
                    suspects[count++] = part;
            }
    return count;
}

/* A fault is seldom alone: other rules fail in the same place, and the same text in other slots. */
static void look_for_kin(learner *l, word w, derived banned) {
    const model *grammar = l->model;
    word_room room;
    size_t accepted = 0;
    RULES_EACH (r, &grammar->slots[banned.slot].allowed) {
        word kin =
            auto_plug(grammar, &room, site_of(l, w, banned), site_text(grammar->rules[r].site));
        if (accepted < KIN_ACCEPTED && !auto_recall(l, kin) && auto_parses(l, kin))
            accepted += auto_ask(l, kin);
    }
    accepted = 0;
    for (size_t s = 0; s < grammar->slot_count && accepted < KIN_ACCEPTED; s++) {
        if (!grammar->slots[s].alive || auto_cell(grammar, s, banned.filler) != CELL_ALLOWED)
            continue;
        word kin = auto_plug(grammar, &room, grammar->slots[s].site, text_of(w, banned));
        if (!auto_recall(l, kin) && auto_parses(l, kin))
            accepted += auto_ask(l, kin);
    }
}

static bool uses_trial_rule(const learner *l, const derivation *tree) {
    for (size_t i = 0; i < tree->count; i++)
        if (tree->parts[i].slot != NO_SLOT && l->model->rules[tree->parts[i].filler].serial >=
                                                  l->copies[COPY_BEFORE_TRIALS]->next_serial)
            return true;
    return false;
}

static void ban_cell(learner *l, word w, const derivation *tree) {
    derived suspects[MAX_SUSPECTS];
    size_t count = find_suspects(l, w, tree, suspects), best = 0, least = SIZE_MAX;
    auto_begin_edit(l);
    for (size_t i = 0; i < count && least > 0 && count > 1; i++) {
        auto_set_cell(l->model, suspects[i].slot, suspects[i].filler, CELL_REFUSED);
        size_t losses = auto_count_losses(l, suspects[i].filler, true,
                                          MIN(least - 1, (size_t)MOST_LOSSES_COUNTED));
        auto_set_cell(l->model, suspects[i].slot, suspects[i].filler, CELL_ALLOWED);
        if (losses < least) {
            best = i;
            least = losses;
        }
    }
    derived banned = suspects[best];
    l->own_repairs +=
        least > 0 && uses_trial_rule(l, tree); /* one that loses evidence counts double */
    auto_set_cell(l->model, banned.slot, banned.filler, CELL_REFUSED);
    auto_changed(l);
    if (!l->in_trial)
        look_for_kin(l, w, banned);
    auto_wake(l, banned.filler);
}

static void note_fault(learner *l, word w) {
    for (size_t i = 0; i < l->faults.count; i++)
        if (word_equal(l->faults.items[i], w))
            return;
    auto_check(l, VEC_PUSH(l->job, l->faults, w));
}

bool auto_repair(learner *l, word w) {
    derivation tree;
    if (!auto_derive(l, w, &tree))
        return false;
    w = reduce(l, w);
    note_fault(l, w);
    for (size_t i = 0; i < MAX_DERIVATIONS && auto_derive(l, w, &tree) && !auto_stopped(l); i++) {
        l->repairs++;
        l->own_repairs += uses_trial_rule(l, &tree);
        if (!repair_token(l, w, &tree) && !repair_touching(l, w, &tree) &&
            !repair_gap_letters(l, w, &tree))
            ban_cell(l, w, &tree);
    }
    return true;
}

/* Replaces the first phrase of about this size in [from, to) by the simplest of its kind. */
static word without_phrase(learner *l, word w, size_t size, size_t from, size_t to,
                           text_buffer *text) {
    auto_parses(l, w);
    text->size = 0;
    text_add(text, w.at, from);
    while (from < to && !auto_stopped(l)) {
        size_t end = auto_chart_longest(l->chart, from, MIN(to, from + size));
        rule_set substitutes = auto_chart_substitutes(l->chart, from, end);
        size_t simplest = auto_shortest_rule(l->model, &substitutes);
        bool is_whole = !layout_fuses_at(&l->model->layout, w, from) &&
                        !layout_fuses_at(&l->model->layout, w, end);
        if (simplest != NO_RULE && is_whole && end > from + size / 4) {
            word plain = site_text(l->model->rules[simplest].site);
            text_add(text, plain.at, plain.size);
            from = end;
            break;
        }
        text_add_char(text, (char)w.at[from++]);
    }
    text_add(text, w.at + from, w.size - from);
    return auto_buffer_word(l, text);
}

word auto_shorten_invalid(learner *l, word w) {
    AUTO_FREE text_buffer text = {0};
    if (!auto_parses(l, w))
        return w;
    for (size_t size = w.size / 2; size >= 8; size /= 2)
        for (size_t from = 0; from < w.size && w.size > SHORT_WORD && auto_may_test(l);
             from += size / 2) {
            word shorter = without_phrase(l, w, size, from, MIN(w.size, from + 2 * size), &text);
            if (shorter.size < w.size && auto_parses(l, shorter) && !auto_ask(l, shorter))
                w = auto_keep(l, shorter);
        }
    return w;
}

void auto_repair_all(learner *l, const word_list *invalid) {
    for (size_t i = 0; i < invalid->count && !auto_stopped(l); i++)
        for (size_t round = 0; round < MAX_DERIVATIONS && auto_repair(l, invalid->items[i]);)
            round++;
    auto_clean(l);
}

bool auto_self_test(learner *l, size_t streak, size_t size) {
    for (size_t passed = 0, tries = 0; passed < streak && tries < 8 * streak && auto_may_test(l);
         tries++) {
        word_request request = {.height = rng_below(&l->random, 5),
                                .size = size / 3 + rng_below(&l->random, size),
                                .wild = tries % 4 != 0};
        word_room room;
        if (!auto_choose_cell(l, &request))
            break;
        word w = auto_generate(l, request, &room);
        if (w.size > SHORT_WORD || auto_recall(l, w) == VERDICT_ACCEPTED)
            continue;
        if (auto_ask(l, w))
            passed++;
        else if (auto_repair(l, w))
            return false;
    }
    return true;
}
