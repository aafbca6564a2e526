/* The model learner for first-order logic and MSO: is there any formula of rank q, with l
 * parameters, that fits the labels?
 *
 * There is one exactly if the parameters can be placed so that no yes has the same type as a no. A
 * tuple's type consists of its letters, its order among the parameters, and the types of the
 * stretches between them all. Only examples that lie alike among the parameters can clash, and
 * those agree on each parameter's letter and on a stretch between two parameters. So all that
 * matters of a parameter is the types of the two parts of the gap that it splits, and a gap is
 * never worth more than two parameters. The search tries these few cuts from left to right, and
 * checks each example as soon as a cut lies beyond it.
 *
 * The first placement that fits may have only a long formula, so the search then goes on for a
 * little while in the hope of a shorter one. */
#include "rule/automata/tables.h"
#include "rule/exact/describe.h"

enum {
    SHORT_ENOUGH = 8,   /* atoms */
    PARAMETER_SIZE = 2, /* in atoms */
    STEPS_TO_SHORTEN = 400000000
};

/* A place between the points: 2p is point p, and 2p + 1 is inside its gap. */
typedef struct {
    uint32_t place;
    uint32_t sides[2]; /* the types back to the point before it, and on to the point after it */
    unsigned size;
    uint64_t positions[2];
} cut;

typedef struct {
    automaton_budget budget;
    const exact_sample *sample;
    type_store types;
    stretch_map map;
    uint32_t *points; /* of the examples, like their positions */
    vec_u64 by_end;   /* the place of an example's last point, and the example */
    VEC(cut) cuts;    /* ascending */
    const cut *chosen[EDUCE_EXACT_MAX_PARAMETERS];
    unsigned chosen_count;
    node_table signatures;
    vec_u32 owners;       /* for each signature, the first example that has it + 1, or 0 */
    uint32_t suspects[2]; /* the examples of the last clash, which are likely to clash again */
    node_table tried;
    map64 gap_types;
    formula_store *formulas;
    exact_hypothesis *best;
} search;

static void search_release(search *work) {
    type_store_release(&work->types);
    stretch_map_release(&work->map);
    free(work->points);
    free(work->by_end.items);
    free(work->cuts.items);
    node_table_release(&work->signatures);
    free(work->owners.items);
    node_table_release(&work->tried);
    map_release(&work->gap_types);
}

static cut cut_at_point(const search *work, uint32_t point) {
    const stretch_point *at = &work->map.points.items[point];
    return (cut){2 * point, {point ? at[-1].gap_type : 0, at->gap_type}, 1, {at->begin - 1}};
}

/* Keeps a cut unless an earlier one in its gap has the same sides. */
static educe_status offer_cut(search *work, map64 *seen, cut offered) {
    uint64_t key = map_pair(offered.sides[0], offered.sides[1]);
    TRY(budget_spend(&work->budget, BUDGET_LOOKUP / 2));
    if (map_get(seen, key) != MAP_NONE)
        return EDUCE_OK;
    TRY(map_put(work->budget.job, seen, key, 0));
    return BUDGET_PUSH(&work->budget, work->cuts, offered);
}

/* Pairs the first position with each left side and the last position with each right side. */
static educe_status list_double_cuts(search *work, map64 *seen, uint32_t place, uint64_t begin,
                                     const uint32_t *sides, size_t length) {
    educe_job *job = work->budget.job;
    AUTO(map_release) map64 met = {0};
    AUTO_FREE vec_u32 extremes = {0};
    size_t first_count = 0;
    for (uint32_t side = 0; side < 2; side++) {
        first_count = extremes.count;
        for (size_t step = 0; step < length; step++) {
            size_t i = side ? length - 1 - step : step;
            if (map_get(&met, map_pair(side, sides[2 * i + side])) != MAP_NONE)
                continue;
            TRY(map_put(job, &met, map_pair(side, sides[2 * i + side]), 0));
            TRY(VEC_PUSH(job, extremes, (uint32_t)i));
        }
    }
    const uint32_t *lasts = extremes.items + first_count, *end = extremes.items + extremes.count;
    for (const uint32_t *first = extremes.items; first < lasts; first++)
        for (const uint32_t *last = lasts; last<end && * last> * first; last++)
            TRY(offer_cut(work, seen,
                          (cut){place,
                                {sides[2 * *first], sides[2 * *last + 1]},
                                2,
                                {begin + *first, begin + *last}}));
    return EDUCE_OK;
}

