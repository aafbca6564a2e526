/* Substitution and rewriting, each visiting a shared subformula once.
 *
 * Substitutions are remembered for as long as the store lives, by the formula and the images of its
 * free variables. Binders take the lowest available numbers, so few different images occur, and a
 * chain of `let` calls stays as small as its text. */
#include "rule/logic/formula.h"

void formula_mapping_identity(formula_mapping *mapping) {
    for (uint32_t i = 0; i < FORMULA_VARIABLES; i++) {
        mapping->positions[i] = term_at(i, 0);
        mapping->sets[i] = (uint8_t)i;
    }
}

static formula_term map_term(const formula_mapping *mapping, formula_term term) {
    if (term.base >= FORMULA_VARIABLES)
        return term;
    formula_term image = mapping->positions[term.base];
    return term_at(image.base, image.offset + term.offset);
}

/* The substitution's entry in store->substituted, or INTERN_NONE if it changes nothing. Kept out of
 * line so that its key is not on the stack at every level of the recursion. */
__attribute__((noinline)) static uint32_t find_entry(formula_store *store, const formula *original,
                                                     const formula_mapping *mapping) {
    uint32_t key[1 + 3 * FORMULA_VARIABLES], size = 0, number;
    bool changes = false;
    key[size++] = original->id;
    FOR_EACH_VARIABLE (variable, original->positions) {
        formula_term image = mapping->positions[variable];
        changes |= image.base != variable || image.offset;
        key[size++] = image.base;
        key[size++] = (uint32_t)image.offset;
    }
    FOR_EACH_VARIABLE (set, original->sets) {
        changes |= mapping->sets[set] != set;
        key[size++] = mapping->sets[set];
    }
    if (!changes || store->status != EDUCE_OK ||
        !formula_note(
            store, intern(store->job, &store->substitution_keys, key, size * sizeof *key, &number)))
        return INTERN_NONE;
    if (number == store->substituted.count)
        formula_push_to(store, &store->substituted, NULL);
    return store->status == EDUCE_OK ? number : INTERN_NONE;
}

static const formula *substitute(formula_store *store, const formula *original,
                                 formula_mapping *mapping);

static const formula *under_position_binder(formula_store *store, const formula *binder,
                                            formula_mapping *mapping) {
    const formula *parts[2];
    uint64_t images = 0;
    for (uint32_t i = 0; i < binder->part_count; i++)
        FOR_EACH_VARIABLE (variable, binder->parts[i]->positions & ~formula_bit(binder->variable))
            images |= formula_bit(mapping->positions[variable].base);
    uint32_t bound = formula_fresh(store, images);
    formula_term hidden = mapping->positions[binder->variable];
    mapping->positions[binder->variable] = term_at(bound, 0);
    parts[0] = substitute(store, binder->parts[0], mapping);
    parts[1] = formula_walks(binder) ? substitute(store, binder->parts[1], mapping) : NULL;
    mapping->positions[binder->variable] = hidden;
    if (!parts[1])
        return formula_exists(store, bound, parts[0]);
    return formula_walk_like(store, binder, map_term(mapping, binder->left), bound, parts);
}

static const formula *under_set_binder(formula_store *store, const formula *binder,
                                       formula_mapping *mapping) {
    uint64_t images = 0;
    FOR_EACH_VARIABLE (set, binder->sets)
        images |= formula_bit(mapping->sets[set]);
    uint8_t bound = (uint8_t)__builtin_ctzll(~images), hidden = mapping->sets[binder->variable];
    mapping->sets[binder->variable] = bound;
    const formula *body = substitute(store, binder->parts[0], mapping);
    mapping->sets[binder->variable] = hidden;
    return formula_exists_set(store, bound, body);
}

static const formula *substitute_node(formula_store *store, const formula *node,
                                      formula_mapping *mapping) {
    if (node->kind == FORMULA_EXISTS || formula_walks(node))
        return under_position_binder(store, node, mapping);
    if (node->kind == FORMULA_EXISTS_SET)
        return under_set_binder(store, node, mapping);
    if (node->kind == FORMULA_MEMBER)
        return formula_member(store, map_term(mapping, node->left), mapping->sets[node->variable]);
    if (!node->part_count)
        return formula_at_terms(store, node, map_term(mapping, node->left),
                                map_term(mapping, node->right));
    size_t height = store->stack.count;
    for (uint32_t i = 0; i < node->part_count; i++)
        formula_push(store, substitute(store, node->parts[i], mapping));
    return formula_rebuild_pushed(store, node, height);
}

static const formula *substitute(formula_store *store, const formula *original,
                                 formula_mapping *mapping) {
    uint32_t entry = find_entry(store, original, mapping);
    if (entry == INTERN_NONE)
        return original;
    if (!store->substituted.items[entry]) {
        formula_place outer = formula_enter(store, original);
        const formula *result = substitute_node(store, original, mapping);
        store->substituted.items[entry] = result;
        store->place = outer;
    }
    return store->substituted.items[entry];
}

const formula *formula_substitute(formula_store *store, const formula *original,
                                  const formula_mapping *mapping) {
    formula_mapping scratch = *mapping;
    return substitute(store, original, &scratch);
}

const formula *formula_replace(formula_store *store, const formula *original, uint32_t variable,
                               formula_term term) {
    if (term.base == variable && !term.offset)
        return original;
    formula_mapping mapping;
    formula_mapping_identity(&mapping);
    mapping.positions[variable] = term;
    return substitute(store, original, &mapping);
}

const formula *formula_replace_set(formula_store *store, const formula *original, uint32_t variable,
                                   uint32_t set) {
    formula_mapping mapping;
    formula_mapping_identity(&mapping);
    mapping.sets[variable] = (uint8_t)set;
    return substitute(store, original, &mapping);
}

const formula *formula_memo_get(const formula_memo *memo, const formula *key) {
    return key->id < memo->count ? memo->items[key->id] : NULL;
}

const formula *formula_memo_put(formula_store *store, formula_memo *memo, const formula *key,
                                const formula *value) {
    if (store->status == EDUCE_OK &&
        formula_note(store, VEC_RESIZE(store->job, *memo, MAX(memo->count, key->id + 1))))
        memo->items[key->id] = value;
    return value;
}

typedef struct {
    formula_store *store;
    formula_change change;
    void *context;
    formula_memo *done;
} rewriter;

static const formula *rewrite(const rewriter *walk, const formula *original) {
    formula_store *store = walk->store;
    const formula *result = formula_memo_get(walk->done, original);
    if (result || store->status != EDUCE_OK)
        return result ? result : formula_constant(false);
    formula_place outer = formula_enter(store, original);
    size_t height = store->stack.count;
    for (uint32_t i = 0; i < original->part_count; i++)
        formula_push(store, rewrite(walk, original->parts[i]));
    result = formula_rebuild_pushed(store, original, height);
    /* A node that folded into one of its parts has been through `change` already. */
    if (result->kind == original->kind)
        result = walk->change(store, result, walk->context);
    store->place = outer;
    return formula_memo_put(store, walk->done, original, result);
}

const formula *formula_rewrite(formula_store *store, const formula *original, formula_change change,
                               void *context) {
    AUTO_FREE formula_memo done = {0};
    return rewrite(&(rewriter){store, change, context, &done}, original);
}
