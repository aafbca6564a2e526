/* Delta debugging, guided by the model and the prior. An edit deletes a span, replaces it by a
 * simple phrase, keeps only a part of it, or moves it into the site of a slot. The edits that
 * remove most go first. Spans are made of lines, then of atoms, and at last of letters. */
#include "grammar/auto/table/shrink.h"

#include "grammar/auto/table/place.h"
#include "grammar/auto/table/shrinker.h"

enum {
    MAX_FILLERS = 6,
    MAX_HOMES = 4,
    FEW_UNITS = 14,  /* up to here every edit is tried */
    MANY_UNITS = 48, /* from here on, spans begin at only about this many units */
    MAX_WRAPPER_SIZE = 7,
    LARGE_WORD = 10, /* in atoms */
    MANY_KEYWORDS = 12,
    MIN_LINES = 4,
    TRIES_PER_SCALE = 6,
    MAX_FOCUSED_SIZE = 100,
    PLACEMENTS_ASKED = 3,
    MAX_STEPS = 400
};

/* The price of a placement that leaves no room for a second new thing. */
#define PLAIN_PRICE 3.0

typedef enum {
    UNIT_LINE,
    UNIT_ATOM,
    UNIT_LETTER
} unit_kind;

/* A place between units, with sums over everything before it. */
typedef struct {
    size_t at, weight;
    uint64_t residue;
    size_t indent; /* of the line that begins here */
} cut;

typedef struct {
    word before, middle, after;
    uint32_t weight, order;
    uint32_t from, to;
} edit;

/* A text that may replace a span, or the site of a slot into which a span may move. */
typedef struct {
    site where;
    size_t weight; /* of the text, or of the rest of the site */
    uint64_t residue;
} stock;

typedef struct {
    unit_kind unit;
    unsigned patience;
    VEC(cut) cuts;
    VEC(edit) edits;
    stock fillers[MAX_FILLERS], homes[MAX_HOMES];
    size_t filler_count, home_count;
} edit_plan;

static void plan_release(edit_plan *plan) {
    free(plan->cuts.items);
    free(plan->edits.items);
}

static void shrinker_release(shrinker *state) {
    free(state->atoms.items);
    free(state->candidate.bytes);
}

size_t auto_word_weight(const learner *l, word w) {
    size_t weight = 0;
    for (size_t i = 0; i < w.size; i++)
        weight += is_alnum(w.at[i]) ? 4 : gap_bit(w.at[i]) & l->model->layout.common ? 1 : 5;
    return weight;
}

void auto_shrinker_add(shrinker *state, word added, bool apart) {
    const layout *spacing = &state->learner->model->layout;
    text_buffer *text = &state->candidate;
    if (apart && text->size && added.size &&
        layout_fuses(spacing, text->bytes[text->size - 1], added.at[0]))
        text_add_char(text, (char)gap_letter(spacing->common));
    text_add(text, added.at, added.size);
}

static bool is_all_blank(learner *l, word w) {
    size_t at = 0;
    while (at < w.size && (gap_bit(w.at[at]) & l->model->layout.common))
        at++;
    return at == w.size;
}

bool auto_shrinker_try(shrinker *state, unsigned patience) {
    learner *l = state->learner;
    word w = auto_buffer_word(l, &state->candidate);
    if (is_all_blank(l, w) || auto_word_weight(l, w) >= auto_word_weight(l, state->current) ||
        auto_count(&l->attempts, word_hash(w)) >= MAX_ATTEMPTS || !auto_is_missed(l, w, patience))
        return false;
    state->current = auto_keep(l, w);
    state->steps++;
    auto_check(l, VEC_PUSH(l->job, *state->trail, state->current));
    return true;
}

uint64_t auto_edit_signature(word w, size_t from, size_t to, word inserted) {
    word surroundings = word_part(w, from - MIN(from, 2), MIN(w.size, to + 2));
    return word_hash(surroundings) ^ hash_u64(word_hash(inserted) + MIN(from, 2));
}

static size_t indent_at(word w, size_t at) {
    size_t end = at;
    while (end < w.size && (w.at[end] == ' ' || w.at[end] == '\t'))
        end++;
    return end - at;
}

static bool is_cut(const shrinker *state, unit_kind unit, atom part, size_t at) {
    if (unit == UNIT_LINE)
        return at == part.to && (at == state->current.size || state->current.at[at - 1] == '\n');
    return at == part.to || (unit == UNIT_LETTER && part.kind != ATOM_KEYWORD);
}

