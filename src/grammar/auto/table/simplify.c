#include "grammar/auto/table/simplify.h"

#include "grammar/auto/table/table.h"

/* A cell that was needed when it was filled may have been overtaken by a wider rule. */
static void drop_idle_cell(learner *l, size_t s, size_t r) {
    auto_set_cell(l->model, s, r, CELL_DORMANT);
    auto_changed(l);
    bool is_idle = auto_is_parsed_anyway(l, s, r);
    auto_set_cell(l->model, s, r, CELL_ALLOWED);
    if (is_idle) {
        auto_begin_edit(l);
        auto_set_cell(l->model, s, r, CELL_DORMANT);
        if (auto_count_losses(l, r, false, 0))
            auto_set_cell(l->model, s, r, CELL_ALLOWED);
    }
    auto_changed(l);
}

static void drop_idle_cells(learner *l) {
    uint16_t order[MAX_RULES];
    for (size_t i = auto_rules_by_size(l->model, order); i-- > 0 && !auto_stopped(l);)
        for (size_t s = l->model->slot_count; s-- > 0;)
            if (l->model->slots[s].alive && auto_cell(l->model, s, order[i]) == CELL_ALLOWED &&
                rules_count(l->model->slots[s].allowed) > 1)
                drop_idle_cell(l, s, order[i]);
    auto_clean(l);
}

static bool could_become(const slot *row, const rule_set *rules) {
    rule_set possible = rules_or(row->allowed, row->dormant);
    if (!row->alive || !rules_within(&row->allowed, rules) || rules_meet(&row->refused, rules))
        return false;
    /* A few undecided cells may come along, and are left to the self-test. */
    return 8 * rules_count(rules_minus(*rules, possible)) <= rules_count(*rules);
}

/* The slot that is not settled and whose rules most others could have by waking dormant cells. */
static size_t most_wanted_row(const model *grammar, const uint64_t *settled) {
    size_t best = NO_SLOT, best_count = 0;
    for (size_t s = 0; s < grammar->slot_count; s++) {
        if (!grammar->slots[s].alive || bits_get(settled, s))
            continue;
        size_t count = 0;
        for (size_t other = 0; other < grammar->slot_count; other++)
            count += !bits_get(settled, other) &&
                     could_become(&grammar->slots[other], &grammar->slots[s].allowed);
        if (count > best_count) {
            best = s;
            best_count = count;
        }
    }
    return best;
}

static void try_row(learner *l, size_t s, rule_set rules) {
    slot *row = &l->model->slots[s], before = *row;
    if (rules_equal(&row->allowed, &rules))
        return;
    row->allowed = rules;
    row->dormant = rules_minus(row->dormant, rules);
    auto_changed(l);
    if (!auto_avoids_faults(l))
        *row = before;
    auto_changed(l);
}

static void unify_rows(learner *l) {
    model *grammar = l->model;
    uint64_t settled[MAX_SLOTS / 64] = {0};
    for (size_t leader; (leader = most_wanted_row(grammar, settled)) != NO_SLOT;) {
        rule_set rules = grammar->slots[leader].allowed;
        for (size_t s = 0; s < grammar->slot_count; s++)
            if (!bits_get(settled, s) && could_become(&grammar->slots[s], &rules)) {
                try_row(l, s, rules);
                bits_set(settled, s);
            }
    }
}

void auto_simplify(learner *l) {
    for (size_t r = 0; r < l->model->rule_count; r++)
        l->model->rules[r].needed = false;
    auto_prune(l);
    drop_idle_cells(l);
    unify_rows(l);
}
