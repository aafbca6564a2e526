#include "grammar/auto/table/generalise.h"

#include "grammar/auto/table/gaps.h"
#include "grammar/auto/table/prior.h"
#include "grammar/auto/table/table.h"
#include "grammar/auto/table/tokens.h"

#define OPERATOR_MARKS "!%&*+-./:<=>?^|~"

enum {
    MAX_ALTERNATIVES = 6,
    ALTERNATIVES_PER_ROW = 3,
    MAX_PHRASES = 128,
    LEAST_NUMERIC_ESCAPE = 3, /* letters after the backslash */
    MAX_ROUNDS = 4
};

/* Items of a rule whose text other rules derive. */
typedef struct {
    size_t first, end;
    rule_set derivers;
} phrase;

static size_t item_end(word example, const byteset *in_keywords, size_t from, size_t limit) {
    size_t to = from + 1;
    while (to < limit && (byteset_has(in_keywords, to) ||
                          (is_blank(example.at[from]) && example.at[to] == example.at[from])))
        to++;
    return to;
}

static bool is_caseless(learner *l, word example, size_t from, size_t to) {
    if (!l->keywords.caseless || !is_alpha(example.at[from]) || to - from < 2)
        return false;
    word_room room = {.size = 0};
    room_add(&room, example);
    for (size_t at = from; at < to; at++)
        room.at[at] = other_case(room.at[at]);
    return auto_ask(l, room_word(&room));
}

size_t auto_add_literal_rule(learner *l, size_t slot_number, site where) {
    size_t number = auto_add_rule(l->model, auto_keep_site(l, where));
    rule *added = &l->model->rules[number];
    byteset in_keywords = auto_places_in_keywords(l, where.example);
    for (size_t from = where.from, to; from < where.to; from = to) {
        if (added->item_count == MAX_ITEMS) {
            added->alive = false;
            return NO_RULE;
        }
        to = item_end(where.example, &in_keywords, from, where.to);
        bool caseless = is_caseless(l, where.example, from, to);
        added->items[added->item_count++] = (item){NO_SLOT, from, to, .caseless = caseless};
    }
    auto_set_cell(l->model, slot_number, number, CELL_ALLOWED);
    auto_changed(l);
    auto_learn_gaps(l, number);
    return number;
}

static size_t add_token(learner *l, size_t slot_number, site where, const token_shape *pattern,
                        uint8_t base) {
    word_room room;
    where = auto_plug_site(l->model, &room, where, (word){&base, 1});
    size_t number = auto_add_rule(l->model, auto_keep_site(l, where));
    rule *added = &l->model->rules[number];
    added->is_token = added->spelled = true;
    added->token = *pattern;
    auto_set_cell(l->model, slot_number, number, CELL_ALLOWED);
    auto_changed(l);
    auto_exclude_keywords(l);
    return number;
}

size_t auto_add_token_rule(learner *l, size_t slot_number, site where) {
    token_shape pattern;
    uint8_t base;
    bool widens = false;
    RULES_EACH (r, &l->model->slots[slot_number].allowed)
        widens |= l->model->rules[r].token.most > 1;
    if (!auto_may_be_token(l, where) || !auto_learn_token(l, where, !widens, &pattern, &base) ||
        !auto_token_matches(&pattern, site_text(where)))
        return NO_RULE;
    return add_token(l, slot_number, where, &pattern, base);
}

static bool has_slots(const rule *owner, size_t first, size_t end) {
    for (size_t k = first; k < end; k++)
        if (item_is_slot(owner->items[k]))
            return true;
    return false;
}

/* A token of free text matches anything, which says nothing about a stretch of structure. */
static bool is_out_of_place(learner *l, const rule *token, site where) {
    return byteset_has(&token->token.rest, ' ') &&
           (where.to > where.from + 1 || where.apart_before || where.apart_after ||
            !is_alnum(where.example.at[where.from]) ||
            auto_is_within_quotes(l, token->site.example, token->site.from) !=
                auto_is_within_quotes(l, where.example, where.from));
}

