/* Quantifier elimination for the everyday part of the language.
 *
 * A quantifier moves inward, past the conjuncts that do not mention its variable, into the cases of
 * a disjunction, and past another quantifier if that helps. An equation removes it. When its
 * variable is tied to just one other, by primitive conditions, tether.h turns it into a count.
 * Failing that, one that is confined to a short range is written out as a disjunction.
 *
 * Cases multiply, so each quantifier has a budget. One that cannot be eliminated stays as it was
 * written, for the automaton. */
#include "rule/stream/unquantify.h"

#include "rule/stream/reach.h"
#include "rule/stream/tether.h"

enum {
    BUDGET = 2000,
    MOST_DEPTH = 100,
    MOST_UNROLLED = 1000,
    UNROLLING_BUDGET = 50000,
    MOST_RESIDUES = 8
};

typedef struct {
    formula_store *store;
    formula_memo rewritten, simplified;
    int budget, depth;
    size_t kept; /* quantifiers that could not be eliminated */
} eliminator;

/* Whether a quantifier may stay, over primitive conditions, or must go. */
typedef enum {
    MAY_STAY,
    MUST_GO
} demand;

static const formula *rewrite(eliminator *work, const formula *original);
static const formula *push(eliminator *work, uint32_t variable, const formula *body, demand wanted);

/* The connective `kind` over the negations of the parts. */
static const formula *negate_parts(formula_store *store, const formula *whole, formula_kind kind) {
    size_t height = store->stack.count;
    for (uint32_t i = 0; i < whole->part_count; i++)
        formula_push(store, formula_not(store, whole->parts[i]));
    return formula_join_pushed(store, kind, height);
}

static const formula *iff_cases(formula_store *store, const formula *left, const formula *right) {
    const formula *both = formula_and(store, left, right);
    const formula *not_left = formula_not(store, left);
    return formula_or(store, both, formula_and(store, not_left, formula_not(store, right)));
}

/* The negation of a comparison: a term is undefined, or another outcome holds. */
static const formula *other_outcomes(formula_store *store, const formula *atom) {
    static const formula_relation OPPOSITES[] = {RELATION_AT_LEAST, RELATION_GREATER,
                                                 RELATION_UNEQUAL,  RELATION_EQUAL,
                                                 RELATION_LESS,     RELATION_AT_MOST};
    size_t height = store->stack.count;
    formula_push(store, formula_not(store, formula_defined(store, atom->left)));
    formula_push(store, formula_not(store, formula_defined(store, atom->right)));
    if (atom->kind == FORMULA_ORDER)
        formula_push(store,
                     formula_order(store, atom->left, OPPOSITES[atom->relation], atom->right));
    for (uint32_t residue = 0; residue < atom->modulus; residue++)
        if (residue != atom->remainder)
            formula_push(store,
                         formula_modulo(store, atom->left, atom->right, atom->modulus, residue));
    return formula_join_pushed(store, FORMULA_OR, height);
}

static const formula *simplify_negation(eliminator *work, const formula *negated) {
    formula_store *store = work->store;
    switch (negated->kind) {
    case FORMULA_AND:
        return negate_parts(store, negated, FORMULA_OR);
    case FORMULA_OR:
        return negate_parts(store, negated, FORMULA_AND);
    case FORMULA_IFF:
        return iff_cases(store, negated->parts[0], formula_not(store, negated->parts[1]));
    case FORMULA_ORDER:
    case FORMULA_MODULO:
        return negated->modulus <= MOST_RESIDUES ? other_outcomes(store, negated) : NULL;
    case FORMULA_EXISTS: {
        const formula *pushed = push(work, negated->variable, negated->parts[0], MAY_STAY);
        return pushed ? formula_not(store, pushed) : NULL;
    }
    default:
        return NULL;
    }
}

/* A conjunct that relates variables, one step nearer to a disjunction of primitive conditions. */
static const formula *simplify(eliminator *work, const formula *part) {
    formula_store *store = work->store;
    const formula *result = formula_memo_get(&work->simplified, part);
    if (result)
        return result;
    if (part->kind == FORMULA_NOT) {
        result = simplify_negation(work, part->parts[0]);
    } else if (part->kind == FORMULA_IFF) {
        result = iff_cases(store, part->parts[0], part->parts[1]);
    } else if (part->kind == FORMULA_EXISTS) {
        result = push(work, part->variable, part->parts[0], MAY_STAY);
    } else if (part->kind == FORMULA_ORDER && part->relation == RELATION_UNEQUAL) {
        const formula *less = formula_order(store, part->left, RELATION_LESS, part->right);
        result =
            formula_or(store, less, formula_order(store, part->right, RELATION_LESS, part->left));
    }
    return formula_memo_put(store, &work->simplified, part, result ? result : part);
}

