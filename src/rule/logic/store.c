/* The store of formulas. Each node and each test is interned by its content. */
#include "rule/logic/builder.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_NODES = 1 << 20,
    MAX_MEBIBYTES = 384, /* a rule is in two stores at once, and both fit in a gigabyte */
    MOST_VARINT_BYTES = 10
};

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
    free(store->key.bytes);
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

/* Seven bits a byte. Most of the numbers in a key are zero or small. */
static void add_numbers(text_buffer *key, const uint64_t *numbers, size_t count) {
    char *to = text_room(key, MOST_VARINT_BYTES * count);
    for (size_t i = 0; i < count && to; i++) {
        uint64_t rest = numbers[i];
        for (; rest >> 7; rest >>= 7)
            *to++ = (char)(rest | 0x80);
        *to++ = (char)rest;
    }
    if (to)
        text_end_at(key, to);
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
    add_numbers(&key, fields, COUNT_OF(fields));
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
    uint64_t terms[] = {shape->left.base, (uint32_t)shape->left.offset, shape->right.base,
                        (uint32_t)shape->right.offset};
    uint64_t fields[] = {shape->kind,
                         shape->variable,
                         shape->relation,
                         shape->modulus,
                         shape->remainder,
                         shape->mismatches,
                         (uintptr_t)shape->test,
                         (uintptr_t)shape->fields[0],
                         (uintptr_t)shape->fields[1],
                         (uintptr_t)shape->keyed};
    uint64_t counting[] = {count->direction, count->inclusive, count->stop_required, count->step,
                           count->within,    count->relation,  count->modulus,       count->number};
    educe_job *job = store->job;
    text_buffer *key = &store->key;
    key->size = 0;
    add_numbers(key, fields, COUNT_OF(fields));
    add_numbers(key, terms, COUNT_OF(terms));
    add_numbers(key, counting, formula_walks(shape) ? COUNT_OF(counting) : 0);
    for (uint32_t i = 0; i < shape->part_count; i++)
        text_add(key, &parts[i]->id, sizeof parts[i]->id);
    TRY(text_finish(job, key));
    uint32_t number;
    TRY(intern(job, &store->node_keys, key->bytes, key->size, &number));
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

static size_t bytes_held(const formula_store *store) {
    return store->pool.bytes + interner_bytes(&store->node_keys) +
           interner_bytes(&store->test_keys) + interner_bytes(&store->substitution_keys) +
           interner_bytes(&store->keyed_specs);
}

const formula *formula_make(formula_store *store, formula shape, const formula *const *parts) {
    if (abs(shape.left.offset) > FORMULA_MAX_OFFSET || abs(shape.right.offset) > FORMULA_MAX_OFFSET)
        return formula_fail(store, EDUCE_LIMIT, "an offset is above %d", FORMULA_MAX_OFFSET);
    if (store->nodes.count >= MAX_NODES)
        return formula_fail(store, EDUCE_LIMIT, "the rule expands to more than %d subformulas",
                            MAX_NODES);
    if (bytes_held(store) >> 20 >= MAX_MEBIBYTES)
        return formula_fail(store, EDUCE_LIMIT, "the rule's subformulas take more than %d MiB",
                            MAX_MEBIBYTES);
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
