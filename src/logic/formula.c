/* The store of formulas and their builders. Each node is interned by its content. */
#include "logic/builder.h"

#include <stdarg.h>
#include <stdio.h>

static const formula CONSTANTS[2] = {{.kind = FORMULA_FALSE, .id = 0, .bounded = true},
                                     {.kind = FORMULA_TRUE, .id = 1, .bounded = true}};

const formula *formula_constant(bool value) {
    return &CONSTANTS[value];
}

void formula_store_release(formula_store *store) {
    arena_release(&store->pool);
    interner_release(&store->node_keys);
    interner_release(&store->test_keys);
    interner_release(&store->substitution_keys);
    interner_release(&store->field_names);
    interner_release(&store->keyed_specs);
    free(store->nodes.items);
    free(store->tests.items);
    free(store->substituted.items);
    free(store->stack.items);
    free(store->marks.items);
    *store = (formula_store){0};
}

const formula *formula_fail(formula_store *store, educe_status status, const char *format, ...) {
    if (store->status == EDUCE_OK) {
        char message[sizeof store->job->error.message];
        va_list values;
        va_start(values, format);
        vsnprintf(message, sizeof message, format, values);
        va_end(values);
        store->status = job_fail_at(store->job, status, store->source, store->place.line,
                                    store->place.column, "%s", message);
    }
    return formula_constant(false);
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

static educe_status copy_test(formula_store *store, const letter_test *test, letter_test **out) {
    educe_job *job = store->job;
    letter_test *copy;
    TRY(ARENA_DUPLICATE(job, &store->pool, copy, test, 1));
    if (test->column)
        TRY(ARENA_DUPLICATE(job, &store->pool, copy->column, test->column, strlen(test->column)));
    if (test->size || test->kind == LETTER_TEXT || test->kind == LETTER_REGEX)
        TRY(ARENA_DUPLICATE(job, &store->pool, copy->text, test->size ? test->text : "",
                            test->size));
    if (test->range_count)
        TRY(ARENA_DUPLICATE(job, &store->pool, copy->ranges, test->ranges, test->range_count));
    *out = copy;
    return EDUCE_OK;
}

static educe_status intern_test(formula_store *store, const letter_test **test) {
    const letter_test *given = *test;
    uint64_t fields[] = {given->kind, given->negated, given->comparison,
                         given->rank, given->size,    given->range_count};
    AUTO_FREE text_buffer key = {0};
    text_add(&key, fields, sizeof fields);
    text_add(&key, &given->number, sizeof given->number);
    if (given->size)
        text_add(&key, given->text, given->size);
    if (given->range_count)
        text_add(&key, given->ranges, given->range_count * sizeof *given->ranges);
    if (given->column)
        text_add(&key, given->column, strlen(given->column) + 1);
    TRY(text_finish(store->job, &key));
    uint32_t number;
    TRY(intern(store->job, &store->test_keys, key.bytes, key.size, &number));
    if (number == store->tests.count) {
        letter_test *copy;
        TRY(copy_test(store, given, &copy));
        TRY(VEC_PUSH(store->job, store->tests, copy));
    }
    *test = store->tests.items[number];
    return EDUCE_OK;
}

static bool is_bounded(const formula *node) {
    if (node->kind == FORMULA_COMPARE || node->kind == FORMULA_KEYED)
        return node->left.base < FORMULA_VARIABLES;
    for (uint32_t i = 0; i < node->part_count; i++)
        if (!node->parts[i]->bounded)
            return false;
    switch (node->kind) {
    case FORMULA_TEST:
    case FORMULA_DEFINED:
        return node->left.base < FORMULA_VARIABLES;
    case FORMULA_COUNT: {
        uint64_t inside = node->parts[0]->positions | node->parts[1]->positions;
        return node->count.within && node->left.base < FORMULA_VARIABLES &&
               !(inside & ~formula_bit(node->variable));
    }
    case FORMULA_NOT:
    case FORMULA_AND:
    case FORMULA_OR:
    case FORMULA_IFF:
        return true;
    default:
        return false;
    }
}

static void derive_attributes(formula *node) {
    node->counts = formula_walks(node);
    node->valued = node->kind == FORMULA_COMPARE || node->kind == FORMULA_KEYED;
    for (uint32_t i = 0; i < node->part_count; i++) {
        node->counts |= node->parts[i]->counts;
        node->valued |= node->parts[i]->valued;
        node->positions |= node->parts[i]->positions;
        node->sets |= node->parts[i]->sets;
        node->depth = MAX(node->depth, node->parts[i]->depth + 1);
    }
    if (node->kind == FORMULA_EXISTS || formula_walks(node))
        node->positions &= ~formula_bit(node->variable);
    if (node->kind == FORMULA_EXISTS_SET)
        node->sets &= ~formula_bit(node->variable);
    if (node->kind == FORMULA_MEMBER)
        node->sets |= formula_bit(node->variable);
    if (formula_term_count(node) >= 1)
        node->positions |= formula_bit(node->left.base);
    if (formula_term_count(node) == 2)
        node->positions |= formula_bit(node->right.base);
    node->bounded = is_bounded(node);
}

/* `shape` has only the fields that its kind uses. */
static educe_status intern_node(formula_store *store, const formula *shape,
                                const formula *const *parts, const formula **out) {
    const count_spec *count = &shape->count;
    const void *pointers[] = {shape->test, shape->fields[0], shape->fields[1], shape->keyed};
    uint32_t halves[sizeof pointers / (sizeof(uint32_t))];
    memcpy(halves, pointers, sizeof halves);
    uint32_t fields[] = {shape->kind,          shape->left.base,    shape->left.offset,
                         shape->right.base,    shape->right.offset, shape->variable,
                         shape->relation,      shape->modulus,      shape->remainder,
                         shape->mismatches,    count->direction,    count->inclusive,
                         count->stop_required, count->step,         count->within,
                         count->relation,      count->modulus,      count->number};
    educe_job *job = store->job;
    AUTO_FREE vec_u32 key = {0};
    TRY(VEC_RESERVE(job, key, COUNT_OF(fields) + COUNT_OF(halves) + shape->part_count));
    TRY(VEC_APPEND(job, key, halves, COUNT_OF(halves)));
    TRY(VEC_APPEND(job, key, fields, COUNT_OF(fields)));
    for (uint32_t i = 0; i < shape->part_count; i++)
        key.items[key.count++] = parts[i]->id;
    uint32_t number;
    TRY(intern(job, &store->node_keys, key.items, key.count * sizeof *key.items, &number));
    if (number == store->nodes.count) {
        formula *node;
        TRY(job_check(job));
        TRY(arena_allocate(job, &store->pool, &node, 1,
                           sizeof *node + shape->part_count * sizeof *parts));
        *node = *shape;
        node->id = (uint32_t)formula_total(store);
        node->place = store->place;
        node->place.end = node->place.end ? node->place.end : store->read_bytes;
        for (uint32_t i = 0; i < shape->part_count; i++)
            node->parts[i] = parts[i];
        derive_attributes(node);
        TRY(VEC_PUSH(job, store->nodes, node));
    }
    *out = store->nodes.items[number];
    return EDUCE_OK;
}

const formula *formula_make(formula_store *store, formula shape, const formula *const *parts) {
    enum {
        MAX_NODES = 1 << 20
    };
    if (abs(shape.left.offset) > FORMULA_MAX_OFFSET || abs(shape.right.offset) > FORMULA_MAX_OFFSET)
        return formula_fail(store, EDUCE_LIMIT, "an offset is above %d", FORMULA_MAX_OFFSET);
    if (store->nodes.count >= MAX_NODES)
        return formula_fail(store, EDUCE_LIMIT, "the rule expands to more than %d subformulas",
                            MAX_NODES);
    const formula *made = NULL;
    if (store->status != EDUCE_OK ||
        (shape.test && !formula_note(store, intern_test(store, &shape.test))) ||
        !formula_note(store, intern_node(store, &shape, parts, &made)))
        return formula_constant(false);
    if (made->depth > FORMULA_MAX_DEPTH)
        return formula_fail(store, EDUCE_LIMIT, "the rule is nested more than %d deep",
                            FORMULA_MAX_DEPTH);
    return made;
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
