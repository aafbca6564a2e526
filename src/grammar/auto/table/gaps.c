#include "grammar/auto/table/gaps.h"

#include "grammar/auto/table/atoms.h"
#include "grammar/auto/table/derivation.h"

/* A bit of everything that is allowed, and more than the one space that a literal may be. */
static void add_gap_text(const learner *l, word_room *room, uint8_t allowed) {
    const layout *spacing = &l->model->layout;
    for (const char *blank = GAP_LETTERS; *blank; blank++)
        if (allowed & gap_bit(*blank))
            room_add_letter(room, *blank);
    if (allowed == GAP_SPACE)
        room_add_letter(room, ' ');
    for (size_t c = 0; c < spacing->comment_count && (allowed & GAP_COMMENT); c++)
        room_add(room, spacing->comments[c].example);
}

static word with_gap_text(const learner *l, word_room *room, word example, size_t at,
                          uint8_t allowed) {
    word_room text = {.size = 0};
    add_gap_text(l, &text, allowed);
    return room_splice(room, example, at, at, room_word(&text));
}

static bool takes_gap_text(learner *l, word example, size_t at, uint8_t allowed) {
    word_room room;
    return auto_ask(l, with_gap_text(l, &room, example, at, allowed));
}

/* Literal white space inside the rule, which a gap could stand for. */
static bool is_spacer(const learner *l, const rule *owner, size_t index) {
    return index > 0 && index + 1 < owner->item_count &&
           (gap_bit(item_text(owner, index).at[0]) & l->model->layout.common) &&
           !is_blank(item_text(owner, index - 1).at[0]);
}

/* Puts a common gap before each of the items, or in the place of those that are spacers. */
static bool takes_common_gaps(learner *l, const void *context, byteset indices) {
    const rule *owner = context;
    word_room room = {.size = 0};
    size_t copied = 0;
    BYTESET_EACH (k, &indices) {
        room_add(&room, word_part(owner->site.example, copied, owner->items[k].from));
        add_gap_text(l, &room, l->model->layout.common);
        copied = is_spacer(l, owner, k) ? owner->items[k].to : owner->items[k].from;
    }
    room_add(&room, word_from(owner->site.example, copied));
    return auto_ask(l, room_word(&room));
}

/* Adds the blanks that are accepted at a place, where `known` is what is allowed for sure. */
static uint8_t find_blanks(learner *l, word example, size_t at, uint8_t known) {
    uint8_t common = l->model->layout.common;
    if (!known && (!common || !takes_gap_text(l, example, at, GAP_SPACE)))
        return 0;
    uint8_t allowed = known | GAP_SPACE;
    for (const char *blank = GAP_LETTERS; *blank; blank++) {
        uint8_t bit = gap_bit(*blank);
        bool worth_trying = (common & bit) || byteset_has(&l->sample_letters, *blank);
        if (!(allowed & bit) && worth_trying && takes_gap_text(l, example, at, bit))
            allowed |= bit;
    }
    return allowed;
}

static void turn_spacer_into_gap(learner *l, rule *owner, size_t index) {
    item spacer = owner->items[index];
    word example = owner->site.example;
    word_room room;
    bool fuses =
        layout_fuses(&l->model->layout, example.at[spacer.from - 1], example.at[spacer.to]);
    memmove(owner->items + index, owner->items + index + 1,
            (--owner->item_count - index) * sizeof(item));
    owner->items[index].before =
        (gap){.allowed = find_blanks(l, example, spacer.from, l->model->layout.common),
              .required = !fuses && !auto_ask(l, room_splice(&room, example, spacer.from, spacer.to,
                                                             word_of(""))),
              .apart = true};
}

static gap find_gap(learner *l, word example, size_t at, bool takes_common) {
    const layout *spacing = &l->model->layout;
    return (gap){.allowed = find_blanks(l, example, at, takes_common ? spacing->common : 0),
                 .apart = takes_common && !layout_fuses_at(spacing, example, at)};
}

