/* Most cells are refusals, and each costs a query, so many are never asked: a cell stays undecided
 * while a like rule is refused in its slot and its rule is refused in a like slot. Two rules, or
 * two slots, are alike if they agree somewhere and differ nowhere. So each rule meets each kind of
 * slot once, and the reverse, and a surprise there has the whole line asked. */
#include "grammar/auto/table/table.h"

#include "grammar/auto/table/prior.h"
#include "grammar/auto/table/tokens.h"

enum {
    MIN_PRESUMING_ROW = 4,
    MIN_PRESUMING_RULES = 2,
    SLOT_WORDS = MAX_SLOTS / 64
};

typedef struct {
    uint64_t fits[SLOT_WORDS], refused[SLOT_WORDS];
} column;

typedef struct {
    size_t words; /* of a column that are in use */
    column *columns;
    uint16_t order[MAX_RULES];
    size_t rule_count;
    bool quoted_rules[MAX_RULES], quoted_slots[MAX_SLOTS];
    bool digit_slots[MAX_SLOTS]; /* of escapes */
} table_view;

static void view_release(table_view *view) {
    free(view->columns);
}

static void note_cell(table_view *view, size_t s, size_t r, cell_state state) {
    if (state != CELL_UNDECIDED)
        bits_set(state == CELL_REFUSED ? view->columns[r].refused : view->columns[r].fits, s);
}

static bool is_in_quotes(learner *l, site where) {
    return auto_is_within_quotes(l, where.example, where.from);
}

static bool view_table(learner *l, table_view *view) {
    const model *grammar = l->model;
    if (!auto_check(l, ALLOCATE(l->job, view->columns, grammar->rule_count + 1)))
        return false;
    view->words = bits_words(grammar->slot_count);
    view->rule_count = auto_rules_by_size(grammar, view->order);
    for (size_t i = 0; i < view->rule_count; i++)
        view->quoted_rules[view->order[i]] = is_in_quotes(l, grammar->rules[view->order[i]].site);
    for (size_t s = 0; s < grammar->slot_count; s++) {
        view->quoted_slots[s] = grammar->slots[s].alive && is_in_quotes(l, grammar->slots[s].site);
        view->digit_slots[s] =
            view->quoted_slots[s] && auto_is_digit_of_escape(l, grammar->slots[s].site);
        for (size_t i = 0; i < view->rule_count && grammar->slots[s].alive; i++)
            note_cell(view, s, view->order[i], auto_cell(grammar, s, view->order[i]));
    }
    return true;
}

static bool rules_are_alike(const table_view *view, size_t first, size_t second) {
    const column *a = &view->columns[first], *b = &view->columns[second];
    uint64_t agree = 0, differ = 0;
    for (size_t i = 0; i < view->words; i++) {
        agree |= a->fits[i] & b->fits[i];
        differ |= (a->fits[i] & b->refused[i]) | (a->refused[i] & b->fits[i]);
    }
    return agree && !differ;
}

static bool slots_are_alike(const slot *a, const slot *b) {
    if (!rules_meet(&a->allowed, &b->allowed))
        return false;
    rule_set ours = rules_or(a->allowed, a->dormant), theirs = rules_or(b->allowed, b->dormant);
    return !rules_meet(&ours, &b->refused) && !rules_meet(&theirs, &a->refused);
}

static bool has_like_slot(const learner *l, size_t s, const uint64_t *among) {
    size_t count = l->model->slot_count;
    for (size_t other = 0; (other = bits_next(among, other, count)) < count; other++)
        if (slots_are_alike(&l->model->slots[s], &l->model->slots[other]))
            return true;
    return false;
}

/* Whether the rule is allowed in a slot that has most of its other rules in common with this one.
 */
static bool has_near_slot(const learner *l, size_t s, size_t r) {
    const model *grammar = l->model;
    for (size_t other = 0; other < grammar->slot_count; other++) {
        const slot *row = &grammar->slots[other];
        if (!row->alive || !rules_have(&row->allowed, r))
            continue;
        size_t shared = rules_count(rules_and(row->allowed, grammar->slots[s].allowed));
        if (shared >= 2 && shared > rules_count(rules_and(row->allowed, grammar->slots[s].refused)))
            return true;
    }
    return false;
}

static bool is_presumed_refused(const learner *l, const table_view *view, size_t s, size_t r) {
    RULES_EACH (other, &l->model->slots[s].refused)
        if (rules_are_alike(view, r, other))
            return has_like_slot(l, s, view->columns[r].refused);
    return false;
}

/* The index-th of the texts that stand for a rule, in the slot. It is empty if there is none. */
static word cell_query(const learner *l, size_t s, size_t r, size_t index, word_room *room) {
    const rule *filler = &l->model->rules[r];
    word_room probe;
    word text = filler->is_token ? auto_token_probe(l, filler, index, &probe)
                : index          ? word_of("")
                                 : site_text(filler->site);
    return text.size ? auto_plug(l->model, room, l->model->slots[s].site, text) : word_of("");
}

