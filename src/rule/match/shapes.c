/* An automaton must remember every open tuple in the window. Planes need one pass for each shape.
 */
#include "rule/match/shapes.h"

#include "rule/stream/reach.h"
#include "rule/stream/unquantify.h"

enum {
    MOST_SHAPES = 2000,
    FARTHEST = FORMULA_MAX_OFFSET / 2
};

static bool find_range(formula_store *store, const formula *body, uint32_t arity, uint32_t variable,
                       offset_range *range) {
    for (uint32_t other = 1; other < arity; other++)
        if (other != variable)
            body = formula_exists(store, other, body);
    body = formula_exists(store, variable, body);
    return body->kind == FORMULA_EXISTS && reach_of_witness(store, body, range) &&
           range->low <= range->high && MAX(-range->low, range->high) <= FARTHEST;
}

static const formula *notice_quantifier(formula_store *store, const formula *node, void *found) {
    (void)store;
    *(bool *)found |= node->kind == FORMULA_EXISTS || node->kind == FORMULA_EXISTS_SET ||
                      (node->kind == FORMULA_COUNT && !formula_counts_alone(node));
    return node;
}

/* The digits of `number` are the offsets. */
static const formula *nth_shape(formula_store *store, const formula *body, uint32_t arity,
                                const offset_range *ranges, int64_t number) {
    for (uint32_t variable = 1; variable < arity; variable++) {
        int64_t width = ranges[variable].high - ranges[variable].low + 1;
        formula_term term = term_at(0, (int32_t)(ranges[variable].low + number % width));
        body = formula_replace(store, body, variable, term);
        body = formula_and(store, body, formula_defined(store, term));
        number /= width;
    }
    return body;
}

educe_status match_find_shapes(formula_store *store, const formula *body, uint32_t arity,
                               formula_list *shapes) {
    offset_range ranges[FORMULA_MAX_LOCALS];
    int64_t count = 1;
    for (uint32_t variable = 1; variable < arity; variable++) {
        if (!find_range(store, body, arity, variable, &ranges[variable]))
            return formula_check(store);
        count *= ranges[variable].high - ranges[variable].low + 1;
        if (count > MOST_SHAPES)
            return EDUCE_OK;
    }
    bool needs_automaton = false;
    for (int64_t number = 0; number < count && !needs_automaton; number++) {
        const formula *shape;
        TRY(formula_unquantify(store, nth_shape(store, body, arity, ranges, number), &shape));
        formula_rewrite(store, shape, notice_quantifier, &needs_automaton);
        TRY(VEC_PUSH(store->job, *shapes, shape));
    }
    shapes->count = needs_automaton ? 0 : shapes->count;
    return formula_check(store);
}