static educe_status list_cuts_in_gap(search *work, uint32_t point, unsigned parameters) {
    const stretch_point *gap = &work->map.points.items[point];
    size_t length = gap->end - gap->begin;
    uint32_t place = 2 * point + 1;
    if (!length)
        return EDUCE_OK;
    /* In a record without labels, one position is as good as another. */
    if (point == gap->walls[1])
        return BUDGET_PUSH(&work->budget, work->cuts, (cut){place, {0, 0}, 1, {gap->begin}});
    type_store *types = &work->types;
    unsigned rank = work->map.rank;
    const uint16_t *word = work->sample->word.items + gap->begin;
    AUTO_FREE uint32_t *sides = NULL;
    AUTO(map_release) map64 seen = {0};
    TRY(BUDGET_ALLOCATE(&work->budget, sides, 2 * length));
    sides[0] = sides[2 * length - 1] = types->empty[rank];
    for (size_t i = 1, j = length - 1; i < length && types->status == EDUCE_OK; i++, j--) {
        sides[2 * i] =
            type_product(types, sides[2 * i - 2], type_of_letter(types, rank, word[i - 1]));
        sides[2 * j - 1] =
            type_product(types, type_of_letter(types, rank, word[j]), sides[2 * j + 1]);
    }
    TRY(types->status);
    for (size_t i = 0; i < length; i++)
        TRY(offer_cut(work, &seen,
                      (cut){place, {sides[2 * i], sides[2 * i + 1]}, 1, {gap->begin + i}}));
    if (parameters > 1)
        TRY(list_double_cuts(work, &seen, place, gap->begin, sides, length));
    work->budget.bytes -= 2 * length * sizeof *sides;
    return EDUCE_OK;
}

/* The place of an example's last point. */
static uint32_t end_of(const search *work, size_t example) {
    uint32_t last = 0;
    for (size_t i = 0; i < work->sample->arity; i++)
        last = MAX(last, work->points[example * work->sample->arity + i]);
    return 2 * last;
}

static educe_status prepare(search *work, unsigned parameters) {
    const exact_sample *sample = work->sample;
    TRY(type_store_begin(&work->types));
    TRY(stretch_map_build(&work->map, sample, NULL, 0));
    TRY(BUDGET_ALLOCATE(&work->budget, work->points, sample->positions.count + 1));
    for (size_t example = 0; example < sample->count; example++) {
        for (size_t at = example * sample->arity; at < (example + 1) * sample->arity; at++)
            work->points[at] = stretch_point_at(&work->map, sample->positions.items[at]);
        TRY(BUDGET_PUSH(&work->budget, work->by_end,
                        map_pair(end_of(work, example), (uint32_t)example)));
    }
    VEC_SORT(work->by_end, compare_u64);
    for (uint32_t point = 0; parameters && point < work->map.points.count; point++) {
        const uint32_t *walls = work->map.points.items[point].walls;
        if (point != walls[0] && point != walls[1])
            TRY(BUDGET_PUSH(&work->budget, work->cuts, cut_at_point(work, point)));
        TRY(list_cuts_in_gap(work, point, parameters));
    }
    return EDUCE_OK;
}

static uint32_t type_between(search *work, const cut *left, const cut *right) {
    uint32_t first = left->place / 2 + 1, last = (right->place - 1) / 2;
    if (first > last)
        return left->place % 2 ? left->sides[1] : right->sides[0];
    uint32_t type =
        type_product(&work->types, left->sides[1], stretch_through(&work->map, first, last));
    return type_product(&work->types, type, right->sides[0]);
}

static unsigned cuts_before(const search *work, uint32_t place) {
    unsigned count = 0;
    while (count < work->chosen_count && work->chosen[count]->place < place)
        count++;
    return count;
}

static educe_status extend(search *work, uint32_t *signature, uint32_t first, uint32_t second) {
    TRY(node_table_intern(&work->budget, &work->signatures,
                          (automaton_node){*signature, first, second}, signature));
    ++*signature;
    return EDUCE_OK;
}

/* Adds what one of the example's positions sees: its letter, its order, and the stretches to the
 * nearest other position, cut or wall on each side. */
static educe_status sign_position(search *work, size_t example, size_t index, uint32_t *signature) {
    size_t arity = work->sample->arity;
    const uint32_t *points = work->points + example * arity;
    uint32_t point = points[index], smaller = 0;
    uint32_t nearest[2] = {work->map.points.items[point].walls[0],
                           work->map.points.items[point].walls[1]};
    for (size_t i = 0; i < arity; i++) {
        smaller += points[i] < point;
        if (points[i] < point)
            nearest[0] = MAX(nearest[0], points[i]);
        else if (points[i] > point)
            nearest[1] = MIN(nearest[1], points[i]);
    }
    cut here = cut_at_point(work, point), left = cut_at_point(work, nearest[0]),
        right = cut_at_point(work, nearest[1]);
    unsigned before = cuts_before(work, here.place), up_to = cuts_before(work, here.place + 1);
    if (before && work->chosen[before - 1]->place > left.place)
        left = *work->chosen[before - 1];
    if (up_to < work->chosen_count && work->chosen[up_to]->place < right.place)
        right = *work->chosen[up_to];
    TRY(extend(work, signature, work->sample->letters.items[example * arity + index],
               smaller << 16 | (before + up_to)));
    uint32_t type_before = type_between(work, &left, &here);
    return extend(work, signature, type_before, type_between(work, &here, &right));
}