static void find_cuts(shrinker *state, edit_plan *plan) {
    learner *l = state->learner;
    cut next = {.indent = indent_at(state->current, 0)};
    auto_check(l, VEC_PUSH(l->job, plan->cuts, next));
    for (size_t a = 0; a < state->atoms.count; a++) {
        atom part = state->atoms.items[a];
        next.residue = (next.residue + auto_atom_residue(l, part)) % RESIDUE_MODULUS;
        while (next.at < part.to) {
            next.weight += auto_word_weight(l, (word){state->current.at + next.at++, 1});
            if (!is_cut(state, plan->unit, part, next.at))
                continue;
            next.indent = plan->unit == UNIT_LINE ? indent_at(state->current, next.at) : 0;
            auto_check(l, VEC_PUSH(l->job, plan->cuts, next));
        }
    }
}

/* Keeps the lightest of the stock, without repeats. */
static void add_stock(stock *list, size_t *count, size_t limit, stock added, bool by_text) {
    size_t heaviest = 0;
    for (size_t i = 0; i < *count; i++) {
        if (by_text && word_equal(site_text(list[i].where), site_text(added.where)))
            return;
        heaviest = list[i].weight >= list[heaviest].weight ? i : heaviest;
    }
    if (*count < limit)
        list[(*count)++] = added;
    else if (added.weight < list[heaviest].weight)
        list[heaviest] = added;
}

static void add_filler(learner *l, edit_plan *plan, word text) {
    stock filler = {
        {text, 0, text.size, false, false}, auto_word_weight(l, text), auto_residue(l, text)};
    add_stock(plan->fillers, &plan->filler_count, MAX_FILLERS, filler, true);
}

static void take_stock(shrinker *state, edit_plan *plan) {
    learner *l = state->learner;
    const model *grammar = l->model;
    add_filler(l, plan, word_of(""));
    if (plan->unit == UNIT_LETTER) {
        add_filler(l, plan, word_of("a"));
        return;
    }
    for (size_t s = 0; s < grammar->slot_count; s++) {
        if (!auto_is_first_of_its_row(grammar, s))
            continue;
        rule_set rules = grammar->slots[s].allowed;
        for (size_t i = 0, r; i < 2 && (r = auto_shortest_rule(grammar, &rules)) != NO_RULE; i++) {
            add_filler(l, plan, site_text(grammar->rules[r].site));
            bits_clear(rules.bits, r);
        }
        site where = grammar->slots[s].site;
        word text = site_text(where);
        stock home = {where, auto_word_weight(l, where.example) - auto_word_weight(l, text),
                      auto_residue(l, text)};
        add_stock(plan->homes, &plan->home_count, MAX_HOMES, home, false);
    }
    for (size_t a = 0; a < state->atoms.count && plan->filler_count < 4; a++)
        if (state->atoms.items[a].kind == ATOM_NAME) {
            add_filler(l, plan, (word){state->current.at + state->atoms.items[a].from, 1});
            break;
        }
}

static uint64_t residue_between(cut from, cut to) {
    return (to.residue + RESIDUE_MODULUS - from.residue) % RESIDUE_MODULUS;
}

static void add_edit(shrinker *state, edit_plan *plan, edit added) {
    added.order = plan->edits.count;
    if (added.weight < plan->cuts.items[plan->cuts.count - 1].weight)
        auto_check(state->learner, VEC_PUSH(state->learner->job, plan->edits, added));
}

static void add_replacement(shrinker *state, edit_plan *plan, cut from, cut to, word middle,
                            size_t weight) {
    weight += plan->cuts.items[plan->cuts.count - 1].weight - (to.weight - from.weight);
    add_edit(state, plan,
             (edit){word_part(state->current, 0, from.at), middle, word_from(state->current, to.at),
                    weight, .from = from.at, .to = to.at});
}

/* Whether the letter may stand for any other, as a mark between tokens does not. */
static bool may_be_text(shrinker *state, size_t at) {
    return !is_punctuation(state->current.at[at]) ||
           (state->current.size <= SHORT_WORD &&
            auto_is_within_quotes(state->learner, state->current, at));
}

