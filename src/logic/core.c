/* Builders for the core language. A quantifier goes as far inward as it can, because projection is
 * the one step that can take exponential time. */
#include "logic/core.h"

void core_program_release(core_program *core) {
    formula_store_release(&core->store);
    free(core->letters.items);
    free(core->is_condition.items);
}

const formula *core_or(formula_store *store, const formula *left, const formula *right) {
    left = formula_not(store, left);
    return formula_not(store, formula_and(store, left, formula_not(store, right)));
}

/* Pushes the conjuncts that do not mention the variables, and returns the conjunction of the rest.
 */
static const formula *split_conjuncts(formula_store *store, const formula *body, uint64_t positions,
                                      uint64_t sets) {
    if (body->kind != FORMULA_AND)
        return body;
    size_t inner = 0;
    for (int wanted = 0; wanted < 2; wanted++) {
        inner = store->stack.count;
        for (uint32_t i = 0; i < body->part_count; i++)
            if (((body->parts[i]->positions & positions) || (body->parts[i]->sets & sets)) ==
                wanted)
                formula_push(store, body->parts[i]);
    }
    return formula_join_pushed(store, FORMULA_AND, inner);
}

static const formula *exists_in_each_disjunct(formula_store *store, formula_memo *memo,
                                              uint32_t variable, const formula *none) {
    size_t height = store->stack.count;
    for (uint32_t i = 0; i < none->part_count; i++) {
        const formula *disjunct = formula_not(store, none->parts[i]);
        formula_push(store, formula_not(store, core_exists(store, memo, variable, disjunct)));
    }
    return formula_not(store, formula_join_pushed(store, FORMULA_AND, height));
}

const formula *core_exists(formula_store *store, formula_memo *memo, uint32_t variable,
                           const formula *body) {
    const formula *plain = formula_exists(store, variable, body);
    const formula *known = formula_memo_get(memo, plain);
    if (known || store->status != EDUCE_OK)
        return known ? known : plain;
    if (!(body->positions & formula_bit(variable)))
        return formula_and(store, body, formula_exists(store, 0, formula_constant(true)));
    size_t height = store->stack.count;
    const formula *inner = split_conjuncts(store, body, formula_bit(variable), 0);
    if (inner->kind == FORMULA_NOT && inner->parts[0]->kind == FORMULA_AND)
        formula_push(store, exists_in_each_disjunct(store, memo, variable, inner->parts[0]));
    else
        formula_push(store, formula_exists(store, variable, inner));
    return formula_memo_put(store, memo, plain, formula_join_pushed(store, FORMULA_AND, height));
}

const formula *core_exists_set(formula_store *store, uint32_t set, const formula *body) {
    size_t height = store->stack.count;
    const formula *inner = split_conjuncts(store, body, 0, formula_bit(set));
    formula_push(store, formula_exists_set(store, set, inner));
    return formula_join_pushed(store, FORMULA_AND, height);
}

static bool is_condition_afresh(core_program *core, const formula *node) {
    if (node->kind == FORMULA_TEST || node->kind == FORMULA_MEMBER)
        return node->left.offset == 0;
    if (node->kind != FORMULA_NOT && node->kind != FORMULA_AND && node->kind != FORMULA_IFF)
        return node->kind == FORMULA_FALSE || node->kind == FORMULA_TRUE;
    for (uint32_t i = 0; i < node->part_count; i++)
        if (!core_is_condition(core, node->parts[i]))
            return false;
    return true;
}

bool core_is_condition(core_program *core, const formula *node) {
    enum {
        UNKNOWN,
        NO,
        YES
    };
    formula_store *store = &core->store;
    if (__builtin_popcountll(node->positions) > 1 || store->status != EDUCE_OK ||
        !formula_note(store, VEC_RESIZE(store->job, core->is_condition, formula_total(store))))
        return false;
    if (core->is_condition.items[node->id] == UNKNOWN) {
        bool result = is_condition_afresh(core, node);
        core->is_condition.items[node->id] = result ? YES : NO;
    }
    return core->is_condition.items[node->id] == YES;
}