static rule_set find_derivers(learner *l, size_t number, size_t first, size_t end) {
    const rule *owner = &l->model->rules[number];
    site where = auto_site_of_items(owner, first, end);
    rule_set derivers = {0};
    if (!auto_chart_is_phrase(l->chart, where.from, where.to))
        return derivers;
    bool is_tail = ends_its_level(where.example, where.to);
    bool is_plain = !has_slots(owner, first, end) && (size_t)(where.to - where.from) == end - first;
    for (size_t r = 0; r < l->model->rule_count; r++) {
        const rule *other = &l->model->rules[r];
        if (r == number || !other->alive ||
            (other->is_token && (!is_plain || is_out_of_place(l, other, where))) ||
            (l->linear && !is_tail && !other->is_token))
            continue;
        byteset ends = auto_chart_rule_ends(l->chart, r, where.from);
        if (byteset_has(&ends, where.to))
            bits_set(derivers.bits, r);
    }
    return derivers;
}

/* Whether two marks meet before this item that no gap may part, as in <=. */
static bool splits_operator(const learner *l, const rule *owner, size_t index) {
    if (!l->model->layout.common || !index || index == owner->item_count ||
        owner->items[index].before.allowed)
        return false;
    const uint8_t *letter = owner->site.example.at + owner->items[index].from;
    return is_one_of(letter[-1], OPERATOR_MARKS) && is_one_of(letter[0], OPERATOR_MARKS);
}

/* The longest first. */
static size_t find_phrases(learner *l, size_t number, phrase phrases[MAX_PHRASES]) {
    const rule *owner = &l->model->rules[number];
    size_t count = 0;
    byteset in_quotes = l->linear ? (byteset){0} : auto_places_in_quotes(l, owner->site.example);
    auto_parses(l, owner->site.example);
    for (size_t size = owner->item_count - 1; size > 0 && !auto_stopped(l); size--)
        for (size_t first = 0; first + size <= owner->item_count && count < MAX_PHRASES; first++) {
            byteset level = auto_places_level_with(&in_quotes, owner->items[first].from);
            if (splits_operator(l, owner, first) || splits_operator(l, owner, first + size) ||
                (size == 1 && item_is_slot(owner->items[first])) ||
                !byteset_has(&level, owner->items[first + size - 1].to))
                continue;
            phrases[count] =
                (phrase){first, first + size, find_derivers(l, number, first, first + size)};
            count += rules_count(phrases[count].derivers) > 0;
        }
    return count;
}

/* The simplest rules that share a slot with the derivers. */
static rule_set find_alternatives(const learner *l, size_t number, const phrase *part,
                                  size_t per_row) {
    const model *grammar = l->model;
    rule_set alternatives = {0};
    for (size_t s = 0; s < grammar->slot_count; s++) {
        const slot *row = &grammar->slots[s];
        if (!row->alive || !rules_meet(&row->allowed, &part->derivers))
            continue;
        rule_set others = rules_minus(row->allowed, part->derivers);
        for (size_t i = 0, r; i < per_row && (r = auto_shortest_rule(grammar, &others)) != NO_RULE;
             i++) {
            bits_set(alternatives.bits, r);
            bits_clear(others.bits, r);
        }
        if (rules_have(&row->allowed, number))
            bits_set(alternatives.bits, number);
    }
    return alternatives;
}

/* A rule that shows the part to be a slot, or NO_RULE. */
static size_t find_fitting_rule(learner *l, size_t number, const phrase *part) {
    const rule *owner = &l->model->rules[number];
    site where = auto_site_of_items(owner, part->first, part->end);
    word_room room, probe;
    RULES_EACH (r, &part->derivers) {
        const rule *deriver = &l->model->rules[r];
        word member = deriver->is_token ? auto_token_probe(l, deriver, 0, &probe) : word_of("");
        if (member.size &&
            auto_is_missed(l, auto_plug(l->model, &room, where, member), PATIENCE_ENDLESS))
            return r;
    }
    if (l->linear && !ends_its_level(where.example, where.to))
        return NO_RULE;
    bool is_beside_slot = (part->first && item_is_slot(owner->items[part->first - 1])) ||
                          (part->end < owner->item_count && item_is_slot(owner->items[part->end]));
    rule_set alternatives =
        find_alternatives(l, number, part, is_beside_slot ? 1 : ALTERNATIVES_PER_ROW);
    for (size_t i = 0, r;
         i < MAX_ALTERNATIVES && (r = auto_shortest_rule(l->model, &alternatives)) != NO_RULE;
         i++) {
        bits_clear(alternatives.bits, r);
        word text = site_text(l->model->rules[r].site);
        if (auto_is_missed(l, auto_plug(l->model, &room, where, text), PATIENCE_HIGH))
            return r;
    }
    return NO_RULE;
}