static void add_span_edits(shrinker *state, edit_plan *plan, size_t first, size_t end) {
    cut from = plan->cuts.items[first], to = plan->cuts.items[end];
    uint64_t residue = residue_between(from, to);
    bool is_small = plan->cuts.count <= FEW_UNITS;
    for (size_t f = 0; f < plan->filler_count; f++) {
        stock filler = plan->fillers[f];
        bool is_lawful =
            filler.residue == residue || (plan->patience && (!filler.weight || is_small));
        if (filler.weight && (from.at < state->focus_from || to.at > state->focus_to))
            continue;
        if (plan->unit == UNIT_LETTER && filler.weight
                ? end == first + 1 && may_be_text(state, from.at)
                : is_lawful)
            add_replacement(state, plan, from, to, site_text(filler.where), filler.weight);
    }
    for (size_t h = 0; h < plan->home_count; h++) {
        stock home = plan->homes[h];
        if (home.residue == residue || (plan->patience && !home.weight))
            add_edit(state, plan,
                     (edit){word_part(home.where.example, 0, home.where.from),
                            word_part(state->current, from.at, to.at),
                            word_from(home.where.example, home.where.to),
                            home.weight + to.weight - from.weight, .from = 0, .to = 0});
    }
}

/* Deletes both ends of the span, where deleting either alone would break a law. */
static void add_unwrappings(shrinker *state, edit_plan *plan, size_t first, size_t end) {
    const cut *cuts = plan->cuts.items;
    for (size_t p = first + 1; p <= first + MAX_WRAPPER_SIZE && p + 1 < end; p++)
        for (size_t q = end - 1; q > p && q + MAX_WRAPPER_SIZE >= end; q--) {
            uint64_t left = residue_between(cuts[first], cuts[p]);
            bool is_pair =
                p == first + 1 && q + 1 == end && plan->patience && plan->cuts.count <= FEW_UNITS;
            if (is_pair || (left && left + residue_between(cuts[q], cuts[end]) == RESIDUE_MODULUS))
                add_replacement(state, plan, cuts[first], cuts[end],
                                word_part(state->current, cuts[p].at, cuts[q].at),
                                cuts[q].weight - cuts[p].weight);
        }
}

static void plan_edits(shrinker *state, edit_plan *plan) {
    const cut *cuts = plan->cuts.items;
    size_t count = plan->cuts.count, stride = count / MANY_UNITS + 1;
    for (size_t first = 0; first + 1 < count; first++) {
        if (first && hash_u64(first + count * state->steps + plan->patience) % stride)
            continue;
        for (size_t end = first + 1;
             end < count && cuts[end].indent >= cuts[first].indent * (end + 1 < count); end++) {
            bool is_sampled =
                end + 1 == count || end < first + MANY_UNITS || hash_u64(end + first) % stride == 0;
            if (!is_sampled || (cuts[end].indent > cuts[first].indent))
                continue;
            if (cuts[first + 1].at < state->focus_from || cuts[end - 1].at > state->focus_to)
                continue;
            add_span_edits(state, plan, first, end);
            if (count <= MANY_UNITS && plan->unit != UNIT_LINE)
                add_unwrappings(state, plan, first, end);
        }
    }
}

static int compare_edits(const void *a, const void *b) {
    const edit *first = a, *second = b;
    return first->weight != second->weight ? COMPARE(first->weight, second->weight)
                                           : COMPARE(first->order, second->order);
}

typedef enum {
    EDIT_SKIPPED,
    EDIT_FAILED,
    EDIT_MADE
} edit_outcome;

static edit_outcome try_edit(shrinker *state, const edit_plan *plan, edit tried) {
    learner *l = state->learner;
    uint64_t signature = auto_edit_signature(state->current, tried.from, tried.to, tried.middle);
    if (plan->cuts.count > FEW_UNITS && auto_count(&l->futile_edits, signature))
        return EDIT_SKIPPED;
    state->candidate.size = 0;
    auto_shrinker_add(state, tried.before, false);
    auto_shrinker_add(state, tried.middle, plan->unit != UNIT_LETTER);
    auto_shrinker_add(state, tried.after, plan->unit != UNIT_LETTER);
    uint64_t queries = l->inquiry->queries, effort = l->effort;
    if (auto_shrinker_try(state, plan->patience))
        return EDIT_MADE;
    if (l->inquiry->queries > queries)
        auto_count_up(l, &l->futile_edits, signature, 1);
    return l->inquiry->queries > queries ||
                   (l->effort > effort && state->candidate.size > SHORT_WORD)
               ? EDIT_FAILED
               : EDIT_SKIPPED;
}