/* Notes the example's signature, and whether one of the other class has it too. */
static educe_status enter(search *work, uint32_t example, bool *consistent) {
    const exact_sample *sample = work->sample;
    const uint32_t *walls = work->map.points.items[work->points[example * sample->arity]].walls;
    uint32_t signature = 0;
    TRY(extend(work, &signature, cuts_before(work, 2 * walls[0]), cuts_before(work, 2 * walls[1])));
    for (size_t index = 0; index < sample->arity; index++)
        TRY(sign_position(work, example, index, &signature));
    TRY(VEC_RESIZE(work->budget.job, work->owners, work->signatures.nodes.count + 1));
    uint32_t *owner = &work->owners.items[signature];
    if (!*owner)
        *owner = example + 1;
    *consistent = (sample->weights.items[*owner - 1] > 0) == (sample->weights.items[example] > 0);
    if (!*consistent)
        memcpy(work->suspects, (uint32_t[]){*owner - 1, example}, sizeof work->suspects);
    return work->types.status;
}

/* Whether the examples that end after the place `from` and not after `to` can be told apart. */
static educe_status check(search *work, uint32_t from, uint32_t to, bool *consistent) {
    node_table_clear(&work->signatures);
    work->owners.count = 0;
    *consistent = true;
    for (int i = 0; i < 2 && work->sample->count; i++) {
        uint32_t end = end_of(work, work->suspects[i]);
        if (from < end && end <= to)
            TRY(enter(work, work->suspects[i], consistent));
    }
    for (size_t i = exact_points_before(&work->by_end, map_pair(from + 1, 0));
         *consistent && i < work->by_end.count && work->by_end.items[i] >> 32 <= to; i++)
        TRY(enter(work, (uint32_t)work->by_end.items[i], consistent));
    return EDUCE_OK;
}

static bool is_short(const exact_hypothesis *best) {
    return best->body && best->size <= SHORT_ENOUGH;
}

/* The chosen cuts fit. Keeps their formula if it is the shortest so far. */
static educe_status describe_cuts(search *work) {
    exact_hypothesis found = {.rank = work->map.rank}, *best = work->best;
    for (unsigned i = 0; i < work->chosen_count; i++)
        for (unsigned j = 0; j < work->chosen[i]->size; j++)
            found.parameters[found.parameter_count++] = work->chosen[i]->positions[j];
    if (best->body) {
        uint64_t handicap = PARAMETER_SIZE * (found.parameter_count -
                                              MIN(best->parameter_count, found.parameter_count));
        if (best->size <= handicap)
            return EDUCE_OK;
        found.size = best->size - handicap;
    }
    uint64_t bytes = work->budget.bytes - work->types.bytes;
    AUTO(stretch_map_release)
    stretch_map map = {.types = &work->types, .rank = found.rank, .gap_types = &work->gap_types};
    TRY(stretch_map_build(&map, work->sample, found.parameters, found.parameter_count));
    TRY(exact_describe(&work->budget, work->formulas, work->sample, &map, &found));
    work->budget.bytes = bytes + work->types.bytes;
    if (!best->body)
        work->budget.max_steps = work->budget.steps + STEPS_TO_SHORTEN;
    if (found.body)
        *best = found;
    return EDUCE_OK;
}

static educe_status place_cuts(search *work, size_t next, unsigned spare, bool *fitted);

static size_t next_place(const search *work, size_t index) {
    uint32_t place = work->cuts.items[index].place;
    while (index < work->cuts.count && work->cuts.items[index].place == place)
        index++;
    return index;
}

/* With one instance variable, what follows a cut does not depend on what precedes it, and so need
 * be searched only once. */
static educe_status continue_after(search *work, size_t index, unsigned spare, bool *fitted) {
    const cut *last = &work->cuts.items[index];
    size_t known = work->tried.nodes.count;
    uint32_t number = (uint32_t)known;
    if (work->sample->arity == 1)
        TRY(node_table_intern(&work->budget, &work->tried,
                              (automaton_node){last->place, last->sides[1], spare}, &number));
    if (number < known)
        return EDUCE_OK;
    return place_cuts(work, spare ? next_place(work, index) : 0, spare, fitted);
}

