/* If two types differ, one has a split that the other lacks. The sentence says that such a split
 * exists: its letter, and for each rival split, a sentence of lower rank about one of the sides.
 * Whatever turns out not to be needed is dropped. A missing subset is treated alike. */
#include "rule/exact/sentences.h"

enum {
    CANDIDATES = 4, /* the moves that are tried for each player, in search of a short sentence */
    MAX_SIZE = 100000,
    BASE_LETTER = (1 << TYPE_SET_SHIFT) - 1
};

/* "There is a position with this letter and these sides", or "there is a set". */
typedef struct {
    uint32_t rank, size;
    uint32_t is_set;
    uint32_t letter, letter_mask; /* only the bits of the mask are tested */
    uint32_t parts[];             /* twice a sentence, plus the side that it speaks of */
} sentence_node;

enum {
    HEAD_WORDS = sizeof(sentence_node) / sizeof(uint32_t)
};

typedef struct {
    const sentence_node *node;
    size_t part_count;
} sentence_view;

void sentence_store_release(sentence_store *store) {
    interner_release(&store->sentences);
    map_release(&store->truths);
    map_release(&store->differences);
}

static sentence_view view(const sentence_store *store, uint32_t sentence) {
    const interned *key = &store->sentences.keys.items[sentence / 2];
    return (sentence_view){key->bytes, key->size / sizeof(uint32_t) - HEAD_WORDS};
}

static sentence_view view_draft(const vec_u32 *draft) {
    return (sentence_view){(const sentence_node *)draft->items, draft->count - HEAD_WORDS};
}

static bool ok(const sentence_store *store) {
    return store->types->status == EDUCE_OK;
}

uint32_t sentence_size(const sentence_store *store, uint32_t sentence) {
    return ok(store) ? view(store, sentence).node->size : 1;
}

/* A type's splits or its subsets. A subset is a split whose sides are both its type. */
static uint32_t move_count(const word_type *type, bool is_set) {
    return is_set ? type->subset_count : type->split_count;
}

static const uint64_t *moves(const word_type *type, bool is_set) {
    return type->items + (is_set ? type->split_count : 0);
}

static word_split as_split(uint64_t move, bool is_set) {
    return is_set ? (word_split){0, {(uint32_t)move, (uint32_t)move}} : type_split(move);
}

static bool fits(sentence_store *store, sentence_view said, word_split split) {
    if ((split.letter ^ said.node->letter) & said.node->letter_mask)
        return false;
    for (size_t i = 0; i < said.part_count; i++)
        if (!sentence_holds(store, said.node->parts[i] / 2, split.sides[said.node->parts[i] % 2]))
            return false;
    return true;
}

static bool some_move_fits(sentence_store *store, sentence_view said, const word_type *type) {
    bool is_set = said.node->is_set;
    type_note(store->types, budget_spend(store->types->budget, move_count(type, is_set)));
    for (uint32_t i = 0; i < move_count(type, is_set); i++)
        if (fits(store, said, as_split(moves(type, is_set)[i], is_set)))
            return true;
    return false;
}

static void remember(sentence_store *store, map64 *memo, uint64_t key, uint32_t value) {
    automaton_budget *budget = store->types->budget;
    if (ok(store) && type_note(store->types, budget_charge(budget, 4 * sizeof(map_slot))))
        type_note(store->types, map_put(budget->job, memo, key, value));
}

bool sentence_holds(sentence_store *store, uint32_t sentence, uint32_t type) {
    if (!ok(store) ||
        !type_note(store->types, budget_spend(store->types->budget, BUDGET_LOOKUP / 2)))
        return false;
    sentence_view said = view(store, sentence);
    while (type_get(store->types, type)->rank > said.node->rank)
        type = type_get(store->types, type)->lower;
    uint32_t truth = map_get(&store->truths, map_pair(sentence / 2, type));
    if (truth == MAP_NONE) {
        truth = some_move_fits(store, said, type_get(store->types, type));
        remember(store, &store->truths, map_pair(sentence / 2, type), truth);
    }
    return truth != sentence % 2;
}