/* In a long word, only a few edits are tried for each halving of what they remove. */
static bool try_edits(shrinker *state, unit_kind unit, unsigned patience) {
    AUTO(plan_release) edit_plan plan = {.unit = unit, .patience = patience};
    find_cuts(state, &plan);
    if (auto_stopped(state->learner) || (unit == UNIT_LINE && plan.cuts.count <= MIN_LINES))
        return false;
    take_stock(state, &plan);
    plan_edits(state, &plan);
    VEC_SORT(plan.edits, compare_edits);
    size_t whole = plan.cuts.items[plan.cuts.count - 1].weight, scale = whole, failures = 0;
    for (size_t i = 0; i < plan.edits.count && !auto_stopped(state->learner); i++) {
        size_t gain = whole - plan.edits.items[i].weight;
        if (gain <= scale / 2) {
            scale = gain;
            failures = 0;
        }
        size_t limit = TRIES_PER_SCALE * (1 + patience) * (gain <= 10 ? 4 : 1);
        if (plan.cuts.count > FEW_UNITS && failures >= limit)
            continue;
        edit_outcome outcome = try_edit(state, &plan, plan.edits.items[i]);
        if (outcome == EDIT_MADE)
            return true;
        failures += outcome == EDIT_FAILED;
    }
    return false;
}

/* Finds the cheapest span that a new rule could stand for, and moves it to that rule's site. */
static bool focus(shrinker *state) {
    learner *l = state->learner;
    AUTO_FREE placement_list placements = {0};
    if (state->current.size <= MAX_FOCUSED_SIZE)
        auto_find_placements(l, state->current, NULL, &placements);
    for (size_t i = 0, asked = 0; i < placements.count && asked < PLACEMENTS_ASKED; i++) {
        placement at = placements.items[i];
        word_room room;
        word moved = auto_plug(l->model, &room, auto_placement_site(l->model, at),
                               word_part(state->current, at.from, at.to));
        if (auto_recall(l, moved) != VERDICT_ACCEPTED && auto_doubt(l, moved) > PATIENCE_FAIR)
            continue;
        asked++;
        if (!auto_ask_and_note(l, moved))
            continue;
        state->candidate.size = 0;
        auto_shrinker_add(state, moved, false);
        if (auto_shrinker_try(state, PATIENCE_NONE))
            return true;
        state->is_plain = at.price <= PLAIN_PRICE && state->atoms.count <= LARGE_WORD;
        state->focus_from = at.from;
        state->focus_to = at.to;
        break;
    }
    return false;
}

static bool shrink_once(shrinker *state) {
    auto_atoms(state->learner, state->current, &state->atoms);
    state->focus_from = 0;
    state->focus_to = state->current.size;
    state->is_plain = false;
    if (auto_shrink_phrases(state) || try_edits(state, UNIT_LINE, PATIENCE_NONE) ||
        auto_shrink_gaps(state) || focus(state) || try_edits(state, UNIT_ATOM, PATIENCE_NONE) ||
        auto_shrink_names(state) || try_edits(state, UNIT_LETTER, PATIENCE_NONE))
        return true;
    /* In a large language, doubtful edits lead away to features that the samples do not have. */
    if (state->is_plain && state->learner->keywords.count >= MANY_KEYWORDS)
        return false;
    if (try_edits(state, UNIT_ATOM, PATIENCE_LOW) || try_edits(state, UNIT_LETTER, PATIENCE_FAIR) ||
        try_edits(state, UNIT_ATOM, PATIENCE_FAIR))
        return true;
    /* A word that stays large makes a bad rule, so the focus may have been wrong. */
    state->focus_from = 0;
    state->focus_to = state->current.size;
    return state->atoms.count > LARGE_WORD &&
           (try_edits(state, UNIT_ATOM, PATIENCE_NONE) ||
            try_edits(state, UNIT_ATOM,
                      state->atoms.count > FEW_UNITS ? PATIENCE_HIGH : PATIENCE_LOW));
}

void auto_shrink(learner *l, word w, word_list *trail) {
    AUTO(shrinker_release) shrinker state = {.learner = l, .trail = trail, .current = w};
    while (state.steps < MAX_STEPS && auto_may_grow(l) && shrink_once(&state))
        continue;
}
