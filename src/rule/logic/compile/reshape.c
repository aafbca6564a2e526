/* Equivalent formulas that suit a letter policy better. */
#include "rule/logic/compile/core.h"

enum {
    WIDEST_IMPLIED_WINDOW = 1 << 16,
    NEAREST_FAR_OFFSET = -10
};

/* A run or a distance is settled after so many steps, and so is a window even without `within`. */
static const formula *imply_window(formula_store *store, const formula *node, void *unused) {
    (void)unused;
    count_spec count = node->count;
    uint64_t reach = ((uint64_t)count.number + 1) * count.step;
    if (node->kind != FORMULA_COUNT || node->parts[0]->kind != FORMULA_TRUE ||
        !node->parts[1]->bounded || count.within || count.modulus || reach > WIDEST_IMPLIED_WINDOW)
        return node;
    const formula *stop_exists = formula_constant(true);
    if (count.stop_required && count.relation == RELATION_AT_LEAST) {
        count.number = 0;
        stop_exists =
            formula_count(store, node->left, count, node->variable, node->parts[0], node->parts[1]);
        count.number = node->count.number;
        count.stop_required = false;
    }
    count.within = (uint32_t)reach;
    return formula_and(
        store, stop_exists,
        formula_count(store, node->left, count, node->variable, node->parts[0], node->parts[1]));
}

static bool tests_at(const formula *part, uint32_t variable) {
    return part->kind == FORMULA_TEST && part->left.base == variable;
}

/* Alone, a test n letters back takes 2^n states, though a whole word there takes about n. Tests
 * that look ahead from the farthest one are built together, as in Knuth, Morris and Pratt's search.
 */
static const formula *test_from_farthest(formula_store *store, const formula *node, void *unused) {
    (void)unused;
    formula_term farthest = term_at(TERM_FIRST, NEAREST_FAR_OFFSET + 1);
    for (uint32_t i = 0; node->kind == FORMULA_AND && i < node->part_count; i++) {
        formula_term term = node->parts[i]->left;
        if (node->parts[i]->kind == FORMULA_TEST && term.base < FORMULA_PARAMETER &&
            term.offset < farthest.offset)
            farthest = term;
    }
    if (farthest.base == TERM_FIRST)
        return node;
    size_t others = store->stack.count;
    for (uint32_t i = 0; i < node->part_count; i++)
        if (!tests_at(node->parts[i], farthest.base) || node->parts[i]->left.offset > 0)
            formula_push(store, node->parts[i]);
    size_t tests = store->stack.count;
    uint32_t start = formula_fresh(store, formula_bit(farthest.base));
    formula_push(store, formula_order(store, term_at(start, 0), RELATION_EQUAL, farthest));
    for (uint32_t i = 0; i < node->part_count; i++) {
        const formula *part = node->parts[i];
        if (tests_at(part, farthest.base) && part->left.offset <= 0)
            formula_push(store,
                         formula_test(store, term_at(start, part->left.offset - farthest.offset),
                                      part->test));
    }
    bool is_word = store->stack.count - tests > 3;
    formula_push(store,
                 formula_exists(store, start, formula_join_pushed(store, FORMULA_AND, tests)));
    const formula *reshaped = formula_join_pushed(store, FORMULA_AND, others);
    return is_word ? reshaped : node;
}

const formula *core_reshape(formula_store *store, const formula *prepared, letter_policy policy) {
    if (policy >= LETTERS_UNARY)
        return prepared;
    return formula_rewrite(store, prepared,
                           policy == LETTERS_WINDOWS ? imply_window : test_from_farthest, NULL);
}