static size_t query_count(const learner *l, size_t r) {
    return l->model->rules[r].is_token ? MAX_TOKEN_PROBES : 1;
}

bool auto_is_parsed_anyway(learner *l, size_t s, size_t r) {
    for (size_t i = 0; i < query_count(l, r); i++) {
        word_room room;
        word query = cell_query(l, s, r, i, &room);
        if (query.size && (auto_recall(l, query) == VERDICT_REJECTED || !auto_parses(l, query)))
            return false;
    }
    return true;
}

static bool ask_cell(learner *l, size_t s, size_t r, size_t queries) {
    bool fits = true;
    for (size_t i = 0; i < queries && fits; i++) {
        word_room room;
        word query = cell_query(l, s, r, i, &room);
        if (query.size)
            fits = l->model->rules[r].is_token && i != 1 ? auto_ask(l, query)
                                                         : auto_ask_and_note(l, query);
    }
    auto_set_cell(l->model, s, r, fits ? CELL_ALLOWED : CELL_REFUSED);
    if (fits)
        auto_changed(l);
    return fits;
}

bool auto_try_cell(learner *l, size_t slot_number, size_t rule_number) {
    return ask_cell(l, slot_number, rule_number, query_count(l, rule_number));
}

/* Whether like slots of several other rules allow the rule, and none refuses it. The self-test will
 * try many such cells with one query. */
static bool is_presumed_allowed(const learner *l, const table_view *view, size_t s, size_t r) {
    const model *grammar = l->model;
    if (rules_count(grammar->slots[s].allowed) < MIN_PRESUMING_ROW ||
        has_like_slot(l, s, view->columns[r].refused))
        return false;
    rule_set owners = {0};
    for (size_t other = 1; (other = bits_next(view->columns[r].fits, other, grammar->slot_count)) <
                           grammar->slot_count;
         other++) {
        const slot *row = &grammar->slots[other];
        if (row->owner != r && rules_have(&row->allowed, r) &&
            slots_are_alike(&grammar->slots[s], row) &&
            rules_count(rules_and(row->allowed, grammar->slots[s].allowed)) >= MIN_PRESUMING_ROW)
            bits_set(owners.bits, row->owner);
    }
    return rules_count(owners) >= MIN_PRESUMING_RULES;
}

static void allow_cell(learner *l, size_t s, size_t r) {
    auto_set_cell(l->model, s, r, CELL_ALLOWED);
    auto_changed(l);
}

static void decide_cell(learner *l, table_view *view, size_t s, size_t r, unsigned patience) {
    word_room room;
    word query =
        auto_plug(l->model, &room, l->model->slots[s].site, site_text(l->model->rules[r].site));
    verdict known = auto_recall(l, query);
    if (view->quoted_rules[r] != view->quoted_slots[s] &&
        (view->quoted_rules[r] || !l->model->rules[r].is_token) && !l->linear)
        return;
    if (view->digit_slots[s] && l->model->rules[r].token.most != 1)
        return;
    if (l->linear && !l->model->rules[r].is_token &&
        !ends_its_level(l->model->slots[s].site.example, l->model->slots[s].site.to))
        return;
    if (known == VERDICT_REJECTED) {
        auto_set_cell(l->model, s, r, CELL_REFUSED);
        return;
    }
    bool is_expected = has_like_slot(l, s, view->columns[r].fits);
    if ((known == VERDICT_UNKNOWN || l->cautious) && !is_expected && !has_near_slot(l, s, r)) {
        if (l->cautious && l->model->rules[r].item_count > 1)
            return;
        unsigned doubt = auto_doubt(l, query);
        if (doubt > patience || (doubt && is_presumed_refused(l, view, s, r)))
            return;
    }
    if (auto_is_parsed_anyway(l, s, r))
        auto_set_cell(l->model, s, r, CELL_DORMANT);
    else if (known == VERDICT_UNKNOWN && is_expected && is_presumed_allowed(l, view, s, r))
        allow_cell(l, s, r);
    else if (!is_expected && !auto_ask_and_note(l, query))
        auto_set_cell(l->model, s, r, CELL_REFUSED);
    else
        ask_cell(l, s, r,
                 is_expected && rules_count(l->model->slots[s].allowed) > 1 ? 1
                                                                            : query_count(l, r));
}

/* A trial only fills the cells of what it has added. */
static bool is_of_concern(const learner *l, size_t s, size_t r) {
    const model *before = l->copies[COPY_BEFORE_TRIALS];
    return !l->in_trial || l->model->rules[r].serial >= before->next_serial ||
           s >= before->slot_count || !before->slots[s].alive;
}

static void fill_row(learner *l, table_view *view, size_t s, unsigned patience) {
    for (size_t i = 0; i < view->rule_count && !auto_stopped(l); i++) {
        size_t r = view->order[i];
        if (auto_cell(l->model, s, r) != CELL_UNDECIDED || !is_of_concern(l, s, r))
            continue;
        decide_cell(l, view, s, r, patience);
        note_cell(view, s, r, auto_cell(l->model, s, r));
    }
}

