/* The builders of formulas, which keep them in a normal form. */
#include "rule/logic/builder.h"

static const formula CONSTANTS[2] = {{.kind = FORMULA_FALSE, .id = 0, .bounded = true},
                                     {.kind = FORMULA_TRUE, .id = 1, .bounded = true}};

const formula *formula_constant(bool value) {
    return &CONSTANTS[value];
}

unsigned formula_term_count(const formula *node) {
    switch (node->kind) {
    case FORMULA_ORDER:
    case FORMULA_MODULO:
    case FORMULA_COMPARE:
        return 2;
    case FORMULA_TEST:
    case FORMULA_STARTS:
    case FORMULA_LIKE:
    case FORMULA_KEYED:
    case FORMULA_DEFINED:
    case FORMULA_MEMBER:
    case FORMULA_COUNT:
        return 1;
    default:
        return 0;
    }
}

formula_relation relation_mirror(formula_relation relation) {
    if (relation == RELATION_EQUAL || relation == RELATION_UNEQUAL)
        return relation;
    return (formula_relation)(RELATION_GREATER - relation);
}

bool relation_holds(formula_relation relation, int64_t left, int64_t right) {
    switch (relation) {
    case RELATION_LESS:
        return left < right;
    case RELATION_AT_MOST:
        return left <= right;
    case RELATION_EQUAL:
        return left == right;
    case RELATION_UNEQUAL:
        return left != right;
    case RELATION_AT_LEAST:
        return left >= right;
    default:
        return left > right;
    }
}

bool count_accepts(const count_spec *count, uint64_t counted) {
    if (count->modulus)
        return counted % count->modulus == count->number;
    return relation_holds(count->relation, (int64_t)counted, count->number);
}

uint32_t formula_fresh(formula_store *store, uint64_t used) {
    uint64_t available = ~used & bits_low(FORMULA_MAX_LOCALS);
    if (available)
        return (uint32_t)__builtin_ctzll(available);
    formula_fail(store, EDUCE_LIMIT, "more than %d position variables are in use at once",
                 FORMULA_MAX_LOCALS);
    return 0;
}

const formula *formula_test(formula_store *store, formula_term term, const letter_test *test) {
    return formula_make(store, (formula){.kind = FORMULA_TEST, .left = term, .test = test}, NULL);
}

const formula *formula_starts(formula_store *store, formula_term term, const letter_test *text) {
    return formula_make(store, (formula){.kind = FORMULA_STARTS, .left = term, .test = text}, NULL);
}

const formula *formula_like(formula_store *store, formula_term term, const letter_test *motif,
                            uint32_t mismatches) {
    formula shape = {.kind = FORMULA_LIKE, .left = term, .test = motif, .mismatches = mismatches};
    return formula_make(store, shape, NULL);
}

const formula *formula_defined(formula_store *store, formula_term term) {
    if (term.base < FORMULA_VARIABLES && term.offset == 0)
        return formula_constant(true);
    return formula_make(store, (formula){.kind = FORMULA_DEFINED, .left = term}, NULL);
}

const formula *formula_order(formula_store *store, formula_term left, formula_relation relation,
                             formula_term right) {
    formula shape = {.kind = FORMULA_ORDER, .left = left, .right = right, .relation = relation};
    return formula_make(store, shape, NULL);
}

const formula *formula_modulo(formula_store *store, formula_term left, formula_term right,
                              uint32_t modulus, uint32_t remainder) {
    if (remainder >= modulus)
        return formula_constant(false);
    formula shape = {.kind = FORMULA_MODULO, .left = left, .right = right};
    shape.modulus = modulus;
    shape.remainder = remainder;
    return formula_make(store, shape, NULL);
}

const formula *formula_member(formula_store *store, formula_term term, uint32_t set) {
    return formula_make(store, (formula){.kind = FORMULA_MEMBER, .left = term, .variable = set},
                        NULL);
}

const formula *formula_not(formula_store *store, const formula *part) {
    if (part->kind == FORMULA_FALSE || part->kind == FORMULA_TRUE)
        return formula_constant(part->kind == FORMULA_FALSE);
    if (part->kind == FORMULA_NOT)
        return part->parts[0];
    return formula_make(store, (formula){.kind = FORMULA_NOT, .part_count = 1}, &part);
}

