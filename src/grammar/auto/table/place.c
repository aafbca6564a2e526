/* An outside pass over the chart. It starts with the whole word in the root. Given a span that a
 * slot must derive, each rule of the slot is matched from both ends, and what is left in the middle
 * must be derived by the items there: by a slot, with which the search goes on, or by several
 * items, which could become one. */
#include "grammar/auto/table/place.h"

#include "grammar/auto/table/derivation.h"
#include "grammar/auto/table/prior.h"
#include "grammar/auto/table/table.h"

#include <math.h>

enum {
    MAX_PLACEMENTS = 4000
};

/* Prices, in symbols. */
#define PRICE_BLANK 0.3
#define PRICE_OWN_PHRASE 0.7 /* one of the kind that it is to stand beside */
#define PRICE_NEW_SLOT 1.5
#define PRICE_BESIDE_SLOT 1.5
#define PRICE_RAGGED 3.0 /* an end in white space, or within a name */
#define PRICE_UNBALANCED 6.0
#define PRICE_LETTER 0.05 /* of the span, and of the items that become a slot */
#define PRICE_DEPTH 0.001
#define PRICE_TAIL_LETTER 0.01
#define PRICE_NEW_TAIL 0.5

typedef struct {
    learner *learner;
    word input;
    placement_list *found;
    map64 seen;
    byteset cuts; /* the places outside keywords */
    const byteset *tight;
    byteset in_quotes;
    byteset phrase_ends[BYTESET_SIZE]; /* for each place */
    double literal_price[BYTESET_SIZE];
} search;

static void search_release(search *state) {
    map_release(&state->seen);
}

static uint64_t key_of(placement at) {
    uint64_t target =
        at.owner == NO_RULE ? at.slot : (uint64_t)(at.owner + 1) << 16 | at.first << 8 | at.end;
    return (target << 16 | at.from << 8 | at.to) << 1;
}

static void add_placement(search *state, placement at) {
    learner *l = state->learner;
    at.order = state->found->count;
    at.filler = NO_RULE;
    if (at.order < MAX_PLACEMENTS && byteset_has(&state->cuts, at.from) &&
        byteset_has(&state->cuts, at.to) && auto_is_new(state->learner, &state->seen, key_of(at)))
        auto_check(l, VEC_PUSH(l->job, *state->found, at));
}

static bool is_blank_literal(const rule *owner, size_t index) {
    return !item_is_slot(owner->items[index]) && is_blank(item_text(owner, index).at[0]);
}

/* How many of the two neighbours of the items are slots, white space aside. */
static size_t slots_beside(const rule *owner, size_t first, size_t end) {
    while (first > 0 && is_blank_literal(owner, first - 1))
        first--;
    while (end < owner->item_count && is_blank_literal(owner, end))
        end++;
    return (first > 0 && item_is_slot(owner->items[first - 1])) +
           (end < owner->item_count && item_is_slot(owner->items[end]));
}

static void add_middles(search *state, placement at, const byteset *starts, const byteset *ends) {
    const rule *owner = &state->learner->model->rules[at.owner];
    item first = owner->items[at.first];
    if (at.end == at.first + 1 && item_is_slot(first)) {
        at.owner = NO_RULE;
        at.slot = first.slot;
    }
    BYTESET_EACH (from, starts)
        for (size_t to = byteset_next(ends, from + 1); to < BYTESET_SIZE;
             to = byteset_next(ends, to + 1)) {
            at.from = from;
            at.to = to;
            add_placement(state, at);
        }
}

