#include "rule/logic/blind.h"

#include "base/bits.h"

static bool is_bare_variable(formula_term term) {
    return !term.offset && term.base < FORMULA_VARIABLES;
}

/* Two parameters at one position are "equal" only when seen from their own record. */
static bool is_blind_order(const formula *atom) {
    return is_bare_variable(atom->left) && is_bare_variable(atom->right) &&
           (atom->relation != RELATION_EQUAL || atom->positions & formula_bit(0));
}

static bool is_blind(const formula *f, uint64_t *known) {
    if (f->positions == formula_bit(0) || bits_get(known, f->id))
        return true;
    bits_set(known, f->id);
    switch (f->kind) {
    case FORMULA_TEST:
    case FORMULA_DEFINED:
        return f->positions != 0;
    case FORMULA_ORDER:
        return is_blind_order(f) && f->left.base != f->right.base;
    case FORMULA_NOT:
    case FORMULA_AND:
    case FORMULA_OR:
    case FORMULA_IFF:
        for (uint32_t i = 0; i < f->part_count; i++)
            if (!is_blind(f->parts[i], known))
                return false;
        return true;
    default:
        return false;
    }
}

educe_status formula_is_blind(formula_store *store, const formula *prepared, bool *blind) {
    AUTO_FREE uint64_t *known = NULL;
    TRY(ALLOCATE(store->job, known, bits_words(formula_total(store))));
    /* The root is never a letter, so it must itself be a connective or a comparison. */
    *blind = __builtin_popcountll(prepared->positions) > 1 && is_blind(prepared, known);
    return EDUCE_OK;
}