static educe_status flatten(formula_store *store, formula_kind kind, const formula *const *parts,
                            size_t count, formula_list *flat) {
    for (size_t i = 0; i < count; i++) {
        const formula *part = parts[i];
        if (part->kind == kind) {
            TRY(flatten(store, kind, part->parts, part->part_count, flat));
        } else if (part != formula_constant(kind == FORMULA_AND) &&
                   store->marks.items[part->id] != store->joins) {
            store->marks.items[part->id] = store->joins;
            TRY(VEC_PUSH(store->job, *flat, part));
        }
    }
    return EDUCE_OK;
}

const formula *formula_join(formula_store *store, formula_kind kind, const formula *const *parts,
                            size_t count) {
    AUTO_FREE formula_list flat = {0};
    store->joins++;
    if (store->status != EDUCE_OK ||
        !formula_note(store, VEC_RESIZE(store->job, store->marks, formula_total(store))) ||
        !formula_note(store, flatten(store, kind, parts, count, &flat)))
        return formula_constant(false);
    const formula *decisive = formula_constant(kind == FORMULA_OR);
    if (store->marks.items[decisive->id] == store->joins)
        return decisive;
    if (flat.count < 2)
        return flat.count ? flat.items[0] : formula_constant(kind == FORMULA_AND);
    return formula_make(store, (formula){.kind = kind, .part_count = (uint32_t)flat.count},
                        flat.items);
}

const formula *formula_and(formula_store *store, const formula *left, const formula *right) {
    return formula_join(store, FORMULA_AND, (const formula *[]){left, right}, 2);
}

const formula *formula_or(formula_store *store, const formula *left, const formula *right) {
    return formula_join(store, FORMULA_OR, (const formula *[]){left, right}, 2);
}

const formula *formula_iff(formula_store *store, const formula *left, const formula *right) {
    const formula *parts[] = {left, right};
    if (left == right)
        return formula_constant(true);
    for (int side = 0; side < 2; side++) {
        if (parts[side]->kind == FORMULA_TRUE)
            return parts[!side];
        if (parts[side]->kind == FORMULA_FALSE)
            return formula_not(store, parts[!side]);
    }
    return formula_make(store, (formula){.kind = FORMULA_IFF, .part_count = 2}, parts);
}

/* enough[k] says that k of the parts from the i-th on hold. A k that is too small for the parts
 * before the i-th to make up the number is left out. */
const formula *formula_at_least(formula_store *store, size_t number, const formula *const *parts,
                                size_t count) {
    if (number > count || number <= 1 || number == count)
        return number > count || !number
                   ? formula_constant(!number)
                   : formula_join(store, number == 1 ? FORMULA_OR : FORMULA_AND, parts, count);
    AUTO_FREE formula_list enough = {0};
    for (size_t k = 0; k <= number; k++)
        formula_push_to(store, &enough, formula_constant(k == 0));
    for (size_t i = count; i-- > 0 && store->status == EDUCE_OK;)
        for (size_t k = MIN(number, count - i); k > 0 && k + i >= number; k--)
            enough.items[k] = formula_or(store, formula_and(store, parts[i], enough.items[k - 1]),
                                         enough.items[k]);
    return store->status == EDUCE_OK ? enough.items[number] : formula_constant(false);
}

/* `exists z: true` stays, because it fails on the empty word. */
const formula *formula_exists(formula_store *store, uint32_t variable, const formula *body) {
    if (body->kind == FORMULA_FALSE)
        return body;
    uint32_t lowest = formula_fresh(store, body->positions & ~formula_bit(variable));
    body = formula_replace(store, body, variable, term_at(lowest, 0));
    return formula_make(
        store, (formula){.kind = FORMULA_EXISTS, .variable = lowest, .part_count = 1}, &body);
}

const formula *formula_exists_set(formula_store *store, uint32_t variable, const formula *body) {
    if (!(body->sets & formula_bit(variable)))
        return body;
    uint32_t lowest = (uint32_t)__builtin_ctzll(~body->sets | formula_bit(variable));
    body = formula_replace_set(store, body, variable, lowest);
    return formula_make(
        store, (formula){.kind = FORMULA_EXISTS_SET, .variable = lowest, .part_count = 1}, &body);
}