static void match_rule(search *state, placement whole, size_t number) {
    const learner *l = state->learner;
    const rule *owner = &l->model->rules[number];
    size_t count = owner->item_count;
    byteset starts[MAX_ITEMS], ends[MAX_ITEMS], inside = byteset_range(whole.from, whole.to);
    starts[0] = byteset_of(whole.from);
    for (size_t k = 1; k < count; k++)
        starts[k] =
            auto_chart_after_gap(l->chart, owner->items[k].before,
                                 auto_chart_after_item(l->chart, owner, k - 1, starts[k - 1]));
    ends[count - 1] = byteset_of(whole.to);
    for (size_t k = count - 1; k > 0; k--)
        ends[k - 1] = byteset_is_empty(ends[k])
                          ? ends[k]
                          : auto_before_gap(l, owner->items[k].before, inside,
                                            auto_before_item(l, owner, k, inside, ends[k]));
    for (size_t first = 0; first < count; first++)
        for (size_t end = first + 1; end <= count && end - first < count; end++) {
            placement part = {NO_SLOT, number, .first = first, .end = end,
                              .depth = whole.depth + 1};
            add_middles(state, part, &starts[first], &ends[end - 1]);
        }
}

static void search_outside(search *state) {
    learner *l = state->learner;
    const model *grammar = l->model;
    byteset all = byteset_range(0, state->input.size);
    byteset starts = auto_chart_after_gap(l->chart, grammar->lead, byteset_of(0));
    byteset ends = auto_before_gap(l, grammar->trail, all, byteset_of(state->input.size));
    BYTESET_EACH (from, &starts)
        BYTESET_EACH (to, &ends)
            if (from < to)
                add_placement(state, (placement){ROOT_SLOT, NO_RULE, .from = from, .to = to});
    for (size_t i = 0; i < state->found->count && !auto_stopped(l); i++) {
        placement whole = state->found->items[i];
        if (whole.owner != NO_RULE)
            continue;
        RULES_EACH (r, &grammar->slots[whole.slot].allowed)
            if (grammar->rules[r].item_count > 1 &&
                auto_is_new(state->learner, &state->seen,
                            (r << 16 | whole.from << 8 | whole.to) << 1 | 1))
                match_rule(state, whole, r);
    }
}

static bool is_literal_of_a_rule(const model *grammar, word literal) {
    return auto_is_literal_before(grammar, grammar->rule_count, literal);
}

static void price_parts(search *state) {
    const learner *l = state->learner;
    for (size_t s = 0; s < l->model->slot_count; s++) {
        if (!auto_is_first_of_its_row(l->model, s))
            continue;
        bool is_text = auto_takes_text(l->model, &l->model->slots[s].allowed);
        for (size_t from = 0; from < state->input.size; from++)
            if (!is_text || byteset_has(&state->in_quotes, from))
                state->phrase_ends[from] =
                    byteset_or(state->phrase_ends[from], auto_chart_slot_ends(l->chart, s, from));
    }
    for (size_t from = 0; from < state->input.size; from++) {
        state->phrase_ends[from] =
            byteset_and(state->phrase_ends[from], auto_places_level_with(&state->in_quotes, from));
        word literal = word_part(state->input, from, byteset_next(&state->cuts, from + 1));
        state->literal_price[from] = is_blank(literal.at[0])
                                         ? PRICE_BLANK
                                         : 1 + (!byteset_has(&state->in_quotes, from) &&
                                                is_literal_of_a_rule(l->model, literal)) *
                                                   auto_reuse_cost(literal);
        /* A keyword may look like a name, but it is no instance of one. */
        if (literal.size > 1 && !is_literal_of_a_rule(l->model, literal))
            byteset_remove(&state->phrase_ends[from], from + literal.size);
    }
}

/* Where the things end that the placement is to be an alternative to. */
static byteset own_ends(const search *state, placement at, size_t from) {
    const learner *l = state->learner;
    if (at.owner == NO_RULE)
        return auto_chart_slot_ends(l->chart, at.slot, from);
    const rule *owner = &l->model->rules[at.owner];
    byteset ends = auto_chart_after_item(l->chart, owner, at.first, byteset_of(from));
    for (size_t k = at.first + 1; k < at.end; k++)
        ends = auto_chart_after_item(l->chart, owner, k,
                                     auto_chart_after_gap(l->chart, owner->items[k].before, ends));
    return ends;
}