static uint32_t separate(sentence_store *store, uint32_t holds, uint32_t fails, unsigned depth);

/* The shorter of the sentences about one side that hold for `own` and not for `rival`. */
static uint32_t refute(sentence_store *store, word_split own, word_split rival, bool is_set,
                       unsigned depth) {
    uint32_t best = UINT32_MAX;
    for (uint32_t side = 0; side < (is_set ? 1U : 2U); side++) {
        if (own.sides[side] == rival.sides[side])
            continue;
        uint32_t sentence = separate(store, own.sides[side], rival.sides[side], depth + is_set);
        if (best == UINT32_MAX || sentence_size(store, sentence) < sentence_size(store, best / 2))
            best = 2 * sentence + side;
    }
    return best;
}

static void drop_what_is_spare(sentence_store *store, vec_u32 *draft, const word_type *rival) {
    sentence_node *node = (sentence_node *)draft->items;
    for (size_t i = draft->count - HEAD_WORDS; i-- > 0;) {
        uint32_t part = node->parts[i];
        node->parts[i] = draft->items[--draft->count];
        if (some_move_fits(store, view_draft(draft), rival))
            draft->items[draft->count++] = part;
    }
    for (uint32_t bit = 1U << (TYPE_SET_SHIFT - 1); bit <= node->letter_mask; bit *= 2) {
        uint32_t mask = node->letter_mask;
        node->letter_mask &= ~(bit <= BASE_LETTER ? BASE_LETTER : bit);
        if (some_move_fits(store, view_draft(draft), rival))
            node->letter_mask = mask;
    }
    node->letter &= node->letter_mask;
}

static educe_status finish(sentence_store *store, vec_u32 *draft, uint32_t *sentence) {
    TRY(store->types->status);
    sentence_node *node = (sentence_node *)draft->items;
    uint64_t size =
        1 + (node->letter_mask & 1) + __builtin_popcount(node->letter_mask & ~BASE_LETTER);
    node->rank = node->is_set ? TYPE_FIRST_SET_RANK : 1;
    for (size_t i = 0; i < draft->count - HEAD_WORDS; i++) {
        const sentence_node *part = view(store, node->parts[i] / 2).node;
        size += part->size;
        node->rank = MAX(node->rank, part->rank + 1);
    }
    if (size > MAX_SIZE)
        return budget_fail(store->types->budget, "memory");
    node->size = (uint32_t)size;
    TRY(intern(store->types->budget->job, &store->sentences, node, draft->count * sizeof(uint32_t),
               sentence));
    *sentence *= 2;
    return EDUCE_OK;
}

/* The sentence that says that `move` is possible, which it is not in `rival`. */
static educe_status assert_move(sentence_store *store, uint64_t move, bool is_set,
                                const word_type *rival, unsigned depth, uint32_t *sentence) {
    educe_job *job = store->types->budget->job;
    word_split own = as_split(move, is_set);
    AUTO_FREE vec_u32 draft = {0};
    TRY(VEC_RESIZE(job, draft, HEAD_WORDS));
    *(sentence_node *)draft.items =
        (sentence_node){.is_set = is_set,
                        .letter = own.letter,
                        .letter_mask = is_set ? 0 : (1U << (TYPE_SET_SHIFT + depth)) - 1};
    for (uint32_t i = 0; i < move_count(rival, is_set) && ok(store); i++) {
        word_split other = as_split(moves(rival, is_set)[i], is_set);
        if (fits(store, view_draft(&draft), other))
            TRY(VEC_PUSH(job, draft, refute(store, own, other, is_set, depth)));
    }
    drop_what_is_spare(store, &draft, rival);
    return finish(store, &draft, sentence);
}