/* The part lives on as a rule of the new slot, unless the rules that derive it fit there. Returns
 * that rule, dead or alive. */
static size_t open_phrase(learner *l, size_t number, const phrase *part, size_t fitting) {
    bool is_literal = !has_slots(&l->model->rules[number], part->first, part->end);
    size_t kept, opened = auto_factor(l->model, number, part->first, part->end, &kept);
    auto_set_cell(l->model, opened, kept, is_literal ? CELL_REFUSED : CELL_ALLOWED);
    auto_changed(l);
    if (is_literal)
        RULES_EACH (r, &part->derivers)
            auto_try_cell(l, opened, r);
    if (fitting != NO_RULE)
        auto_try_cell(l, opened, fitting);
    site where = l->model->slots[opened].site;
    auto_parses(l, where.example);
    byteset ends =
        auto_stopped(l) ? (byteset){0} : auto_chart_slot_ends(l->chart, opened, where.from);
    if (!byteset_has(&ends, where.to))
        auto_set_cell(l->model, opened, kept, CELL_ALLOWED);
    auto_collect(l->model);
    auto_changed(l);
    auto_fill_slot(l, opened, PATIENCE_HIGH);
    return kept;
}

static bool open_one_slot(learner *l, size_t number) {
    phrase phrases[MAX_PHRASES];
    if (l->model->rules[number].item_count < 2 || !auto_may_grow(l))
        return false;
    size_t count = find_phrases(l, number, phrases);
    for (size_t i = 0; i < count; i++) {
        size_t fitting = find_fitting_rule(l, number, &phrases[i]);
        if (fitting != NO_RULE) {
            open_phrase(l, number, &phrases[i], fitting);
            return true;
        }
    }
    return false;
}

static size_t first_slot_with(const model *grammar, size_t number) {
    for (size_t s = 0; s < grammar->slot_count; s++)
        if (grammar->slots[s].alive && rules_have(&grammar->slots[s].allowed, number))
            return s;
    return ROOT_SLOT;
}

/* Makes a token of the letter. The literal stays beside it if it is not a member, as 0 may be. */
static bool vary_letter(learner *l, size_t number, size_t index) {
    const rule *owner = &l->model->rules[number];
    site where = auto_site_of_items(owner, index, index + 1);
    word text = site_text(where);
    token_shape pattern;
    uint8_t base;
    if (item_is_slot(owner->items[index]) || text.size > 1 || !is_alnum(text.at[0]) ||
        !auto_may_grow(l) || !auto_learn_token(l, where, true, &pattern, &base))
        return false;
    size_t literal = number, home = first_slot_with(l->model, number);
    if (owner->item_count > 1) {
        home = auto_factor(l->model, number, index, index + 1, &literal);
        auto_set_cell(l->model, home, literal, CELL_ALLOWED);
        l->model->rules[literal].spelled = true;
    }
    size_t added = add_token(l, home, where, &pattern, base);
    if (auto_token_matches(&l->model->rules[added].token, text))
        auto_set_cell(l->model, home, literal, CELL_DORMANT);
    auto_collect(l->model);
    auto_changed(l);
    return true;
}

/* From right to left, so that a letter is not taken to go on into the token after it. */
static bool vary_one_letter(learner *l, size_t number, size_t *before) {
    const rule *owner = &l->model->rules[number];
    for (size_t k = owner->item_count; k-- > 0;)
        if (owner->items[k].from < *before) {
            *before = owner->items[k].from;
            if (vary_letter(l, number, k))
                return true;
        }
    return false;
}