/* The cheapest way to write the span as literals and phrases. */
static double price_of_text(const search *state, placement at) {
    double best[BYTESET_SIZE];
    for (size_t to = at.from; to <= at.to; to++)
        best[to] = to == at.from ? 0 : INFINITY;
    for (size_t from = at.from, next; from < at.to; from = next) {
        next = byteset_next(&state->cuts, from + 1);
        best[next] = fmin(best[next], best[from] + state->literal_price[from]);
        byteset own =
            byteset_and(own_ends(state, at, from), auto_places_level_with(&state->in_quotes, from));
        byteset ends = byteset_and(byteset_or(own, state->phrase_ends[from]), state->cuts);
        BYTESET_EACH (to, &ends)
            if ((!state->learner->linear || ends_its_level(state->input, to) || to == next) &&
                to <= at.to && to - from < (size_t)(at.to - at.from))
                best[to] =
                    fmin(best[to], best[from] + (byteset_has(&own, to) ? PRICE_OWN_PHRASE : 1));
    }
    return best[at.to];
}

static double price_of_edge(const search *state, size_t place, size_t inner) {
    const uint8_t *letters = state->input.at;
    if (is_blank(letters[inner]))
        return PRICE_RAGGED;
    bool splits_name = place && place < state->input.size && is_alnum(letters[place]) &&
                       is_alnum(letters[place - 1]);
    return splits_name ? PRICE_BLANK : 0;
}

/* The word is minimal, so an operator at the span's end needs the slot beside it: that slot is its
 * operand, and should be within the span. */
static double price_of_dangling(const search *state, placement at) {
    const model *grammar = state->learner->model;
    if (at.slot == ROOT_SLOT || byteset_has(&state->in_quotes, at.from))
        return 0;
    const rule *owner = &grammar->rules[grammar->slots[at.slot].owner];
    size_t index = auto_index_of_slot(grammar, at.slot);
    bool opens = false, closes = false;
    for (size_t from = at.from; from < at.to; from++) {
        opens |= byteset_has(&state->phrase_ends[at.from], from + 1);
        closes |= byteset_has(&state->phrase_ends[from], at.to);
    }
    return PRICE_BESIDE_SLOT *
           (double)((!opens && closes && slots_beside(owner, index, owner->item_count)) +
                    (opens && !closes && slots_beside(owner, 0, index + 1)));
}

/* The gap that the owner of the placement has at one of its ends, or NULL if that is its own end.
 */
static const gap *gap_beside(const model *grammar, placement at, bool after) {
    if (at.owner == NO_RULE && at.slot == ROOT_SLOT)
        return NULL;
    const rule *owner =
        &grammar->rules[at.owner == NO_RULE ? grammar->slots[at.slot].owner : at.owner];
    size_t first = at.owner == NO_RULE ? auto_index_of_slot(grammar, at.slot) : at.first;
    size_t index = !after ? first : at.owner == NO_RULE ? first + 1 : at.end;
    return index > 0 && index < owner->item_count ? &owner->items[index].before : NULL;
}

/* The span should end where a token does if a gap is to stand there, and else within one. */
static double price_of_gaps(const search *state, placement at) {
    double price = 0;
    for (int after = 0; after < 2 && state->tight; after++) {
        const gap *beside = gap_beside(state->learner->model, at, after);
        size_t place = after ? at.to : at.from;
        if (beside && !byteset_has(&state->in_quotes, place) &&
            (beside->allowed != 0) == byteset_has(state->tight, place) &&
            (beside->allowed ||
             !(is_blank(state->input.at[place - 1]) || is_blank(state->input.at[place]))))
            price += PRICE_UNBALANCED;
    }
    return price;
}

