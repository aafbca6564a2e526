/* Every way of looking away from a position becomes a count `with same` key: an offset of d is
 * "some within d, in steps of d", and `first` is "some at or before that has no neighbour before
 * it". NULL stands for failure, and spreads. */
#include "rule/stream/ungroup.h"

#include "rule/sequence/values.h"
#include "rule/stream/reach.h"

typedef struct {
    formula_store *store;
    formula_memo done;
} ungrouping;

static const keyed_spec BY_GROUP = {.same = {SEQUENCE_GROUP_FIELD}};
static const formula_term HERE = {0, 0};

/* `event` is about `variable`, and may compare its fields with those of variable 0. */
static const formula *some(formula_store *store, count_spec count, uint32_t variable,
                           const formula *event) {
    count.relation = RELATION_AT_LEAST;
    count.number = 1;
    return formula_keyed(store, HERE, count, &BY_GROUP, variable, event, formula_constant(false));
}

static count_spec exactly_at(int32_t offset) {
    return (count_spec){.direction = offset < 0 ? COUNT_BACK : COUNT_AHEAD,
                        .step = (uint32_t)abs(offset),
                        .within = (uint32_t)abs(offset)};
}

static const formula *at_term(formula_store *store, const formula *here, formula_term term) {
    if (!here)
        return NULL;
    if (term.offset)
        here = some(store, exactly_at(term.offset), 0, here);
    if (term.base < FORMULA_VARIABLES)
        return here;
    count_spec neighbour = exactly_at(term.base == TERM_FIRST ? -1 : 1);
    const formula *at_edge = formula_not(store, some(store, neighbour, 0, formula_constant(true)));
    return some(store, (count_spec){.direction = neighbour.direction, .inclusive = true}, 0,
                formula_and(store, at_edge, here));
}

static const formula *ungroup(ungrouping *work, const formula *node);

static const formula *ungroup_count(ungrouping *work, const formula *node) {
    if (!formula_counts_alone(node))
        return NULL;
    keyed_spec spec = node->keyed ? *node->keyed : (keyed_spec){0};
    const formula *parts[] = {ungroup(work, node->parts[0]), ungroup(work, node->parts[1])};
    if (!parts[0] || !parts[1] || spec.same[KEYED_MAX_FIELDS - 1])
        return NULL;
    memmove(spec.same + 1, spec.same, sizeof spec.same - sizeof *spec.same);
    spec.same[0] = SEQUENCE_GROUP_FIELD;
    formula model = {.count = node->count, .keyed = &spec};
    return at_term(work->store, formula_walk_like(work->store, &model, HERE, 0, parts), node->left);
}

static const formula *ungroup_cells(formula_store *store, const formula *atom) {
    int32_t apart = atom->left.offset - atom->right.offset;
    if (apart && atom->relation != RELATION_EQUAL && atom->relation != RELATION_UNEQUAL)
        return NULL;
    const formula *cells = formula_at_terms(store, atom, term_at(apart != 0, 0), HERE);
    return at_term(store, apart ? some(store, exactly_at(apart), 1, cells) : cells, atom->right);
}

static const formula *ungroup_parts(ungrouping *work, const formula *node) {
    formula_store *store = work->store;
    size_t height = store->stack.count;
    for (uint32_t i = 0; i < node->part_count; i++) {
        const formula *part = ungroup(work, node->parts[i]);
        if (!part) {
            store->stack.count = height;
            return NULL;
        }
        formula_push(store, part);
    }
    return formula_rebuild_pushed(store, node, height);
}

static const formula *ungroup_afresh(ungrouping *work, const formula *node) {
    formula_store *store = work->store;
    switch (node->kind) {
    case FORMULA_TEST:
        return at_term(store, formula_test(store, HERE, node->test), node->left);
    case FORMULA_DEFINED:
        return at_term(store, formula_constant(true), node->left);
    case FORMULA_COMPARE:
        return ungroup_cells(store, node);
    case FORMULA_COUNT:
    case FORMULA_KEYED:
        return ungroup_count(work, node);
    case FORMULA_ORDER:
    case FORMULA_MODULO:
    case FORMULA_EXISTS:
    case FORMULA_EXISTS_SET:
        return NULL;
    default:
        return ungroup_parts(work, node);
    }
}

static const formula *ungroup(ungrouping *work, const formula *node) {
    const formula *result = formula_memo_get(&work->done, node);
    return result ? result
                  : formula_memo_put(work->store, &work->done, node, ungroup_afresh(work, node));
}

const formula *formula_ungroup(formula_store *store, const formula *grouped) {
    ungrouping work = {store, {0}};
    const formula *result = ungroup(&work, grouped);
    free(work.done.items);
    return result;
}
