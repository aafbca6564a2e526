#include "rule/index/gauges.h"

typedef struct {
    formula_store *store;
    gauge_request request;
    gauge_list *gauges;
    formula_memo memo;
} extractor;

/* An atom's two terms, whichever came first. */
typedef struct {
    formula_term instance, parameter;
    bool swapped;
} term_pair;

static bool pair_terms(const extractor *e, formula_term left, formula_term right, term_pair *pair) {
    bool swapped = term_is_parameter(left);
    *pair = (term_pair){swapped ? right : left, swapped ? left : right, swapped};
    return pair->instance.base < e->request.instance_count && term_is_parameter(pair->parameter) &&
           pair->parameter.base - FORMULA_PARAMETER < e->request.parameter_count;
}

static gauge any_distance(term_pair pair) {
    return (gauge){-GAUGE_FAR, GAUGE_FAR, pair.instance.base,
                   pair.parameter.base - FORMULA_PARAMETER, .modulus = 1};
}

static const formula *read_gauge(extractor *e, gauge wanted) {
    size_t number = 0;
    while (number < e->gauges->count &&
           memcmp(&e->gauges->items[number], &wanted, sizeof wanted) != 0)
        number++;
    size_t variable = e->request.first_variable + number;
    if (variable >= FORMULA_MAX_PARAMETERS)
        return formula_fail(e->store, EDUCE_LIMIT,
                            "the rule has more than %d parameters, large distances and remainders",
                            FORMULA_MAX_PARAMETERS);
    if (number == e->gauges->count)
        formula_note(e->store, VEC_PUSH(e->store->job, *e->gauges, wanted));
    return formula_order(e->store, term_at(wanted.instance, 0), RELATION_EQUAL,
                         term_at(FORMULA_PARAMETER + (uint32_t)variable, 0));
}

static const formula *both_defined(extractor *e, term_pair pair) {
    return formula_and(e->store, formula_defined(e->store, pair.instance),
                       formula_defined(e->store, pair.parameter));
}

/* In one record the gauge can tell that its terms are defined, which spares a wide window. */
static const formula *read_defined_gauge(extractor *e, term_pair pair, gauge wanted) {
    if (e->request.records != RECORDS_ONE)
        return formula_and(e->store, both_defined(e, pair), read_gauge(e, wanted));
    wanted.instance_offset = pair.instance.offset;
    wanted.parameter_offset = pair.parameter.offset;
    return read_gauge(e, wanted);
}

/* A quantifier ranges over the record of the instance. */
static const formula *same_record(extractor *e, term_pair pair) {
    if (e->request.records == RECORDS_ONE)
        return formula_constant(true);
    uint32_t any = formula_fresh(e->store, bits_low(e->request.instance_count));
    return formula_exists(
        e->store, any,
        formula_order(e->store, term_at(any, 0), RELATION_EQUAL, term_at(pair.parameter.base, 0)));
}

static bool is_large(const extractor *e, int64_t number) {
    return llabs(number) > e->request.largest_kept;
}

/* Records that do not interleave are stretches of ordinals, so the difference also orders terms of
 * different records. */
static const formula *from_order(extractor *e, const formula *atom) {
    term_pair pair;
    if (!pair_terms(e, atom->left, atom->right, &pair) ||
        e->request.records == RECORDS_INTERLEAVED ||
        !(is_large(e, pair.instance.offset) || is_large(e, pair.parameter.offset)))
        return atom;
    formula_relation relation = pair.swapped ? relation_mirror(atom->relation) : atom->relation;
    int64_t level = (int64_t)pair.parameter.offset - pair.instance.offset;
    gauge made = any_distance(pair);
    if (relation != RELATION_LESS && relation != RELATION_AT_MOST)
        made.low = level + (relation == RELATION_GREATER);
    if (relation != RELATION_GREATER && relation != RELATION_AT_LEAST)
        made.high = level - (relation == RELATION_LESS);
    if (relation != RELATION_UNEQUAL)
        return read_defined_gauge(e, pair, made);
    return formula_and(e->store, both_defined(e, pair), formula_not(e->store, read_gauge(e, made)));
}

static const formula *from_modulo(extractor *e, const formula *atom) {
    term_pair pair;
    if (!pair_terms(e, atom->left, atom->right, &pair) ||
        !(is_large(e, atom->modulus) || is_large(e, pair.instance.offset) ||
          is_large(e, pair.parameter.offset)))
        return atom;
    int64_t modulus = atom->modulus, remainder = atom->remainder;
    remainder =
        (pair.swapped ? -remainder : remainder) + pair.parameter.offset - pair.instance.offset;
    gauge made = any_distance(pair);
    made.modulus = atom->modulus;
    made.remainder = (uint32_t)((remainder % modulus + modulus) % modulus);
    return formula_and(e->store, same_record(e, pair), read_defined_gauge(e, pair, made));
}

/* A short form whose only event is one position, as in `distance to (z: z = y) before x <= 500`. */
static const formula *from_count(extractor *e, const formula *node) {
    const formula *event = node->parts[0];
    const count_spec *count = &node->count;
    if (event->kind != FORMULA_ORDER || event->relation != RELATION_EQUAL || event->left.offset ||
        event->right.offset || node->left.offset || node->parts[1] != formula_constant(false) ||
        count->stop_required || !(is_large(e, count->within) || is_large(e, count->step)) ||
        (event->left.base == node->variable) == (event->right.base == node->variable))
        return node;
    term_pair pair;
    if (!pair_terms(e, node->left, event->left.base == node->variable ? event->right : event->left,
                    &pair))
        return node;
    int64_t near = count->inclusive ? 0 : 1, far = count->within ? count->within : GAUGE_FAR;
    bool parameter_first = (count->direction == COUNT_BACK) != pair.swapped;
    gauge made = any_distance(pair);
    made.low = count->direction != COUNT_AROUND && parameter_first ? near : -far;
    made.high = count->direction == COUNT_AROUND || parameter_first ? far : -near;
    made.modulus = count->step;
    formula_store *store = e->store;
    const formula *met = formula_and(store, same_record(e, pair), read_gauge(e, made));
    const formula *verdict = formula_or(
        store, formula_and(store, met, formula_constant(count_accepts(count, 1))),
        formula_and(store, formula_not(store, met), formula_constant(count_accepts(count, 0))));
    return pair.swapped ? formula_and(store, same_record(e, pair), verdict) : verdict;
}

static const formula *extract(extractor *e, const formula *node) {
    const formula *known = formula_memo_get(&e->memo, node);
    if (known)
        return known;
    const formula *result = node;
    if (node->kind == FORMULA_ORDER) {
        result = from_order(e, node);
    } else if (node->kind == FORMULA_MODULO) {
        result = from_modulo(e, node);
    } else if (node->kind == FORMULA_COUNT) {
        result = from_count(e, node);
    } else if (node->kind == FORMULA_NOT || node->kind == FORMULA_AND || node->kind == FORMULA_OR ||
               node->kind == FORMULA_IFF) {
        size_t height = e->store->stack.count;
        for (uint32_t i = 0; i < node->part_count; i++)
            formula_push(e->store, extract(e, node->parts[i]));
        result = formula_rebuild_pushed(e->store, node, height);
    }
    return formula_memo_put(e->store, &e->memo, node, result);
}

educe_status gauges_extract(formula_store *store, const formula *prepared, gauge_request request,
                            gauge_list *gauges, const formula **out) {
    extractor e = {store, request, gauges, {0}};
    *out = extract(&e, prepared);
    free(e.memo.items);
    return formula_check(store);
}
