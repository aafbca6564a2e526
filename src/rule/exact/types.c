#include "rule/exact/types.h"

bool type_note(type_store *store, educe_status status) {
    if (store->status == EDUCE_OK)
        store->status = status;
    return store->status == EDUCE_OK;
}

void type_store_release(type_store *store) {
    interner_release(&store->types);
    map_release(&store->products);
    map_release(&store->letters);
    free(store->stack.items);
}

static uint64_t pack_split(uint32_t letter, uint32_t left, uint32_t right) {
    return (uint64_t)letter << 2 * TYPE_BITS | (uint64_t)left << TYPE_BITS | right;
}

word_split type_split(uint64_t item) {
    uint32_t mask = (1U << TYPE_BITS) - 1;
    return (word_split){item >> 2 * TYPE_BITS, {item >> TYPE_BITS & mask, item & mask}};
}

static void push(type_store *store, uint64_t item) {
    if (store->status == EDUCE_OK)
        type_note(store, BUDGET_PUSH(store->budget, store->stack, item));
}

/* A type is built on the stack: room for its head, its splits, and then its subsets. */
static size_t begin_type(type_store *store) {
    size_t height = store->stack.count;
    for (size_t i = 0; i < sizeof(word_type) / sizeof(uint64_t); i++)
        push(store, 0);
    return height;
}

/* Sorts the items from `height` on, drops repeats, and returns how many are left. */
static uint32_t settle(type_store *store, size_t height) {
    vec_u64 *stack = &store->stack;
    if (store->status != EDUCE_OK || stack->count == height)
        return 0;
    qsort(stack->items + height, stack->count - height, sizeof *stack->items, compare_u64);
    type_note(store, budget_spend(store->budget, 2 * BUDGET_LOOKUP * (stack->count - height)));
    size_t kept = height + 1;
    for (size_t i = kept; i < stack->count; i++)
        if (stack->items[i] != stack->items[kept - 1])
            stack->items[kept++] = stack->items[i];
    stack->count = kept;
    return (uint32_t)(kept - height);
}

static educe_status charge_growth(type_store *store) {
    size_t bytes = interner_bytes(&store->types) + 2 * store->products.capacity * sizeof(map_slot);
    size_t growth = bytes - store->bytes;
    store->bytes = bytes;
    if (store->types.keys.count >> TYPE_BITS)
        return budget_fail(store->budget, "memory");
    return budget_charge(store->budget, growth);
}

static uint32_t finish_type(type_store *store, size_t height, const word_type *head) {
    uint32_t type = 0;
    if (store->status == EDUCE_OK) {
        uint64_t *words = store->stack.items + height;
        memcpy(words, head, sizeof *head);
        if (type_note(store, intern(store->budget->job, &store->types, words,
                                    (store->stack.count - height) * sizeof *words, &type)))
            type_note(store, charge_growth(store));
    }
    store->stack.count = height;
    return store->status == EDUCE_OK ? type : 0;
}

static bool has_subsets(const type_store *store, unsigned rank) {
    return store->sets && rank >= TYPE_FIRST_SET_RANK;
}

educe_status type_store_begin(type_store *store) {
    for (unsigned rank = 0; rank <= EDUCE_EXACT_MAX_RANK; rank++) {
        size_t height = begin_type(store);
        word_type head = {rank, rank ? store->empty[rank - 1] : 0, 0, has_subsets(store, rank)};
        if (head.subset_count)
            push(store, head.lower);
        store->empty[rank] = finish_type(store, height, &head);
    }
    return store->status;
}

static uint32_t remember(type_store *store, map64 *memo, uint64_t key, uint32_t type) {
    if (store->status == EDUCE_OK)
        type_note(store, map_put(store->budget->job, memo, key, type));
    return type;
}

