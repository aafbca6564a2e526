#include "grammar/auto/table/model.h"

enum {
    LETTERS_OF_TEXT = 80
};

size_t auto_comment_end(const comment *kind, word w, size_t from) {
    if (!word_has_at(w, from, kind->open) ||
        (kind->unless.size && word_has_at(w, from, kind->unless)))
        return 0;
    for (size_t at = from + kind->open.size; at < w.size; at++) {
        if (word_has_at(w, at, kind->close))
            return at + kind->close.size;
        if (!byteset_has(&kind->body, w.at[at]))
            break;
    }
    return 0;
}

site auto_plug_site(const model *grammar, word_room *room, site where, word text) {
    const layout *spacing = &grammar->layout;
    word after = word_from(where.example, where.to);
    room->size = 0;
    room_add(room, word_part(where.example, 0, where.from));
    if (where.apart_before && where.from && text.size &&
        layout_fuses(spacing, room->at[room->size - 1], text.at[0]))
        room_add_letter(room, gap_letter(spacing->common));
    site plugged = where;
    plugged.from = room->size;
    room_add(room, text);
    plugged.to = room->size;
    bool apart = where.apart_after || (where.apart_before && !text.size);
    if (apart && room->size && after.size &&
        layout_fuses(spacing, room->at[room->size - 1], after.at[0]))
        room_add_letter(room, gap_letter(spacing->common));
    room_add(room, after);
    plugged.example = room_word(room);
    return plugged;
}

word auto_plug(const model *grammar, word_room *room, site where, word text) {
    return auto_plug_site(grammar, room, where, text).example;
}

site auto_site_of_items(const rule *owner, size_t first, size_t end) {
    site where = owner->site;
    where.from = owner->items[first].from;
    where.to = owner->items[end - 1].to;
    if (first > 0)
        where.apart_before = owner->items[first].before.apart;
    if (end < owner->item_count)
        where.apart_after = owner->items[end].before.apart;
    return where;
}

size_t auto_index_of_slot(const model *grammar, size_t slot_number) {
    const rule *owner = &grammar->rules[grammar->slots[slot_number].owner];
    size_t index = 0;
    while (owner->items[index].slot != slot_number)
        index++;
    return index;
}

bool auto_takes_text(const model *grammar, const rule_set *rules) {
    RULES_EACH (r, rules) {
        const byteset *rest = &grammar->rules[r].token.rest;
        if (byteset_has(rest, ' ') && byteset_count(*rest) >= LETTERS_OF_TEXT)
            return true;
    }
    return false;
}

bool auto_token_matches(const token_shape *pattern, word text) {
    return text.size >= pattern->least && text.size <= pattern->most &&
           byteset_has(&pattern->first, text.at[0]) &&
           byteset_within(byteset_of_word(word_from(text, 1)), pattern->rest);
}

void auto_model_copy(model *to, const model *from) {
    memcpy(to, from, offsetof(model, rules));
    for (size_t r = 0; r < from->rule_count; r++) {
        const rule *copied = &from->rules[r];
        memcpy(&to->rules[r], copied, offsetof(rule, items) + copied->item_count * sizeof(item));
    }
    memcpy(to->slots, from->slots, from->slot_count * sizeof *from->slots);
}

bool auto_model_has_room(const model *grammar) {
    size_t rules = 0, slots = 0;
    for (size_t r = 0; r < grammar->rule_count; r++)
        rules += grammar->rules[r].alive;
    for (size_t s = 0; s < grammar->slot_count; s++)
        slots += grammar->slots[s].alive;
    return rules + 4 <= MAX_RULES && slots + 4 <= MAX_SLOTS;
}

size_t auto_add_rule(model *grammar, site where) {
    size_t number = 0;
    while (number < grammar->rule_count && grammar->rules[number].alive)
        number++;
    grammar->rule_count = MAX(grammar->rule_count, number + 1);
    grammar->rules[number] = (rule){.alive = true, .serial = grammar->next_serial++, .site = where};
    return number;
}

size_t auto_add_slot(model *grammar, size_t owner, site where) {
    size_t number = 0;
    while (number < grammar->slot_count && grammar->slots[number].alive)
        number++;
    grammar->slot_count = MAX(grammar->slot_count, number + 1);
    grammar->slots[number] = (slot){.alive = true, .owner = owner, .site = where};
    return number;
}

