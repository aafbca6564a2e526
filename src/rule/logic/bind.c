/* Binding replaces each atom that mentions a parameter.
 *
 * Order is decided by file rank, so `z < y` is a test of z's rank. Every other use holds only in
 * the parameter's own record, and becomes "some position w has the parameter's rank, and ...". */
#include "rule/logic/bind.h"

static const formula *rank_test(formula_store *store, formula_term term, letter_kind kind,
                                uint64_t rank) {
    return formula_test(store, term, &(letter_test){.kind = kind, .rank = rank});
}

static const formula *compare_rank(formula_store *store, formula_term term,
                                   formula_relation relation, uint64_t rank) {
    bool by_equality = relation == RELATION_EQUAL || relation == RELATION_UNEQUAL;
    bool counts_rank_below = relation == RELATION_AT_MOST || relation == RELATION_GREATER;
    const formula *test = rank_test(
        store, term, by_equality ? LETTER_RANK_EQUAL : LETTER_RANK_BELOW, rank + counts_rank_below);
    if (relation <= RELATION_EQUAL)
        return test;
    return formula_and(store, formula_defined(store, term), formula_not(store, test));
}

/* The atom as it reads inside the record of the parameter `term`. */
static const formula *in_own_record(formula_store *store, const formula *atom, formula_term term,
                                    const parameter_values *values) {
    uint32_t stand_in = formula_fresh(store, atom->positions);
    const formula *found = rank_test(store, term_at(stand_in, 0), LETTER_RANK_EQUAL,
                                     values->ranks[term.base - FORMULA_PARAMETER]);
    const formula *moved = formula_replace(store, atom, term.base, term_at(stand_in, 0));
    return formula_exists(store, stand_in, formula_and(store, found, moved));
}

static const formula *all_in_own_record(formula_store *store, const formula *atom,
                                        const parameter_values *values) {
    formula_term left = atom->left, right = atom->right;
    bool has_right = formula_term_count(atom) == 2 && right.base != left.base;
    if (term_is_parameter(left))
        atom = in_own_record(store, atom, left, values);
    if (has_right && term_is_parameter(right))
        atom = in_own_record(store, atom, right, values);
    return atom;
}

/* Whether the term is defined, and then its rank. */
static bool locate(formula_store *store, const parameter_values *values, formula_term term,
                   uint64_t *rank) {
    uint32_t parameter = term.base - FORMULA_PARAMETER;
    bool defined = true;
    *rank = values->ranks[parameter];
    if (term.offset && store->status == EDUCE_OK)
        formula_note(store, values->neighbour(store->job, values->context, parameter, term.offset,
                                              &defined, rank));
    return defined;
}

static const formula *bind_order(formula_store *store, const formula *atom,
                                 const parameter_values *values) {
    formula_term other = atom->left, parameter = atom->right;
    formula_relation relation = atom->relation;
    if (!term_is_parameter(parameter)) {
        other = atom->right;
        parameter = atom->left;
        relation = relation_mirror(relation);
    }
    uint64_t rank, other_rank;
    bool defined = locate(store, values, parameter, &rank);
    if (!term_is_parameter(other))
        return defined ? compare_rank(store, other, relation, rank) : formula_constant(false);
    defined &= locate(store, values, other, &other_rank);
    return formula_constant(defined &&
                            relation_holds(relation, (int64_t)other_rank, (int64_t)rank));
}

static const formula *bind_node(formula_store *store, const formula *node, void *context) {
    const parameter_values *values = context;
    unsigned terms = formula_term_count(node);
    bool left = terms >= 1 && term_is_parameter(node->left);
    bool right = terms == 2 && term_is_parameter(node->right);
    if (!left && !right)
        return node;
    if (node->kind == FORMULA_ORDER) {
        bool has_offset = (left && node->left.offset) || (right && node->right.offset);
        bool needs_record = left && right && node->relation == RELATION_EQUAL;
        if (!needs_record && (!has_offset || values->neighbour))
            return bind_order(store, node, values);
    }
    if (node->kind == FORMULA_DEFINED && values->neighbour)
        return formula_constant(locate(store, values, node->left, &(uint64_t){0}));
    if (node->kind == FORMULA_TEST && values->passes) {
        bool passed = false;
        formula_note(store, values->passes(store->job, values->context,
                                           node->left.base - FORMULA_PARAMETER, node->left.offset,
                                           node->test, &passed));
        return formula_constant(passed);
    }
    if (node->kind == FORMULA_COMPARE && values->compares) {
        bool holds = false;
        formula_note(store, values->compares(store->job, values->context, node, &holds));
        return formula_constant(holds);
    }
    return all_in_own_record(store, node, values);
}

educe_status formula_bind(formula_store *store, const formula *prepared,
                          const parameter_values *values, const formula **out) {
    parameter_values context = *values;
    *out = formula_rewrite(store, prepared, bind_node, &context);
    return formula_check(store);
}
