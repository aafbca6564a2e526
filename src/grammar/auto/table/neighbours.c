#include "grammar/auto/table/neighbours.h"

enum {
    NEIGHBOURS_TRIED = 2
};

/* The kind of letter with which a neighbour's text faces the slot. */
static uint8_t facing_kind(word text, bool is_before) {
    uint8_t letter = text.at[is_before ? text.size - 1 : 0];
    byteset family = byteset_family(letter);
    return byteset_next(&family, 0);
}

/* Those rules of the neighbour are tried that face the slot with a new kind of letter. */
static bool fits_beside(learner *l, size_t s, word text, size_t neighbour, bool is_before) {
    const model *grammar = l->model;
    site own = grammar->slots[s].site, other = grammar->slots[neighbour].site;
    word_room first, second, usual;
    site plugged = auto_plug_site(grammar, &first, own, text);
    if (plugged.example.size > SHORT_WORD)
        return true;
    site moved = other;
    moved.example = plugged.example;
    if (!is_before) {
        moved.from += plugged.example.size - own.example.size;
        moved.to += plugged.example.size - own.example.size;
    }
    rule_set left = grammar->slots[neighbour].allowed;
    byteset kinds = byteset_of(facing_kind(site_text(other), is_before));
    for (size_t r; byteset_count(kinds) <= NEIGHBOURS_TRIED &&
                   (r = auto_shortest_rule(grammar, &left)) != NO_RULE;) {
        word filler = site_text(grammar->rules[r].site);
        bits_clear(left.bits, r);
        if (byteset_has(&kinds, facing_kind(filler, is_before)) ||
            auto_recall(l, auto_plug(grammar, &usual, other, filler)) == VERDICT_REJECTED)
            continue;
        byteset_add(&kinds, facing_kind(filler, is_before));
        if (!auto_ask(l, auto_plug(grammar, &second, moved, filler)))
            return false;
    }
    return true;
}

bool auto_fits_any_neighbour(learner *l, size_t slot_number, word text) {
    if (slot_number == ROOT_SLOT)
        return true;
    const rule *owner = &l->model->rules[l->model->slots[slot_number].owner];
    size_t index = auto_index_of_slot(l->model, slot_number);
    return (index == 0 || !item_is_slot(owner->items[index - 1]) ||
            fits_beside(l, slot_number, text, owner->items[index - 1].slot, true)) &&
           (index + 1 == owner->item_count || !item_is_slot(owner->items[index + 1]) ||
            fits_beside(l, slot_number, text, owner->items[index + 1].slot, false));
}