static size_t copy_items_to_rule(model *grammar, const rule *whole, size_t first, size_t end) {
    size_t number = auto_add_rule(grammar, auto_site_of_items(whole, first, end));
    rule *part = &grammar->rules[number];
    part->spelled = whole->spelled;
    part->item_count = end - first;
    memcpy(part->items, whole->items + first, part->item_count * sizeof(item));
    part->items[0].before = (gap){0};
    for (size_t k = 0; k < part->item_count; k++)
        if (item_is_slot(part->items[k]))
            grammar->slots[part->items[k].slot].owner = number;
    return number;
}

size_t auto_factor(model *grammar, size_t number, size_t first, size_t end, size_t *part) {
    rule *whole = &grammar->rules[number];
    site where = auto_site_of_items(whole, first, end);
    if (part)
        *part = copy_items_to_rule(grammar, whole, first, end);
    size_t opened = auto_add_slot(grammar, number, where);
    whole->items[first] = (item){opened, where.from, where.to, whole->items[first].before, false};
    memmove(whole->items + first + 1, whole->items + end, (whole->item_count - end) * sizeof(item));
    whole->item_count -= end - first - 1;
    return opened;
}

cell_state auto_cell(const model *grammar, size_t slot_number, size_t rule_number) {
    const slot *row = &grammar->slots[slot_number];
    return rules_have(&row->allowed, rule_number)   ? CELL_ALLOWED
           : rules_have(&row->refused, rule_number) ? CELL_REFUSED
           : rules_have(&row->dormant, rule_number) ? CELL_DORMANT
                                                    : CELL_UNDECIDED;
}

void auto_set_cell(model *grammar, size_t slot_number, size_t rule_number, cell_state state) {
    slot *row = &grammar->slots[slot_number];
    (state == CELL_ALLOWED ? bits_set : bits_clear)(row->allowed.bits, rule_number);
    (state == CELL_REFUSED ? bits_set : bits_clear)(row->refused.bits, rule_number);
    (state == CELL_DORMANT ? bits_set : bits_clear)(row->dormant.bits, rule_number);
}

void auto_withdraw_rule(model *grammar, size_t number) {
    for (size_t s = 0; s < grammar->slot_count; s++)
        auto_set_cell(grammar, s, number, CELL_UNDECIDED);
}

void auto_collect(model *grammar) {
    uint16_t reached[MAX_SLOTS] = {ROOT_SLOT};
    size_t count = 1;
    rule_set used = {0};
    for (size_t next = 0; next < count; next++) {
        rule_set fresh = rules_minus(grammar->slots[reached[next]].allowed, used);
        used = rules_or(used, fresh);
        RULES_EACH (r, &fresh)
            for (size_t k = 0; k < grammar->rules[r].item_count; k++)
                if (item_is_slot(grammar->rules[r].items[k]))
                    reached[count++] = grammar->rules[r].items[k].slot;
    }
    for (size_t r = 0; r < grammar->rule_count; r++)
        grammar->rules[r].alive = rules_have(&used, r);
    for (size_t s = 0; s < grammar->slot_count; s++)
        grammar->slots[s].alive = false;
    for (size_t i = 0; i < count; i++) {
        slot *row = &grammar->slots[reached[i]];
        row->alive = true;
        row->refused = rules_and(row->refused, used);
        row->dormant = rules_and(row->dormant, used);
    }
}

size_t auto_rules_by_size(const model *grammar, uint16_t order[MAX_RULES]) {
    uint64_t keys[MAX_RULES];
    size_t count = 0;
    for (size_t r = 0; r < grammar->rule_count; r++) {
        const rule *listed = &grammar->rules[r];
        if (listed->alive)
            keys[count++] = site_text(listed->site).size << 48 | (uint64_t)listed->serial << 16 | r;
    }
    qsort(keys, count, sizeof *keys, compare_u64);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint16_t)keys[i];
    return count;
}

size_t auto_shortest_rule(const model *grammar, const rule_set *among) {
    size_t best = NO_RULE, best_size = SIZE_MAX;
    RULES_EACH (r, among) {
        size_t size = site_text(grammar->rules[r].site).size;
        if (size < best_size) {
            best = r;
            best_size = size;
        }
    }
    return best;
}

bool auto_is_first_of_its_row(const model *grammar, size_t slot_number) {
    const slot *row = &grammar->slots[slot_number];
    for (size_t s = 0; s < slot_number && row->alive; s++)
        if (grammar->slots[s].alive && rules_equal(&grammar->slots[s].allowed, &row->allowed))
            return false;
    return row->alive;
}