static double price_of_shape(const search *state, placement at) {
    learner *l = state->learner;
    word text = word_part(state->input, at.from, at.to);
    if (at.owner == NO_RULE && byteset_has(&state->in_quotes, at.from) &&
        byteset_has(&state->in_quotes, at.to))
        return PRICE_LETTER * (double)text.size + PRICE_DEPTH * at.depth; /* text has no shape */
    double price = price_of_edge(state, at.from, at.from) + price_of_edge(state, at.to, at.to - 1) +
                   price_of_gaps(state, at) + PRICE_LETTER * (double)text.size +
                   PRICE_DEPTH * at.depth;
    if (at.owner == NO_RULE) {
        word usual = site_text(l->model->slots[at.slot].site);
        return price + price_of_dangling(state, at) +
               (!auto_is_balanced(l, text) && auto_is_balanced(l, usual)) * PRICE_UNBALANCED;
    }
    const rule *owner = &l->model->rules[at.owner];
    word usual = site_text(auto_site_of_items(owner, at.first, at.end));
    size_t neighbours = slots_beside(owner, at.first, at.end);
    price += PRICE_NEW_SLOT + PRICE_LETTER * (at.end - at.first) +
             PRICE_BESIDE_SLOT * (double)(neighbours * neighbours);
    price +=
        PRICE_RAGGED * (is_blank_literal(owner, at.first) || is_blank_literal(owner, at.end - 1));
    return price + (!auto_is_balanced(l, text) || !auto_is_balanced(l, usual)) * PRICE_UNBALANCED;
}

/* A rule that derives the span and whose query is not known to fail there, or NO_RULE. A cell that
 * was banned may be tried again, since the repair may have blamed the wrong one. */
static size_t ready_filler(const search *state, placement at) {
    const learner *l = state->learner;
    if (!byteset_has(&state->phrase_ends[at.from], at.to))
        return NO_RULE;
    for (size_t r = 0; r < l->model->rule_count; r++) {
        if (!l->model->rules[r].alive)
            continue;
        word_room room;
        byteset ends = auto_chart_rule_ends(l->chart, r, at.from);
        if (byteset_has(&ends, at.to) &&
            auto_recall(l, auto_plug(l->model, &room, auto_placement_site(l->model, at),
                                     site_text(l->model->rules[r].site))) != VERDICT_REJECTED)
            return r;
    }
    return NO_RULE;
}

site auto_placement_site(const model *grammar, placement at) {
    return at.owner == NO_RULE ? grammar->slots[at.slot].site
                               : auto_site_of_items(&grammar->rules[at.owner], at.first, at.end);
}

/* In the linear style every span is a tail, and the shortest is the best. */
static double price_of_tail(const search *state, placement at) {
    learner *l = state->learner;
    word text = word_part(state->input, at.from, at.to);
    bool closes_quotes = auto_is_balanced(l, text) &&
                         !auto_is_balanced(l, site_text(auto_placement_site(l->model, at)));
    return PRICE_TAIL_LETTER * (double)text.size + (at.owner != NO_RULE) * PRICE_NEW_TAIL +
           closes_quotes * PRICE_UNBALANCED;
}

static void keep_tails(learner *l, word w, placement_list *found) {
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        placement at = found->items[i];
        site where = auto_placement_site(l->model, at);
        if (ends_its_level(w, at.to) && ends_its_level(where.example, where.to) &&
            (at.slot == ROOT_SLOT || auto_brackets_pair_up(l, word_part(w, at.from, at.to))))
            found->items[kept++] = at;
    }
    found->count = kept;
}

static int compare_placements(const void *a, const void *b) {
    const placement *first = a, *second = b;
    return first->price != second->price ? COMPARE(first->price, second->price)
                                         : COMPARE(first->order, second->order);
}

void auto_find_placements(learner *l, word w, const byteset *tight, placement_list *found) {
    AUTO(search_release) search state = {.learner = l, .input = w, .tight = tight, .found = found};
    state.cuts = byteset_minus(byteset_range(0, w.size), auto_places_in_keywords(l, w));
    state.in_quotes = auto_places_in_quotes(l, w);
    auto_parses(l, w);
    if (auto_stopped(l))
        return;
    search_outside(&state);
    price_parts(&state);
    for (size_t i = found->count; i-- > 0;) {
        placement ready = found->items[i];
        ready.price = l->linear ? price_of_tail(&state, ready) : price_of_shape(&state, ready);
        found->items[i].price = ready.price + price_of_text(&state, ready);
        ready.filler = ready_filler(&state, ready);
        if (ready.filler != NO_RULE)
            auto_check(l, VEC_PUSH(l->job, *found, ready));
    }
    if (l->linear)
        keep_tails(l, w, found);
    VEC_SORT(*found, compare_placements);
}
