/* Builds the formulas that speak of values: comparisons of cells, and keyed counts.
 *
 * These are beyond MSO, since there is no bound on the number of values. So each has one free
 * variable, which makes it a property of a position that an automaton can read as a letter. */
#include "rule/logic/builder.h"

static const void *keep(formula_store *store, interner *table, const void *bytes, size_t size) {
    uint32_t number;
    if (store->status != EDUCE_OK ||
        !formula_note(store, intern(store->job, table, bytes, size, &number)))
        return NULL;
    return table->keys.items[number].bytes;
}

const char *formula_field(formula_store *store, const char *name) {
    if (!name)
        return NULL;
    const char *kept = keep(store, &store->field_names, name, strlen(name));
    return kept ? kept : "";
}

const formula *formula_compare(formula_store *store, formula_term left, const char *left_field,
                               formula_relation relation, formula_term right,
                               const char *right_field) {
    formula shape = {.kind = FORMULA_COMPARE, .left = left, .right = right, .relation = relation};
    shape.fields[0] = formula_field(store, left_field);
    shape.fields[1] = formula_field(store, right_field);
    return formula_make(store, shape, NULL);
}

/* Member by member, so that the padding is zero and equal specs have equal bytes. */
static const keyed_spec *keep_spec(formula_store *store, const keyed_spec *given) {
    keyed_spec copy;
    memset(&copy, 0, sizeof copy);
    for (size_t i = 0; i < KEYED_MAX_FIELDS; i++)
        copy.same[i] = formula_field(store, given->same[i]);
    copy.distinct = formula_field(store, given->distinct);
    copy.timed = given->timed;
    copy.measures = given->measures;
    copy.relation = given->relation;
    copy.window = given->window;
    copy.gap = given->gap;
    for (size_t side = 0; side < 2; side++) {
        const keyed_condition *from = &given->conditions[side];
        keyed_condition *to = &copy.conditions[side];
        to->negated = from->negated;
        to->match_count = from->match_count;
        for (size_t i = 0; i < from->match_count; i++) {
            to->matches[i].own = formula_field(store, from->matches[i].own);
            to->matches[i].anchors = formula_field(store, from->matches[i].anchors);
            to->matches[i].relation = from->matches[i].relation;
        }
    }
    return keep(store, &store->keyed_specs, &copy, sizeof copy);
}

const formula *formula_walk_like(formula_store *store, const formula *model, formula_term anchor,
                                 uint32_t variable, const formula *const parts[2]) {
    const keyed_spec *keyed = model->keyed ? keep_spec(store, model->keyed) : NULL;
    return formula_make_walk(store, anchor, model->count, keyed, variable, parts[0], parts[1]);
}

static bool is_match(const formula *part, formula_term own, formula_term anchor,
                     field_match *match) {
    if (part->kind != FORMULA_COMPARE || own.base == anchor.base ||
        (part->relation != RELATION_EQUAL && part->relation != RELATION_UNEQUAL))
        return false;
    bool swapped = term_equal(part->right, own);
    *match = (field_match){part->fields[swapped], part->fields[!swapped], part->relation};
    return swapped ? term_equal(part->left, anchor)
                   : term_equal(part->left, own) && term_equal(part->right, anchor);
}

static void add_match(formula_store *store, keyed_condition *condition, field_match match) {
    for (uint32_t i = 0; i < condition->match_count; i++) {
        field_match known = condition->matches[i];
        if (known.own == match.own && known.anchors == match.anchors &&
            known.relation == match.relation)
            return;
    }
    if (condition->match_count < KEYED_MAX_FIELDS)
        condition->matches[condition->match_count++] = match;
    else
        formula_fail(store, EDUCE_LIMIT, "an event compares at most %d fields with the term",
                     KEYED_MAX_FIELDS);
}

/* Moves the matches of an event into the condition, and returns the rest. */
static const formula *take_matches(formula_store *store, const formula *event, formula_term own,
                                   formula_term anchor, keyed_condition *condition) {
    if (!event->valued)
        return event;
    const formula *conjunction = event->kind == FORMULA_NOT ? event->parts[0] : event;
    size_t height = store->stack.count;
    for (size_t i = 0; i < conjunct_count(conjunction); i++) {
        field_match match;
        if (is_match(conjunct_at(conjunction, i), own, anchor, &match))
            add_match(store, condition, match);
        else
            formula_push(store, conjunct_at(conjunction, i));
    }
    const formula *rest = formula_join_pushed(store, FORMULA_AND, height);
    condition->negated = condition->match_count && conjunction != event;
    return condition->match_count ? rest : event;
}

const formula *formula_keyed(formula_store *store, formula_term anchor, count_spec count,
                             const keyed_spec *keyed, uint32_t variable, const formula *event,
                             const formula *stop) {
    keyed_spec spec = *keyed;
    memset(spec.conditions, 0, sizeof spec.conditions);
    event = take_matches(store, event, term_at(variable, 0), anchor, &spec.conditions[0]);
    stop = take_matches(store, stop, term_at(variable, 0), anchor, &spec.conditions[1]);
    if (!spec.same[0] && !spec.distinct && !spec.timed && !spec.measures &&
        !spec.conditions[0].match_count && !spec.conditions[1].match_count)
        return formula_count(store, anchor, count, variable, event, stop);
    if (((event->positions | stop->positions) & ~formula_bit(variable)) || event->sets ||
        stop->sets)
        return formula_fail(
            store, EDUCE_BAD_INPUT,
            "with a duration, 'with same', 'distinct' or compared fields, an event speaks only of "
            "its own position, but for conjuncts such as it.user != x.user (by = or !=); move "
            "parameters and other variables out of it");
    return formula_make_walk(store, anchor, count, keep_spec(store, &spec), variable, event, stop);
}