/* A quotation gets a slot even if nothing else fits there, so that all rules share its kind. */
static bool set_quotation_apart(learner *l, size_t number) {
    const rule *owner = &l->model->rules[number];
    byteset in_quotes = auto_places_in_quotes(l, owner->site.example);
    for (size_t first = 0, end; first < owner->item_count && auto_may_grow(l); first = end) {
        for (end = first + 1;
             end < owner->item_count && byteset_has(&in_quotes, owner->items[end].from);)
            end++;
        if (end - first < 2 || end - first == owner->item_count ||
            byteset_has(&in_quotes, owner->items[first].from) ||
            byteset_has(&in_quotes, owner->items[end - 1].to) || has_slots(owner, first, end) ||
            l->linear)
            continue;
        auto_parses(l, owner->site.example);
        phrase quotation = {first, end, find_derivers(l, number, first, end)};
        size_t kept = open_phrase(l, number, &quotation, NO_RULE);
        if (l->model->rules[kept].alive)
            auto_generalise_rule(l, kept);
        return true;
    }
    return false;
}

/* Such as \x41, whose letters are of classes of their own. */
static bool is_numeric_escape(learner *l, site where) {
    size_t from = where.from + (where.example.at[where.from] == '\\');
    return from && where.example.at[from - 1] == '\\' && where.to >= from + LEAST_NUMERIC_ESCAPE &&
           byteset_within(byteset_of_word(word_part(where.example, from, where.to)),
                          byteset_where(is_alnum)) &&
           auto_is_within_quotes(l, where.example, from);
}

static bool known_text_fits(learner *l, site where) {
    for (size_t r = 0; r < l->model->rule_count && !where.apart_before && !where.apart_after; r++) {
        rule_set alone = {0};
        word_room probe;
        bits_set(alone.bits, r);
        if (l->model->rules[r].alive && auto_takes_text(l->model, &alone) &&
            !is_out_of_place(l, &l->model->rules[r], where) &&
            auto_ask_at(l, where, auto_token_probe(l, &l->model->rules[r], 0, &probe)))
            return true;
    }
    return false;
}

/* Any phrase would fit into free text, so its token must be known before slots are opened. */
static bool is_text(learner *l, const rule *owner, size_t index) {
    site where = auto_site_of_items(owner, index, index + 1);
    word text = site_text(where);
    if (item_is_slot(owner->items[index]) || text.size > 1 || !is_alnum(text.at[0]))
        return false;
    if (is_numeric_escape(l, owner->site))
        return true;
    if ((where.from && where.example.at[where.from - 1] == '\\') || known_text_fits(l, where))
        return false;
    uint8_t letter = text.at[0], spaced[] = {letter, ' ', ' ', letter, ' '};
    bool is_tight = !owner->items[index].before.apart && !where.apart_before && !where.apart_after;
    word_room room;
    return is_tight &&
           auto_is_missed(l, auto_plug(l->model, &room, where, (word){spaced, sizeof spaced}),
                          byteset_has(&l->sample_letters, ' ') ? PATIENCE_ENDLESS : PATIENCE_NONE);
}

bool auto_generalise_rule(learner *l, size_t rule_number) {
    rule *owner = &l->model->rules[rule_number];
    uint32_t serial = owner->serial;
    bool changed = false;
    if (!owner->spelled && auto_is_within_quotes(l, owner->site.example, owner->site.from))
        auto_fill(l, PATIENCE_HIGH); /* so that the text after it is not taken for a part of it */
    while (!owner->spelled && set_quotation_apart(l, rule_number))
        changed = true;
    for (size_t k = owner->item_count; k-- > 0 && !owner->spelled && owner->item_count > 1;)
        changed |= is_text(l, owner, k) && vary_letter(l, rule_number, k);
    for (size_t before = SIZE_MAX; owner->alive && owner->serial == serial; changed = true)
        if (!open_one_slot(l, rule_number) &&
            (owner->spelled || !vary_one_letter(l, rule_number, &before)))
            break;
    if (owner->alive && owner->serial == serial && !owner->spelled) {
        owner->spelled = true;
        auto_close_idle_gaps(l, rule_number);
    }
    return changed;
}

void auto_generalise(learner *l) {
    bool changed = true;
    for (size_t round = 0; round < MAX_ROUNDS && changed && auto_may_grow(l); round++) {
        auto_fill(l, PATIENCE_HIGH);
        changed = false;
        for (size_t r = l->model->rule_count; r-- > 0;)
            changed |= l->model->rules[r].alive && auto_generalise_rule(l, r);
    }
    auto_exclude_keywords(l);
}