/* `depth` sets have been marked on the letter. */
static uint32_t letter_type(type_store *store, unsigned rank, unsigned depth, uint32_t letter) {
    if (!rank)
        return 0;
    uint64_t key = map_pair(rank << 8 | depth, letter);
    uint32_t known = map_get(&store->letters, key);
    if (known != MAP_NONE)
        return known;
    word_type head = {rank, letter_type(store, rank - 1, depth, letter), 1, 0};
    size_t height = begin_type(store);
    push(store, pack_split(letter, store->empty[rank - 1], store->empty[rank - 1]));
    size_t subsets = store->stack.count;
    for (uint32_t inside = 0; has_subsets(store, rank) && inside < 2; inside++)
        push(store,
             letter_type(store, rank - 1, depth + 1, letter | inside << (TYPE_SET_SHIFT + depth)));
    head.subset_count = settle(store, subsets);
    return remember(store, &store->letters, key, finish_type(store, height, &head));
}

uint32_t type_of_letter(type_store *store, unsigned rank, uint32_t letter) {
    return letter_type(store, rank, 0, letter);
}

static uint32_t multiply(type_store *store, const word_type *left, const word_type *right) {
    word_type head = {.rank = left->rank, .lower = type_product(store, left->lower, right->lower)};
    size_t height = begin_type(store), splits = store->stack.count;
    for (uint32_t i = 0; i < left->split_count; i++) {
        word_split split = type_split(left->items[i]);
        push(store, pack_split(split.letter, split.sides[0],
                               type_product(store, split.sides[1], right->lower)));
    }
    for (uint32_t i = 0; i < right->split_count; i++) {
        word_split split = type_split(right->items[i]);
        push(store, pack_split(split.letter, type_product(store, left->lower, split.sides[0]),
                               split.sides[1]));
    }
    head.split_count = settle(store, splits);
    size_t subsets = store->stack.count;
    for (uint32_t i = 0; i < left->subset_count && store->status == EDUCE_OK; i++)
        for (uint32_t j = 0; j < right->subset_count; j++)
            push(store, type_product(store, (uint32_t)left->items[left->split_count + i],
                                     (uint32_t)right->items[right->split_count + j]));
    head.subset_count = settle(store, subsets);
    return finish_type(store, height, &head);
}

uint32_t type_product(type_store *store, uint32_t left, uint32_t right) {
    if (!left || !right || !type_note(store, budget_spend(store->budget, BUDGET_LOOKUP / 2)))
        return 0;
    uint32_t known = map_get(&store->products, map_pair(left, right));
    if (known != MAP_NONE)
        return known;
    return remember(store, &store->products, map_pair(left, right),
                    multiply(store, type_get(store, left), type_get(store, right)));
}

/* From the types of the prefixes and suffixes, which are a rank lower and so far fewer. */
static educe_status push_splits(type_store *store, unsigned lower_rank, const uint16_t *word,
                                size_t length, uint32_t *whole) {
    AUTO_FREE uint32_t *prefixes = NULL;
    AUTO(map_release) map64 seen = {0};
    TRY(ALLOCATE(store->budget->job, prefixes, length + 1));
    prefixes[0] = store->empty[lower_rank];
    for (size_t i = 0; i < length && store->status == EDUCE_OK; i++)
        prefixes[i + 1] =
            type_product(store, prefixes[i], type_of_letter(store, lower_rank, word[i]));
    *whole = prefixes[length];
    uint32_t suffix = store->empty[lower_rank];
    for (size_t i = length; i-- > 0 && store->status == EDUCE_OK;) {
        uint64_t split = pack_split(word[i], prefixes[i], suffix);
        if (map_get(&seen, split) == MAP_NONE) {
            remember(store, &seen, split, 0);
            push(store, split);
        }
        suffix = type_product(store, type_of_letter(store, lower_rank, word[i]), suffix);
    }
    return store->status;
}

uint32_t type_of_word(type_store *store, unsigned rank, const uint16_t *word, size_t length) {
    if (!rank || !length || has_subsets(store, rank)) {
        uint32_t type = store->empty[rank];
        for (size_t i = 0; i < length && type; i++)
            type = type_product(store, type, type_of_letter(store, rank, word[i]));
        return type;
    }
    word_type head = {.rank = rank};
    size_t height = begin_type(store), splits = store->stack.count;
    type_note(store, push_splits(store, rank - 1, word, length, &head.lower));
    head.split_count = settle(store, splits);
    return finish_type(store, height, &head);
}