/* The conjunction with one conjunct replaced. */
static const formula *replacing(formula_store *store, const formula *conjunction, size_t index,
                                const formula *replacement) {
    size_t height = store->stack.count;
    for (size_t i = 0; i < conjunct_count(conjunction); i++)
        formula_push(store, i == index ? replacement : conjunct_at(conjunction, i));
    return formula_join_pushed(store, FORMULA_AND, height);
}

/* The conjuncts that mention the variable, or else the others. */
static const formula *selecting(formula_store *store, const formula *conjunction, uint32_t variable,
                                bool mentioned) {
    size_t height = store->stack.count;
    for (size_t i = 0; i < conjunct_count(conjunction); i++)
        if (((conjunct_at(conjunction, i)->positions & formula_bit(variable)) != 0) == mentioned)
            formula_push(store, conjunct_at(conjunction, i));
    return formula_join_pushed(store, FORMULA_AND, height);
}

/* The body with the variable standing at one term. */
static const formula *pin(eliminator *work, uint32_t variable, const formula *body,
                          formula_term term) {
    const formula *moved = rewrite(work, formula_replace(work->store, body, variable, term));
    return formula_and(work->store, formula_defined(work->store, term), moved);
}

static bool solves(const formula *part, uint32_t variable, formula_term *value) {
    if (part->kind != FORMULA_ORDER || part->relation != RELATION_EQUAL ||
        part->left.base == part->right.base)
        return false;
    bool on_left = part->left.base == variable;
    formula_term own = on_left ? part->left : part->right,
                 other = on_left ? part->right : part->left;
    *value = term_at(other.base, other.offset - own.offset);
    return true;
}

/* NULL stands for failure, and spreads. */
static const formula *either(formula_store *store, const formula *left, const formula *right) {
    return left && right ? formula_or(store, left, right) : NULL;
}

static const formula *push_into_cases(eliminator *work, uint32_t variable, const formula *body,
                                      size_t index, demand wanted) {
    const formula *cases = conjunct_at(body, index), *result = formula_constant(false);
    for (uint32_t i = 0; i < cases->part_count && result; i++) {
        const formula *one_case = replacing(work->store, body, index, cases->parts[i]);
        result = either(work->store, result, push(work, variable, one_case, wanted));
    }
    return result;
}

/* Eliminates the variable under a conjunct's quantifier, and then goes on with that one. */
static const formula *push_past(eliminator *work, uint32_t variable, const formula *body,
                                size_t index, demand wanted) {
    formula_store *store = work->store;
    const formula *inner = conjunct_at(body, index);
    if (__builtin_popcountll(body->positions) >= FORMULA_MAX_LOCALS)
        return NULL;
    uint32_t other = formula_fresh(store, body->positions);
    const formula *opened =
        formula_replace(store, inner->parts[0], inner->variable, term_at(other, 0));
    const formula *rest = push(work, variable, replacing(store, body, index, opened), MUST_GO);
    return rest ? push(work, other, rest, wanted) : NULL;
}

/* The counts, the few distances that they leave out, and the cases where a gap is vacuous. */
static const formula *cut_tether(eliminator *work, uint32_t variable, const formula *body) {
    formula_store *store = work->store;
    uint32_t anchor = (uint32_t)__builtin_ctzll(body->positions & ~formula_bit(variable));
    tether_result cut;
    if (!tether_cut(store, variable, anchor, body, &cut))
        return NULL;
    const formula *result = cut.counts;
    for (int32_t offset = cut.nearest; offset <= cut.farthest; offset++)
        result = formula_or(store, result, pin(work, variable, body, term_at(anchor, offset)));
    for (size_t i = 0; i < conjunct_count(body) && result; i++) {
        const formula *vacuous = tether_vacuous(store, conjunct_at(body, i));
        if (vacuous->kind != FORMULA_FALSE)
            result = either(store, result,
                            push(work, variable, replacing(store, body, i, vacuous), MUST_GO));
    }
    return result;
}

static const formula *anywhere(formula_store *store, uint32_t variable, const formula *event) {
    count_spec some = {
        .direction = COUNT_AHEAD, .inclusive = true, .relation = RELATION_AT_LEAST, .number = 1};
    return formula_count(store, term_at(TERM_FIRST, 0), some, variable, event,
                         formula_constant(false));
}