const formula *formula_make_walk(formula_store *store, formula_term anchor, count_spec count,
                                 const keyed_spec *keyed, uint32_t variable, const formula *event,
                                 const formula *stop) {
    bool never_stops = stop->kind == FORMULA_FALSE && !(keyed && keyed->conditions[1].negated);
    if ((count.modulus && count.number >= count.modulus) || (count.stop_required && never_stops))
        return formula_constant(false);
    count.inclusive |= count.direction == COUNT_AROUND;
    count.step = MAX(count.step, 1);
    if (count.modulus)
        count.relation = RELATION_EQUAL;
    else if (count.relation == RELATION_EQUAL && count.number == 0)
        count.relation = RELATION_AT_MOST;
    uint32_t lowest =
        formula_fresh(store, (event->positions | stop->positions) & ~formula_bit(variable));
    event = formula_replace(store, event, variable, term_at(lowest, 0));
    stop = formula_replace(store, stop, variable, term_at(lowest, 0));
    formula shape = {.kind = keyed ? FORMULA_KEYED : FORMULA_COUNT,
                     .left = anchor,
                     .count = count,
                     .keyed = keyed,
                     .variable = lowest,
                     .part_count = 2};
    return formula_make(store, shape, (const formula *[]){event, stop});
}

const formula *formula_count(formula_store *store, formula_term anchor, count_spec count,
                             uint32_t variable, const formula *event, const formula *stop) {
    return formula_make_walk(store, anchor, count, NULL, variable, event, stop);
}

const formula *formula_at_terms(formula_store *store, const formula *model, formula_term left,
                                formula_term right) {
    switch (model->kind) {
    case FORMULA_TEST:
        return formula_test(store, left, model->test);
    case FORMULA_STARTS:
        return formula_starts(store, left, model->test);
    case FORMULA_LIKE:
        return formula_like(store, left, model->test, model->mismatches);
    case FORMULA_COMPARE:
        return formula_compare(store, left, model->fields[0], model->relation, right,
                               model->fields[1]);
    case FORMULA_DEFINED:
        return formula_defined(store, left);
    case FORMULA_ORDER:
        return formula_order(store, left, model->relation, right);
    case FORMULA_MODULO:
        return formula_modulo(store, left, right, model->modulus, model->remainder);
    case FORMULA_MEMBER:
        return formula_member(store, left, model->variable);
    case FORMULA_COUNT:
    case FORMULA_KEYED:
        return formula_walk_like(store, model, left, model->variable, model->parts);
    default:
        return model;
    }
}

const formula *formula_rebuild(formula_store *store, const formula *model,
                               const formula *const *parts) {
    switch (model->kind) {
    case FORMULA_NOT:
        return formula_not(store, parts[0]);
    case FORMULA_AND:
    case FORMULA_OR:
        return formula_join(store, model->kind, parts, model->part_count);
    case FORMULA_IFF:
        return formula_iff(store, parts[0], parts[1]);
    case FORMULA_EXISTS:
        return formula_exists(store, model->variable, parts[0]);
    case FORMULA_EXISTS_SET:
        return formula_exists_set(store, model->variable, parts[0]);
    case FORMULA_COUNT:
    case FORMULA_KEYED:
        return formula_walk_like(store, model, model->left, model->variable, parts);
    default:
        return formula_at_terms(store, model, model->left, model->right);
    }
}

void formula_push_to(formula_store *store, formula_list *list, const formula *item) {
    if (store->status == EDUCE_OK)
        formula_note(store, VEC_PUSH(store->job, *list, item));
}

void formula_push(formula_store *store, const formula *part) {
    formula_push_to(store, &store->stack, part);
}

/* The parts stay readable until the next push. */
static const formula *const *pop(formula_store *store, size_t height) {
    store->stack.count = height;
    return store->stack.items ? store->stack.items + height : NULL;
}

const formula *formula_join_pushed(formula_store *store, formula_kind kind, size_t height) {
    size_t count = store->stack.count - height;
    return formula_join(store, kind, pop(store, height), count);
}

const formula *formula_rebuild_pushed(formula_store *store, const formula *model, size_t height) {
    const formula *const *parts = pop(store, height);
    if (store->status != EDUCE_OK)
        return formula_constant(false);
    return formula_rebuild(store, model, parts);
}