void auto_learn_gaps(learner *l, size_t rule_number) {
    rule *owner = &l->model->rules[rule_number];
    if (!l->model->layout.common)
        return;
    byteset candidates = {0}, spacers = {0};
    byteset in_quotes = auto_places_in_quotes(l, owner->site.example);
    for (size_t k = 1; k < owner->item_count; k++) {
        if (byteset_has(&in_quotes, owner->items[k].from))
            continue;
        if (is_spacer(l, owner, k))
            byteset_add(&spacers, k);
        if (!byteset_has(&spacers, k - 1))
            byteset_add(&candidates, k);
    }
    byteset common = auto_sift(l, candidates, takes_common_gaps, owner);
    for (size_t k = owner->item_count; k-- > 1;) {
        bool is_common = byteset_has(&common, k);
        if (is_common && byteset_has(&spacers, k))
            turn_spacer_into_gap(l, owner, k);
        else if (byteset_has(&candidates, k))
            owner->items[k].before =
                find_gap(l, owner->site.example, owner->items[k].from, is_common);
    }
    auto_changed(l);
}

void auto_learn_outer_gaps(learner *l) {
    model *grammar = l->model;
    word example = grammar->slots[ROOT_SLOT].site.example;
    uint8_t common = grammar->layout.common;
    if (!common)
        return;
    grammar->lead = find_gap(l, example, 0, takes_gap_text(l, example, 0, common));
    grammar->trail =
        find_gap(l, example, example.size, takes_gap_text(l, example, example.size, common));
}

static void close_if_idle(learner *l, gap *kind, word example, size_t at) {
    if (!kind->allowed || kind->required)
        return;
    gap open = *kind;
    word_room room;
    *kind = (gap){0};
    if (!auto_parses(l, example) ||
        !auto_parses(l, with_gap_text(l, &room, example, at, open.allowed)))
        *kind = open;
}

void auto_close_idle_gaps(learner *l, size_t rule_number) {
    rule *owner = &l->model->rules[rule_number];
    for (size_t k = 1; k < owner->item_count; k++)
        close_if_idle(l, &owner->items[k].before, owner->site.example, owner->items[k].from);
}

static bool takes_spaces(learner *l, const void *context, byteset places) {
    word_room room;
    return auto_ask(l, auto_with_spaces(&room, *(const word *)context, places));
}

word auto_with_spaces(word_room *room, word w, byteset places) {
    room->size = 0;
    for (size_t at = 0; at < w.size; at++) {
        if (byteset_has(&places, at))
            room_add_letter(room, ' ');
        room_add_letter(room, w.at[at]);
    }
    return room_word(room);
}

byteset auto_find_tight_places(learner *l, word w) {
    byteset places = {0};
    for (size_t at = 1; at < w.size && l->model->layout.common; at++)
        if (!is_blank(w.at[at - 1]) && !is_blank(w.at[at]))
            byteset_add(&places, at);
    places = byteset_minus(places,
                           byteset_or(auto_places_in_keywords(l, w), auto_places_in_quotes(l, w)));
    return byteset_minus(places, auto_sift(l, places, takes_spaces, &w));
}

/* The gap that covers the place in the derivation of a word, or NULL. */
static gap *gap_at(learner *l, word w, size_t place, word *example, size_t *at) {
    derivation tree;
    if (!auto_derive(l, w, &tree))
        return NULL;
    if (place <= tree.parts[0].from || place >= tree.parts[0].to) {
        *example = l->model->slots[ROOT_SLOT].site.example;
        *at = place <= tree.parts[0].from ? 0 : example->size;
        return *at ? &l->model->trail : &l->model->lead;
    }
    for (size_t i = 1; i < tree.count; i++) {
        derived part = tree.parts[i];
        if (part.index && part.gap_from <= place && place <= part.from) {
            *example = l->model->rules[part.owner].site.example;
            *at = l->model->rules[part.owner].items[part.index].from;
            return auto_gap_before(l->model, part);
        }
    }
    return NULL;
}

bool auto_widen_gap(learner *l, word w) {
    const layout *spacing = &l->model->layout;
    word_room room;
    word example;
    size_t at;
    for (size_t place = 0; place < w.size; place++) {
        uint8_t bit = gap_bit(w.at[place]);
        gap *kind = NULL;
        if (bit)
            kind = gap_at(l, room_splice(&room, w, place, place + 1, word_of("")), place, &example,
                          &at);
        else if (layout_fuses_at(spacing, w, place))
            kind =
                gap_at(l, room_splice(&room, w, place, place, word_of(" ")), place, &example, &at);
        if (!kind || (bit && !(kind->allowed && takes_gap_text(l, example, at, bit))))
            continue;
        gap narrow = *kind;
        kind->allowed |= bit;
        kind->apart &= bit != 0;
        if (auto_parses(l, w))
            return true;
        *kind = narrow;
    }
    return false;
}