/* Each conjunct mentions the variable. */
static const formula *push_inside(eliminator *work, uint32_t variable, const formula *body,
                                  demand wanted) {
    formula_store *store = work->store;
    size_t count = conjunct_count(body);
    formula_term value;
    for (size_t i = 0; i < count; i++)
        if (solves(conjunct_at(body, i), variable, &value))
            return pin(work, variable, body, value);
    if (!formula_relates(body))
        return anywhere(store, variable, body);
    for (size_t i = 0; i < count; i++) {
        const formula *part = conjunct_at(body, i);
        if (formula_relates(part) && simplify(work, part) != part)
            return push(work, variable, replacing(store, body, i, simplify(work, part)), wanted);
    }
    for (size_t i = 0; i < count; i++)
        if (formula_relates(conjunct_at(body, i)) && conjunct_at(body, i)->kind == FORMULA_OR)
            return push_into_cases(work, variable, body, i, wanted);
    const formula *result = NULL;
    for (size_t i = 0; i < count && !result; i++)
        if (formula_relates(conjunct_at(body, i)) && conjunct_at(body, i)->kind == FORMULA_EXISTS)
            result = push_past(work, variable, body, i, wanted);
    if (!result && __builtin_popcountll(body->positions) == 2)
        result = cut_tether(work, variable, body);
    return result || wanted == MUST_GO ? result : formula_exists(store, variable, body);
}

/* `exists variable: body`, or NULL. */
static const formula *push(eliminator *work, uint32_t variable, const formula *body,
                           demand wanted) {
    formula_store *store = work->store;
    if (work->budget-- <= 0 || work->depth >= MOST_DEPTH || store->status != EDUCE_OK)
        return NULL;
    const formula *outside = selecting(store, body, variable, false);
    const formula *inside = selecting(store, body, variable, true);
    /* Where another variable is free, some position exists. */
    if (outside->kind == FORMULA_FALSE || (inside->kind == FORMULA_TRUE && outside->positions))
        return outside;
    work->depth++;
    inside = push_inside(work, variable, inside, wanted);
    work->depth--;
    return inside ? formula_and(store, outside, inside) : NULL;
}

/* The conjunction with its quantifiers moved inward. */
static const formula *tidied(eliminator *work, const formula *conjunction) {
    size_t height = work->store->stack.count;
    for (size_t i = 0; i < conjunct_count(conjunction); i++) {
        const formula *part = conjunct_at(conjunction, i);
        bool moves = part->kind == FORMULA_EXISTS && formula_relates(part);
        formula_push(work->store, moves ? simplify(work, part) : part);
    }
    return formula_join_pushed(work->store, FORMULA_AND, height);
}

/* The disjunction over the places that a witness can have, or NULL. */
static const formula *unroll(eliminator *work, const formula *quantifier) {
    offset_range range;
    if (work->depth >= MOST_DEPTH || !reach_of_witness(work->store, quantifier, &range) ||
        range.high - range.low >= MOST_UNROLLED ||
        MAX(-range.low, range.high) > FORMULA_MAX_OFFSET / 2)
        return NULL;
    uint32_t anchor = (uint32_t)__builtin_ctzll(quantifier->positions);
    size_t kept = work->kept, height = work->store->stack.count;
    work->budget = work->depth++ ? work->budget : UNROLLING_BUDGET;
    /* Inner quantifiers moved inward, and the nearest place first, let the cases share the most. */
    const formula *body = tidied(work, quantifier->parts[0]);
    for (int64_t i = 0; i <= range.high - range.low && work->kept == kept; i++) {
        int64_t offset = range.high <= 0 ? range.high - i : range.low + i;
        work->kept += work->budget-- <= 0;
        formula_push(work->store,
                     pin(work, quantifier->variable, body, term_at(anchor, (int32_t)offset)));
    }
    work->depth--;
    const formula *cases = formula_join_pushed(work->store, FORMULA_OR, height);
    return work->kept == kept ? cases : NULL;
}

static const formula *eliminate(eliminator *work, const formula *quantifier) {
    work->budget = work->depth ? work->budget : BUDGET;
    const formula *result = push(work, quantifier->variable, quantifier->parts[0], MUST_GO);
    result = result ? result : unroll(work, quantifier);
    work->kept += !result;
    return result ? result : quantifier;
}

static const formula *rewrite(eliminator *work, const formula *original) {
    formula_store *store = work->store;
    const formula *result = formula_memo_get(&work->rewritten, original);
    if (result || !original->part_count || store->status != EDUCE_OK)
        return result ? result : original;
    formula_place outer = formula_enter(store, original);
    size_t height = store->stack.count;
    for (uint32_t i = 0; i < original->part_count; i++)
        formula_push(store, rewrite(work, original->parts[i]));
    result = formula_rebuild_pushed(store, original, height);
    if (result->kind == FORMULA_EXISTS && !formula_relates(result) && !result->sets &&
        result->positions < formula_bit(FORMULA_PARAMETER))
        result = eliminate(work, result);
    store->place = outer;
    formula_memo_put(store, &work->rewritten, result, result);
    return formula_memo_put(store, &work->rewritten, original, result);
}

educe_status formula_unquantify(formula_store *store, const formula *original,
                                const formula **out) {
    eliminator work = {.store = store};
    *out = rewrite(&work, original);
    free(work.rewritten.items);
    free(work.simplified.items);
    return formula_check(store);
}
