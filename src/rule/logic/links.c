#include "rule/logic/links.h"

typedef struct {
    size_t parameter_count;
    link_list *links;
} linker;

/* Adds to `guard` that a term which it replaces is defined. */
static formula_term link_term(formula_store *store, const linker *l, formula_term term,
                              const formula **guard) {
    if (!term.offset || term.base < FORMULA_PARAMETER || term.base >= FORMULA_VARIABLES)
        return term;
    parameter_link link = {term.base - FORMULA_PARAMETER, term.offset};
    size_t number = 0;
    while (number < l->links->count && memcmp(&l->links->items[number], &link, sizeof link) != 0)
        number++;
    if (store->status == EDUCE_OK && l->parameter_count + number == FORMULA_MAX_PARAMETERS)
        store->status = job_fail(store->job, EDUCE_LIMIT,
                                 "the rule compares more than %d parameters and offsets from them",
                                 FORMULA_MAX_PARAMETERS);
    if (store->status == EDUCE_OK && number == l->links->count)
        store->status = VEC_PUSH(store->job, *l->links, link);
    if (store->status != EDUCE_OK)
        return term;
    *guard = formula_and(store, *guard, formula_defined(store, term));
    return term_at((uint32_t)(FORMULA_PARAMETER + l->parameter_count + number), 0);
}

static const formula *link_atom(formula_store *store, const formula *node, void *context) {
    if (node->kind != FORMULA_ORDER)
        return node;
    const formula *guard = formula_constant(true);
    formula_term left = link_term(store, context, node->left, &guard);
    formula_term right = link_term(store, context, node->right, &guard);
    return formula_and(store, guard, formula_order(store, left, node->relation, right));
}

educe_status formula_link_offsets(formula_store *store, const formula *prepared,
                                  size_t parameter_count, link_list *links, const formula **out) {
    *out = formula_rewrite(store, prepared, link_atom, &(linker){parameter_count, links});
    return formula_check(store);
}