/* Places exactly `spare` more parameters, with the cuts from `next` on. */
static educe_status place_cuts(search *work, size_t next, unsigned spare, bool *fitted) {
    uint32_t from = work->chosen_count ? work->chosen[work->chosen_count - 1]->place : 0;
    if (!spare) {
        TRY(check(work, from, UINT32_MAX, fitted));
        return *fitted ? describe_cuts(work) : EDUCE_OK;
    }
    const cut *checked = NULL;
    bool consistent = false;
    for (size_t index = next; index < work->cuts.count && !is_short(work->best);) {
        const cut *tried = &work->cuts.items[index];
        bool fitted_here = false;
        TRY(budget_spend(&work->budget, 2));
        if (tried->size <= spare) {
            work->chosen[work->chosen_count++] = tried;
            if (!checked || checked->place != tried->place || checked->sides[0] != tried->sides[0])
                TRY(check(work, from, tried->place, &consistent));
            checked = tried;
            if (consistent)
                TRY(continue_after(work, index, spare - tried->size, &fitted_here));
            work->chosen_count--;
        }
        *fitted |= fitted_here;
        index = fitted_here ? next_place(work, index) : index + 1;
    }
    return EDUCE_OK;
}

typedef struct {
    bool sets;
    unsigned rank, parameters;
} bounds;

typedef struct {
    formula_store *formulas;
    const exact_sample *sample;
    exact_hypothesis *best;
    uint64_t steps_left;
    const char *exceeded; /* in the last attempt that gave up */
    bounds refused;
} campaign;

static educe_status attempt(campaign *all, bounds tried) {
    AUTO(search_release)
    search work = {.budget = budget_for(all->formulas->job, EDUCE_DEFAULT_MAX_STATES),
                   .sample = all->sample,
                   .formulas = all->formulas,
                   .best = all->best};
    work.types = (type_store){.budget = &work.budget, .sets = tried.sets};
    work.map =
        (stretch_map){.types = &work.types, .rank = tried.rank, .gap_types = &work.gap_types};
    /* After an attempt has given up, the others still get a little time. */
    work.budget.max_steps =
        all->best->body ? all->steps_left : MAX(all->steps_left, STEPS_TO_SHORTEN);
    educe_status status = prepare(&work, tried.parameters);
    if (status == EDUCE_OK)
        status = place_cuts(&work, 0, tried.parameters, &(bool){false});
    all->steps_left = work.budget.max_steps - MIN(work.budget.steps, work.budget.max_steps);
    if (!work.budget.exceeded)
        return status;
    all->exceeded = work.budget.exceeded;
    all->refused = tried;
    return EDUCE_OK;
}

static bool is_hopeless(const campaign *all, bounds next) {
    if (all->best->body && (is_short(all->best) || !all->steps_left))
        return true;
    return all->exceeded && next.rank >= all->refused.rank &&
           next.parameters >= all->refused.parameters;
}

/* Smaller bounds come first. When one rank is too costly, lower ranks may still succeed with more
 * parameters. */
educe_status exact_learn_by_types(formula_store *store, const exact_sample *sample,
                                  const educe_exact_options *options, exact_hypothesis *out) {
    campaign all = {store, sample, out,
                    .steps_left = budget_for(store->job, EDUCE_DEFAULT_MAX_STATES).max_steps};
    for (int sets = 0; sets <= (options->logic == EDUCE_LOGIC_MSO); sets++)
        for (unsigned parameters = 0; parameters <= options->parameters; parameters++)
            for (unsigned rank = sets ? TYPE_FIRST_SET_RANK : 0; rank <= options->rank; rank++)
                if (!is_hopeless(&all, (bounds){sets, rank, parameters}))
                    TRY(attempt(&all, (bounds){sets, rank, parameters}));
    if (out->body || !all.exceeded)
        return EDUCE_OK;
    return job_fail(store->job, EDUCE_LIMIT,
                    "searching %s of rank %u with %u parameter%s takes too much %s on this data "
                    "(%zu letters), so nothing is proved; lower the rank or the parameters, or try "
                    "'educe rule learn'",
                    all.refused.sets ? "MSO" : "first-order logic", all.refused.rank,
                    all.refused.parameters, all.refused.parameters == 1 ? "" : "s", all.exceeded,
                    sample->alphabet.keys.count);
}

educe_status exact_describe_again(formula_store *store, const exact_sample *sample,
                                  exact_hypothesis *found) {
    automaton_budget budget = budget_for(store->job, EDUCE_DEFAULT_MAX_STATES);
    AUTO(type_store_release) type_store types = {.budget = &budget};
    AUTO(map_release) map64 gap_types = {0};
    AUTO(stretch_map_release)
    stretch_map map = {.types = &types, .rank = found->rank, .gap_types = &gap_types};
    found->body = NULL;
    found->size = 0;
    TRY(type_store_begin(&types));
    TRY(stretch_map_build(&map, sample, found->parameters, found->parameter_count));
    return exact_describe(&budget, store, sample, &map, found);
}