/* Improves `best` with moves that `own` has and `rival` lacks. */
static void try_moves(sentence_store *store, const word_type *own, const word_type *rival,
                      bool is_set, bool negated, unsigned depth, uint32_t *best) {
    unsigned tried = 0;
    for (uint32_t i = 0; i < move_count(own, is_set) && tried < CANDIDATES && ok(store); i++) {
        const uint64_t *move = &moves(own, is_set)[i];
        if (bsearch(move, moves(rival, is_set), move_count(rival, is_set), sizeof *move,
                    compare_u64))
            continue;
        tried++;
        uint32_t sentence = 0;
        if (type_note(store->types, assert_move(store, *move, is_set, rival, depth, &sentence)) &&
            (*best == MAP_NONE || sentence_size(store, sentence) < sentence_size(store, *best)))
            *best = sentence + negated;
    }
}

static uint32_t separate(sentence_store *store, uint32_t holds, uint32_t fails, unsigned depth) {
    const type_store *types = store->types;
    while (type_get(types, holds)->lower != type_get(types, fails)->lower) {
        holds = type_get(types, holds)->lower;
        fails = type_get(types, fails)->lower;
    }
    uint64_t key = map_pair(depth << TYPE_BITS | holds, fails);
    uint32_t best = map_get(&store->differences, key);
    for (int is_set = 0; is_set < 2 && best == MAP_NONE; is_set++) {
        try_moves(store, type_get(types, holds), type_get(types, fails), is_set, false, depth,
                  &best);
        try_moves(store, type_get(types, fails), type_get(types, holds), is_set, true, depth,
                  &best);
        if (best != MAP_NONE)
            remember(store, &store->differences, key, best);
    }
    return ok(store) ? best : 0;
}

uint32_t sentence_separate(sentence_store *store, uint32_t holds, uint32_t fails) {
    return separate(store, holds, fails, 0);
}

typedef struct {
    const sentence_store *store;
    formula_store *formulas;
    const exact_sample *sample;
} translation;

static void push_less(formula_store *formulas, uint32_t left, uint32_t right) {
    if (left != SENTENCE_EDGE && right != SENTENCE_EDGE)
        formula_push(formulas,
                     formula_order(formulas, term_at(left, 0), RELATION_LESS, term_at(right, 0)));
}

static void push_position(const translation *work, const sentence_node *node, uint32_t variable,
                          uint32_t left, uint32_t right) {
    formula_store *formulas = work->formulas;
    push_less(formulas, left, variable);
    push_less(formulas, variable, right);
    if (node->letter_mask & BASE_LETTER)
        formula_push(formulas, exact_letter_test(formulas, work->sample, variable,
                                                 node->letter & BASE_LETTER));
    FOR_EACH_VARIABLE (set, node->letter_mask >> TYPE_SET_SHIFT) {
        const formula *member = formula_member(formulas, term_at(variable, 0), (uint32_t)set);
        bool inside = node->letter >> (TYPE_SET_SHIFT + set) & 1;
        formula_push(formulas, inside ? member : formula_not(formulas, member));
    }
}

static const formula *translate(const translation *work, uint32_t sentence, uint32_t left,
                                uint32_t right, unsigned depth) {
    formula_store *formulas = work->formulas;
    sentence_view said = view(work->store, sentence);
    bool is_set = said.node->is_set;
    uint32_t variable = formula_fresh(formulas, formula_bit(left) | formula_bit(right));
    size_t height = formulas->stack.count;
    if (!is_set)
        push_position(work, said.node, variable, left, right);
    for (size_t i = 0; i < said.part_count; i++) {
        uint32_t part = said.node->parts[i] / 2, side = said.node->parts[i] % 2;
        formula_push(formulas, is_set ? translate(work, part, left, right, depth + 1)
                               : side ? translate(work, part, variable, right, depth)
                                      : translate(work, part, left, variable, depth));
    }
    const formula *body = formula_join_pushed(formulas, FORMULA_AND, height);
    body = is_set ? formula_exists_set(formulas, depth, body)
                  : formula_exists(formulas, variable, body);
    return sentence % 2 ? formula_not(formulas, body) : body;
}

const formula *sentence_formula(const sentence_store *store, formula_store *formulas,
                                const exact_sample *sample, uint32_t sentence, uint32_t left,
                                uint32_t right) {
    return translate(&(translation){store, formulas, sample}, sentence, left, right, 0);
}
