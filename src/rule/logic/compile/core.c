/* Builders for the core language. A quantifier goes as far inward as it can, because projection is
 * the one step that can take exponential time. */
#include "rule/logic/compile/core.h"

void core_program_release(core_program *core) {
    formula_store_release(&core->store);
    free(core->letters.items);
    free(core->quantified.items);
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

static bool is_connective(const formula *node) {
    return node->kind == FORMULA_NOT || node->kind == FORMULA_AND || node->kind == FORMULA_IFF;
}

static bool is_disjunction(const formula *node) {
    return node->kind == FORMULA_NOT && node->parts[0]->kind == FORMULA_AND;
}

/* The connectives of a formula, down to the parts that lack a variable or are no connectives. */
typedef struct {
    formula_store *store;
    uint64_t variable;
    unsigned room;          /* for more nodes: a large or shared skeleton is not worth the search */
    const formula *outside; /* the part without the variable that has the most variables */
    uint64_t needed;        /* the variables of the parts that have it */
    unsigned outside_count;
} skeleton;

static void survey(skeleton *found, const formula *node) {
    if (!found->room)
        return;
    found->room--;
    if (!(node->positions & found->variable)) {
        node = node->kind == FORMULA_NOT ? node->parts[0] : node;
        found->outside_count += node != found->outside;
        if (!found->outside ||
            __builtin_popcountll(node->positions) > __builtin_popcountll(found->outside->positions))
            found->outside = node;
    } else if (is_connective(node)) {
        for (uint32_t i = 0; i < node->part_count; i++)
            survey(found, node->parts[i]);
    } else {
        found->needed |= node->positions;
    }
}

static const formula *assume(const skeleton *found, const formula *node, bool value) {
    if (node == found->outside)
        return formula_constant(value);
    if (!is_connective(node) || (node->kind != FORMULA_NOT && !(node->positions & found->variable)))
        return node;
    size_t height = found->store->stack.count;
    for (uint32_t i = 0; i < node->part_count; i++)
        formula_push(found->store, assume(found, node->parts[i], value));
    return formula_rebuild_pushed(found->store, node, height);
}

/* Takes a part without the variable out from under the quantifier by trying both of its values,
 * if that leaves the projections with fewer tracks. NULL otherwise. */
static const formula *exists_by_cases(core_program *core, uint32_t variable, const formula *body) {
    enum {
        MOST_NODES = 100,
        MOST_CASE_SPLITS = 3
    };
    formula_store *store = &core->store;
    skeleton found = {.store = store, .variable = formula_bit(variable), .room = MOST_NODES};
    survey(&found, body);
    if (!found.room || !found.outside || found.outside_count > MOST_CASE_SPLITS ||
        !(found.outside->positions & ~found.needed))
        return NULL;
    const formula *if_so = core_exists(core, variable, assume(&found, body, true));
    const formula *if_not = core_exists(core, variable, assume(&found, body, false));
    if_so = formula_and(store, found.outside, if_so);
    return core_or(store, if_so, formula_and(store, formula_not(store, found.outside), if_not));
}

static const formula *exists_in_each_disjunct(core_program *core, uint32_t variable,
                                              const formula *guard, const formula *disjunction) {
    formula_store *store = &core->store;
    size_t height = store->stack.count;
    const formula *none = disjunction->parts[0];
    for (uint32_t i = 0; i < none->part_count; i++) {
        const formula *disjunct = formula_and(store, guard, formula_not(store, none->parts[i]));
        formula_push(store, formula_not(store, core_exists(core, variable, disjunct)));
    }
    return formula_not(store, formula_join_pushed(store, FORMULA_AND, height));
}

/* "forall z: guard -> a and b and ..." over many sets is best split, so that the conjuncts can meet
 * other constraints on those sets before they meet each other. NULL for any other shape. */
static const formula *exists_in_each_set_constraint(core_program *core, uint32_t variable,
                                                    const formula *body) {
    formula_store *store = &core->store;
    size_t height = store->stack.count;
    const formula *constraints = NULL;
    for (uint32_t i = 0; i < body->part_count; i++) {
        if (!constraints && body->parts[i]->sets && is_disjunction(body->parts[i]))
            constraints = body->parts[i];
        else
            formula_push(store, body->parts[i]);
    }
    const formula *guard = formula_join_pushed(store, FORMULA_AND, height);
    if (!constraints || guard->sets || core_is_condition(core, constraints))
        return NULL;
    return exists_in_each_disjunct(core, variable, guard, constraints);
}

/* Every conjunct of `body` has the variable. */
static const formula *exists_inside(core_program *core, uint32_t variable, const formula *body) {
    const formula *result = NULL;
    if (is_disjunction(body) && !core_is_condition(core, body))
        result = exists_in_each_disjunct(core, variable, formula_constant(true), body);
    else if (body->kind == FORMULA_AND)
        result = exists_in_each_set_constraint(core, variable, body);
    result = result ? result : exists_by_cases(core, variable, body);
    return result ? result : formula_exists(&core->store, variable, body);
}

const formula *core_exists(core_program *core, uint32_t variable, const formula *body) {
    formula_store *store = &core->store;
    const formula *plain = formula_exists(store, variable, body);
    const formula *known = formula_memo_get(&core->quantified, plain);
    if (known || store->status != EDUCE_OK)
        return known ? known : plain;
    if (!(body->positions & formula_bit(variable))) {
        const formula *not_empty = formula_exists(store, 0, formula_constant(true));
        return core->has_positions ? body : formula_and(store, body, not_empty);
    }
    size_t height = store->stack.count;
    const formula *inner = split_conjuncts(store, body, formula_bit(variable), 0);
    formula_push(store, exists_inside(core, variable, inner));
    return formula_memo_put(store, &core->quantified, plain,
                            formula_join_pushed(store, FORMULA_AND, height));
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
    if (!is_connective(node))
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
