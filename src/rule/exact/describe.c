/* The disjunction of the types of the yes examples would fit, but nobody could read it, and it
 * would say no to everything unseen. So each example becomes a row of the features that make up its
 * type, and a greedy cover finds a few short clauses: a clause starts from one yes row, and takes
 * the literals that shut out the most no rows while keeping the most yes rows. The no rows are
 * covered in the same way, and the shorter of the two descriptions wins. */
#include "rule/exact/describe.h"

#include "rule/automata/tables.h"
#include "rule/exact/sentences.h"

#include <math.h>

enum {
    RIVALS = 12 /* the rows that propose literals at each step */
};

typedef enum {
    FEATURE_LETTER,  /* of `left` */
    FEATURE_ORDER,   /* a bit for less, equal or greater */
    FEATURE_HOME,    /* whether the parameter `left` is in the example's record */
    FEATURE_STRETCH, /* the type between `left` and `right` */
} feature_kind;

typedef struct {
    feature_kind kind;
    uint32_t left, right;
} feature;

typedef struct {
    uint32_t feature;
    uint32_t value; /* a letter, a set of bits, or a sentence */
    bool negated;
} literal;

typedef struct {
    VEC(literal) literals;
    vec_u32 ends; /* of each clause */
    uint64_t size;
} cover;

typedef struct {
    automaton_budget *budget;
    const exact_sample *sample;
    const stretch_map *map;
    exact_hypothesis *hypothesis;
    sentence_store sentences;
    VEC(feature) features;
    tuple_table rows;
    vec_u32 row_of_example;
    VEC(double) balances; /* of each row's weights */
    vec_u32 classes[2];   /* the no rows and the yes rows */
    vec_u32 uncovered, kept, intruders;
    cover covers[2];
} describer;

