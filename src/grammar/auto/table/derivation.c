#include "grammar/auto/table/derivation.h"

byteset auto_before_item(const learner *l, const rule *owner, size_t index, byteset starts,
                         byteset ends) {
    byteset found = {0};
    BYTESET_EACH (from, &starts) {
        byteset reached = auto_chart_after_item(l->chart, owner, index, byteset_of(from));
        if (!byteset_is_empty(byteset_and(reached, ends)))
            byteset_add(&found, from);
    }
    return found;
}

byteset auto_before_gap(const learner *l, gap kind, byteset starts, byteset ends) {
    if (!kind.allowed)
        return byteset_and(starts, ends);
    byteset found = {0};
    BYTESET_EACH (from, &starts)
        if (!byteset_is_empty(
                byteset_and(auto_chart_after_gap(l->chart, kind, byteset_of(from)), ends)))
            byteset_add(&found, from);
    return found;
}

gap *auto_gap_before(model *grammar, derived part) {
    return part.owner == NO_RULE ? &grammar->lead
                                 : &grammar->rules[part.owner].items[part.index].before;
}

/* Finds where each item of the rule lies, given that the rule spans the part. */
static void align(const learner *l, derived whole, derived *items) {
    const rule *owner = &l->model->rules[whole.filler];
    byteset gap_starts[MAX_ITEMS], starts[MAX_ITEMS], reached = byteset_of(whole.from);
    for (size_t k = 0; k < owner->item_count; k++) {
        gap_starts[k] = reached;
        starts[k] = auto_chart_after_gap(l->chart, owner->items[k].before, reached);
        reached = auto_chart_after_item(l->chart, owner, k, starts[k]);
    }
    for (size_t k = owner->item_count, to = whole.to; k-- > 0; to = items[k].gap_from) {
        byteset froms = auto_before_item(l, owner, k, starts[k], byteset_of(to));
        size_t from = byteset_last(&froms);
        froms = auto_before_gap(l, owner->items[k].before, gap_starts[k], byteset_of(from));
        items[k] = (derived){.owner = whole.filler,
                             .index = k,
                             .slot = owner->items[k].slot,
                             .filler = NO_RULE,
                             .gap_from = byteset_next(&froms, 0),
                             .from = from,
                             .to = to,
                             .depth = whole.depth + 1};
    }
}

static size_t find_filler(const learner *l, derived part) {
    rule_set fitting = {0};
    RULES_EACH (r, &l->model->slots[part.slot].allowed) {
        byteset ends = auto_chart_rule_ends(l->chart, r, part.from);
        if (byteset_has(&ends, part.to))
            bits_set(fitting.bits, r);
    }
    return auto_shortest_rule(l->model, &fitting);
}

static void add_part(const learner *l, derived part, derivation *tree) {
    if (part.slot != NO_SLOT)
        part.filler = find_filler(l, part);
    size_t number = tree->count++;
    if (part.filler != NO_RULE) {
        derived items[MAX_ITEMS];
        align(l, part, items);
        for (size_t k = 0; k < l->model->rules[part.filler].item_count; k++)
            add_part(l, items[k], tree);
    }
    part.end = tree->count;
    tree->parts[number] = part;
}

bool auto_derive(learner *l, word w, derivation *tree) {
    tree->count = 0;
    if (w.size > SHORT_WORD || !auto_parses(l, w))
        return false;
    byteset starts = auto_chart_after_gap(l->chart, l->model->lead, byteset_of(0));
    BYTESET_EACH (from, &starts) {
        byteset ends = auto_chart_slot_ends(l->chart, ROOT_SLOT, from);
        ends = auto_before_gap(l, l->model->trail, ends, byteset_of(w.size));
        if (byteset_is_empty(ends))
            continue;
        derived root = {.owner = NO_RULE, .from = from, .to = byteset_next(&ends, 0)};
        add_part(l, root, tree);
        return true;
    }
    return false;
}
