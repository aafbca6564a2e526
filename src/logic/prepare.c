/* Makes a parsed formula ready for data of one unit. */
#include "logic/formula.h"
#include "sequence/letters/characters.h"

static const formula *spell_out(formula_store *store, const formula *starts, educe_unit unit) {
    if (unit != EDUCE_UNIT_BYTE && unit != EDUCE_UNIT_CHAR && unit != EDUCE_UNIT_BASE)
        return formula_fail(store, EDUCE_BAD_INPUT,
                            "'starts' needs the unit byte, char or base; to test how a line, word "
                            "or cell begins, write: is /^.../");
    const letter_test *whole = starts->test;
    formula_term term = starts->left;
    if (!whole->size)
        return formula_defined(store, term);
    size_t height = store->stack.count;
    for (size_t at = 0; at < whole->size && store->status == EDUCE_OK; term.offset++) {
        letter_test letter = {.kind = LETTER_TEXT, .text = whole->text + at, .size = 1};
        if (unit == EDUCE_UNIT_CHAR)
            letter.size = seq_decode(letter.text, whole->size - at, &(uint32_t){0});
        formula_push(store, formula_test(store, term, &letter));
        at += letter.size;
    }
    return formula_join_pushed(store, FORMULA_AND, height);
}

static const formula *both_defined_if(formula_store *store, const formula *atom, bool holds) {
    if (!holds)
        return formula_constant(false);
    const formula *left = formula_defined(store, atom->left);
    return formula_and(store, left, formula_defined(store, atom->right));
}

/* `term` is at the edge if it has no neighbour in the direction `outward`, and otherwise inside. */
static const formula *compare_with_edge(formula_store *store, formula_term term,
                                        formula_relation relation, int outward) {
    const formula *inside = formula_defined(store, term_at(term.base, term.offset + outward));
    bool at_edge = relation_holds(relation, 0, 0);
    const formula *holds = formula_constant(at_edge);
    if (at_edge != relation_holds(relation, 0, outward))
        holds = at_edge ? formula_not(store, inside) : inside;
    return formula_and(store, formula_defined(store, term), holds);
}

static bool is_edge(formula_term term) {
    return term.base >= TERM_FIRST && term.offset == 0;
}

/* A parameter may lie in another record, so it is left alone. */
static const formula *simplify_order(formula_store *store, const formula *atom) {
    formula_term left = atom->left, right = atom->right;
    if (term_is_parameter(left) || term_is_parameter(right))
        return atom;
    if (left.base == right.base)
        return both_defined_if(store, atom,
                               relation_holds(atom->relation, left.offset, right.offset));
    if (abs(left.offset + right.offset) == FORMULA_MAX_OFFSET)
        return atom;
    if (is_edge(right))
        return compare_with_edge(store, left, atom->relation, right.base == TERM_FIRST ? -1 : 1);
    if (is_edge(left))
        return compare_with_edge(store, right, relation_mirror(atom->relation),
                                 left.base == TERM_FIRST ? -1 : 1);
    return atom;
}

static const formula *prepare_node(formula_store *store, const formula *node, void *context) {
    educe_unit unit = *(const educe_unit *)context;
    if (node->kind == FORMULA_STARTS)
        return spell_out(store, node, unit);
    if (node->kind == FORMULA_ORDER)
        return simplify_order(store, node);
    if (node->kind == FORMULA_MODULO && node->left.base == node->right.base &&
        !term_is_parameter(node->left)) {
        int64_t excess = (int64_t)node->left.offset - node->right.offset - node->remainder;
        return both_defined_if(store, node, excess % node->modulus == 0);
    }
    if (node->kind == FORMULA_TEST && node->test->column && unit != EDUCE_UNIT_ROW &&
        unit != EDUCE_UNIT_WORD)
        return formula_fail(store, EDUCE_BAD_INPUT,
                            "the column '%s' needs a table; is --unit row missing?",
                            node->test->column);
    return node;
}

educe_status formula_prepare(formula_store *store, const formula *original, educe_unit unit,
                             const formula **out) {
    *out = formula_rewrite(store, original, prepare_node, &unit);
    return formula_check(store);
}