static void describer_release(describer *work) {
    sentence_store_release(&work->sentences);
    tuple_table_release(&work->rows);
    void *arrays[] = {
        work->features.items,       work->row_of_example.items,     work->balances.items,
        work->classes[0].items,     work->classes[1].items,         work->uncovered.items,
        work->kept.items,           work->intruders.items,          work->covers[0].literals.items,
        work->covers[0].ends.items, work->covers[1].literals.items, work->covers[1].ends.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static educe_status add_feature(describer *work, feature_kind kind, uint32_t left, uint32_t right) {
    bool possible =
        kind == FEATURE_STRETCH ? work->map && work->map->rank : kind != FEATURE_HOME || work->map;
    return possible ? BUDGET_PUSH(work->budget, work->features, (feature){kind, left, right})
                    : EDUCE_OK;
}

static educe_status list_features(describer *work) {
    uint64_t parameters = bits_low(work->hypothesis->parameter_count) << FORMULA_PARAMETER;
    for (uint32_t x = 0; x < work->sample->arity; x++) {
        TRY(add_feature(work, FEATURE_LETTER, x, 0));
        TRY(add_feature(work, FEATURE_STRETCH, SENTENCE_EDGE, x));
        TRY(add_feature(work, FEATURE_STRETCH, x, SENTENCE_EDGE));
        FOR_EACH_VARIABLE (other, (bits_low(work->sample->arity) & ~bits_low(x + 1)) | parameters) {
            TRY(add_feature(work, FEATURE_ORDER, x, (uint32_t)other));
            TRY(add_feature(work, FEATURE_STRETCH, x, (uint32_t)other));
            TRY(add_feature(work, FEATURE_STRETCH, (uint32_t)other, x));
        }
    }
    FOR_EACH_VARIABLE (parameter, parameters)
        TRY(add_feature(work, FEATURE_HOME, (uint32_t)parameter, 0));
    return EDUCE_OK;
}

static uint64_t position_of(const describer *work, size_t example, uint32_t variable) {
    return variable >= FORMULA_PARAMETER
               ? work->hypothesis->parameters[variable - FORMULA_PARAMETER]
               : work->sample->positions.items[example * work->sample->arity + variable];
}

static uint32_t point_of(const describer *work, size_t example, uint32_t variable, uint32_t edge) {
    return variable == SENTENCE_EDGE
               ? edge
               : stretch_point_at(work->map, position_of(work, example, variable));
}

static uint32_t measure(const describer *work, size_t example, feature measured) {
    if (measured.kind == FEATURE_LETTER)
        return work->sample->letters.items[example * work->sample->arity + measured.left];
    if (measured.kind == FEATURE_ORDER)
        return 1U << (1 + COMPARE(position_of(work, example, measured.left),
                                  position_of(work, example, measured.right)));
    const uint32_t *walls = work->map->points.items[point_of(work, example, 0, 0)].walls;
    uint32_t left = point_of(work, example, measured.left, walls[0]);
    if (measured.kind == FEATURE_HOME)
        return walls[0] <= left && left <= walls[1];
    uint32_t right = point_of(work, example, measured.right, walls[1]);
    return stretch_between(work->map, MAX(left, walls[0]), MIN(right, walls[1]));
}

static educe_status tabulate(describer *work) {
    const exact_sample *sample = work->sample;
    AUTO_FREE uint32_t *values = NULL;
    TRY(BUDGET_ALLOCATE(work->budget, values, work->features.count));
    for (size_t example = 0; example < sample->count; example++) {
        uint32_t row;
        for (size_t i = 0; i < work->features.count; i++)
            values[i] = measure(work, example, work->features.items[i]);
        TRY(tuple_table_intern(work->budget, &work->rows, values, (uint32_t)work->features.count,
                               &row));
        TRY(BUDGET_PUSH(work->budget, work->row_of_example, row));
        TRY(VEC_RESIZE(work->budget->job, work->balances, work->rows.ends.count));
        work->balances.items[row] += sample->weights.items[example];
    }
    for (size_t example = 0; example < sample->count; example++) {
        double weight = sample->weights.items[example];
        if ((weight > 0) != (work->balances.items[work->row_of_example.items[example]] > 0)) {
            work->hypothesis->errors++;
            work->hypothesis->error_weight += fabs(weight);
        }
    }
    for (uint32_t row = 0; row < work->balances.count; row++) {
        vec_u32 *members = &work->classes[work->balances.items[row] > 0];
        TRY(BUDGET_PUSH(work->budget, *members, row));
    }
    return EDUCE_OK;
}

static educe_status check_budget(describer *work) {
    TRY(work->map ? work->map->types->status : EDUCE_OK);
    return budget_spend(work->budget, 0);
}

static uint32_t value_at(const describer *work, uint32_t row, uint32_t index) {
    return work->rows.words.items[row * work->features.count + index];
}

static bool holds(describer *work, literal tested, uint32_t row) {
    uint32_t value = value_at(work, row, tested.feature);
    work->budget->steps += 2;
    switch (work->features.items[tested.feature].kind) {
    case FEATURE_ORDER:
        return value & tested.value;
    case FEATURE_STRETCH:
        return sentence_holds(&work->sentences, tested.value, value);
    default:
        return (value == tested.value) != tested.negated;
    }
}

static uint32_t size_of(const describer *work, literal measured) {
    feature_kind kind = work->features.items[measured.feature].kind;
    if (kind == FEATURE_STRETCH)
        return 1 + sentence_size(&work->sentences, measured.value);
    return kind == FEATURE_HOME ? 4 : 1; /* y = y is a riddle, and so a last resort */
}

static size_t count_holding(describer *work, literal tested, const vec_u32 *rows) {
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        count += holds(work, tested, rows->items[i]);
    return count;
}

static void keep_holding(describer *work, literal tested, vec_u32 *rows) {
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (holds(work, tested, rows->items[i]))
            rows->items[count++] = rows->items[i];
    rows->count = count;
}

typedef struct {
    literal chosen;
    double merit;
} choice;

static void consider(describer *work, literal offered, choice *best) {
    double kept = (double)count_holding(work, offered, &work->kept);
    double shut_out =
        (double)(work->intruders.count - count_holding(work, offered, &work->intruders));
    double merit = kept * kept * shut_out / sqrt(2 + size_of(work, offered));
    if (merit > best->merit)
        *best = (choice){offered, merit};
}

/* A literal that holds for the seed and fails for some intruder. */
static literal choose_literal(describer *work, uint32_t seed) {
    choice best = {0};
    size_t stride = work->intruders.count / RIVALS + 1;
    for (size_t at = 0; at < work->intruders.count; at += stride) {
        for (uint32_t index = 0; index < work->features.count; index++) {
            uint32_t own = value_at(work, seed, index);
            uint32_t other = value_at(work, work->intruders.items[at], index);
            feature_kind kind = work->features.items[index].kind;
            if (own == other)
                continue;
            if (kind == FEATURE_STRETCH) {
                consider(work,
                         (literal){index, sentence_separate(&work->sentences, own, other), false},
                         &best);
                continue;
            }
            consider(work, (literal){index, own, false}, &best);
            consider(work,
                     kind == FEATURE_ORDER ? (literal){index, 7 & ~other, false}
                                           : (literal){index, other, true},
                     &best);
        }
    }
    return best.chosen;
}

static bool clause_holds(describer *work, const literal *first, const literal *end, uint32_t row) {
    while (first < end && holds(work, *first, row))
        first++;
    return first == end;
}

/* Later literals may have made an earlier one spare. */
static void drop_spare_literals(describer *work, cover *result, size_t start,
                                const vec_u32 *outside) {
    literal *literals = result->literals.items;
    for (size_t i = start; i < result->literals.count;) {
        literal tried = literals[i], *end = literals + result->literals.count;
        bool needed = false;
        for (size_t at = 0; at < outside->count && !needed; at++)
            needed = clause_holds(work, literals + start, literals + i, outside->items[at]) &&
                     clause_holds(work, literals + i + 1, end, outside->items[at]);
        if (needed) {
            result->size += size_of(work, tried);
            i++;
        } else {
            memmove(literals + i, literals + i + 1, (--result->literals.count - i) * sizeof tried);
        }
    }
}

static educe_status copy_rows(describer *work, vec_u32 *to, const vec_u32 *from) {
    to->count = 0;
    return VEC_APPEND(work->budget->job, *to, from->items, from->count);
}

static educe_status add_clause(describer *work, cover *result, const vec_u32 *outside) {
    uint32_t seed = work->uncovered.items[work->uncovered.count / 2];
    size_t start = result->literals.count;
    TRY(copy_rows(work, &work->kept, &work->uncovered));
    TRY(copy_rows(work, &work->intruders, outside));
    TRY(BUDGET_RESERVE(work->budget, result->literals, start + 1));
    while (work->intruders.count) {
        literal chosen = choose_literal(work, seed);
        TRY(check_budget(work));
        keep_holding(work, chosen, &work->kept);
        keep_holding(work, chosen, &work->intruders);
        TRY(BUDGET_PUSH(work->budget, result->literals, chosen));
    }
    drop_spare_literals(work, result, start, outside);
    size_t left = 0;
    for (size_t i = 0; i < work->uncovered.count; i++)
        if (!clause_holds(work, result->literals.items + start,
                          result->literals.items + result->literals.count,
                          work->uncovered.items[i]))
            work->uncovered.items[left++] = work->uncovered.items[i];
    work->uncovered.count = left;
    TRY(check_budget(work));
    return BUDGET_PUSH(work->budget, result->ends, (uint32_t)result->literals.count);
}

/* Gives up once the cover is no shorter than `longest`. */
static educe_status find_cover(describer *work, bool of_yes, uint64_t longest) {
    TRY(copy_rows(work, &work->uncovered, &work->classes[of_yes]));
    while (work->uncovered.count && work->covers[of_yes].size < longest)
        TRY(add_clause(work, &work->covers[of_yes], &work->classes[!of_yes]));
    return EDUCE_OK;
}

static const formula *literal_formula(const describer *work, formula_store *store, literal said,
                                      bool negated) {
    static const formula_relation RELATIONS[] = {
        [1] = RELATION_LESS,    [2] = RELATION_EQUAL,   [3] = RELATION_AT_MOST,
        [4] = RELATION_GREATER, [5] = RELATION_UNEQUAL, [6] = RELATION_AT_LEAST};
    feature about = work->features.items[said.feature];
    formula_term left = term_at(about.left, 0);
    const formula *result;
    if (about.kind == FEATURE_ORDER)
        return formula_order(store, left, RELATIONS[negated ? 7 & ~said.value : said.value],
                             term_at(about.right, 0));
    if (about.kind == FEATURE_LETTER) {
        result = exact_letter_test(store, work->sample, about.left, said.value);
    } else if (about.kind == FEATURE_HOME) {
        result = formula_order(store, left, RELATION_EQUAL, left);
        negated ^= !said.value;
    } else {
        result = sentence_formula(&work->sentences, store, work->sample, said.value, about.left,
                                  about.right);
    }
    return negated != said.negated ? formula_not(store, result) : result;
}

/* A cover of the no rows is turned inside out. Quantifiers go last, where they need no brackets. */
static const formula *cover_formula(const describer *work, formula_store *store, bool of_yes) {
    const cover *said = &work->covers[of_yes];
    size_t outer = store->stack.count;
    for (size_t clause = 0; clause < said->ends.count; clause++) {
        size_t inner = store->stack.count;
        for (int quantified = 0; quantified < 2; quantified++) {
            for (size_t i = clause ? said->ends.items[clause - 1] : 0; i < said->ends.items[clause];
                 i++) {
                literal part = said->literals.items[i];
                if ((work->features.items[part.feature].kind == FEATURE_STRETCH) == quantified)
                    formula_push(store, literal_formula(work, store, part, !of_yes));
            }
        }
        formula_push(store, formula_join_pushed(store, of_yes ? FORMULA_AND : FORMULA_OR, inner));
    }
    return formula_join_pushed(store, of_yes ? FORMULA_OR : FORMULA_AND, outer);
}

educe_status exact_describe(automaton_budget *budget, formula_store *store,
                            const exact_sample *sample, const stretch_map *map,
                            exact_hypothesis *hypothesis) {
    AUTO(describer_release)
    describer work = {.budget = budget, .sample = sample, .map = map, .hypothesis = hypothesis};
    work.sentences.types = map ? map->types : NULL;
    hypothesis->errors = 0;
    hypothesis->error_weight = 0;
    TRY(list_features(&work));
    TRY(tabulate(&work));
    TRY(check_budget(&work));
    uint64_t longest = hypothesis->size ? hypothesis->size : UINT64_MAX;
    for (int of_yes = 2; of_yes-- > 0;) {
        TRY(find_cover(&work, of_yes, longest));
        if (work.covers[of_yes].size < longest) {
            hypothesis->size = longest = work.covers[of_yes].size;
            hypothesis->body = cover_formula(&work, store, of_yes);
        }
    }
    return formula_check(store);
}