void auto_fill_slot(learner *l, size_t slot_number, unsigned patience) {
    AUTO(view_release) table_view view = {0};
    if (view_table(l, &view))
        fill_row(l, &view, slot_number, patience);
}

void auto_fill(learner *l, unsigned patience) {
    AUTO(view_release) table_view view = {0};
    if (!view_table(l, &view))
        return;
    for (size_t s = l->model->slot_count; s-- > 0;)
        if (l->model->slots[s].alive)
            fill_row(l, &view, s, patience);
}

static bool may_depend_on(learner *l, size_t s, size_t r, size_t banned) {
    word_room room;
    return auto_chart_may_use(l->chart, banned,
                              cell_query(l, s, r, l->model->rules[r].is_token, &room));
}

void auto_wake(learner *l, size_t banned) {
    uint16_t order[MAX_RULES];
    size_t count = auto_rules_by_size(l->model, order);
    for (size_t s = l->model->slot_count; s-- > 0;)
        for (size_t i = 0; i < count && l->model->slots[s].alive; i++)
            if (auto_cell(l->model, s, order[i]) == CELL_DORMANT &&
                may_depend_on(l, s, order[i], banned) && !auto_is_parsed_anyway(l, s, order[i]))
                auto_try_cell(l, s, order[i]);
}

static bool is_productive(const model *grammar, const rule *candidate, const rule_set *productive) {
    for (size_t k = 0; k < candidate->item_count; k++)
        if (item_is_slot(candidate->items[k]) &&
            !rules_meet(&grammar->slots[candidate->items[k].slot].allowed, productive))
            return false;
    return candidate->alive;
}

void auto_clean(learner *l) {
    model *grammar = l->model;
    rule_set productive = {0};
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t r = 0; r < grammar->rule_count; r++)
            if (!rules_have(&productive, r) &&
                is_productive(grammar, &grammar->rules[r], &productive)) {
                bits_set(productive.bits, r);
                grew = true;
            }
    }
    for (size_t s = 0; s < grammar->slot_count; s++)
        grammar->slots[s].allowed = rules_and(grammar->slots[s].allowed, productive);
    auto_collect(grammar);
    auto_changed(l);
}

bool auto_avoids_faults(learner *l) {
    for (size_t i = 0; i < l->faults.count; i++)
        if (auto_parses(l, l->faults.items[i]))
            return false;
    return true;
}

/* Whether the rule's own example has another derivation, dormant cells included. */
static bool has_rival(learner *l, size_t r) {
    const rule *candidate = &l->model->rules[r];
    auto_chart_mute(l->chart, r);
    bool parsed = auto_parses(l, candidate->site.example);
    auto_chart_mute(l->chart, NO_RULE);
    return parsed;
}

static void try_without_rule(learner *l, size_t r) {
    auto_begin_edit(l);
    auto_withdraw_rule(l->model, r);
    bool is_spare = auto_count_losses(l, r, true, 0) == 0;
    if (is_spare) {
        auto_wake(l, r);
        auto_clean(l);
        is_spare = auto_count_losses(l, r, false, 0) == 0 && auto_avoids_faults(l);
        l->copies[COPY_EDIT]->rules[r].needed = true;
    }
    if (!is_spare)
        auto_restore(l, COPY_EDIT);
}

void auto_prune(learner *l) {
    uint16_t order[MAX_RULES];
    size_t count = auto_rules_by_size(l->model, order), suspects = 0;
    auto_chart_reset(l->chart, true);
    for (size_t i = 0; i < count; i++)
        if (!l->model->rules[order[i]].needed && has_rival(l, order[i]))
            order[suspects++] = order[i];
    auto_changed(l);
    while (suspects-- > 0 && !auto_stopped(l))
        if (l->model->rules[order[suspects]].alive)
            try_without_rule(l, order[suspects]);
}

double auto_reuse_cost(word literal) {
    uint8_t letter = literal.at[0];
    return is_blank(letter)                       ? 0
           : is_alpha(letter) && literal.size > 1 ? 3
           : is_one_of(letter, "()[]{}\"'")       ? 0.4
                                                  : 1.5;
}

bool auto_is_literal_before(const model *grammar, size_t r, word literal) {
    for (size_t other = 0; other < r; other++) {
        const rule *earlier = &grammar->rules[other];
        for (size_t k = 0; k < earlier->item_count && earlier->alive; k++)
            if (!item_is_slot(earlier->items[k]) && word_equal(item_text(earlier, k), literal))
                return true;
    }
    return false;
}

double auto_model_size(const learner *l) {
    const model *grammar = l->model;
    double size = 0;
    for (size_t r = 0; r < grammar->rule_count; r++) {
        const rule *counted = &grammar->rules[r];
        size += counted->alive * (1 + counted->is_token);
        for (size_t k = 0; k < counted->item_count && counted->alive; k++) {
            word text = item_text(counted, k);
            bool is_literal = !item_is_slot(counted->items[k]);
            size += !(is_literal && is_blank(text.at[0]));
            if (is_literal && auto_is_literal_before(grammar, r, text))
                size += auto_reuse_cost(text);
        }
    }
    return size;
}
