/* Finds the constant with which a measure fills a gap best. */
#include "rule/learn/search/gap.h"

#include <math.h>

enum {
    LARGEST_EQUAL = 40,
    MAX_OFFSET = 64
};

void learn_shortlist_add(learn_shortlist *list, const learn_candidate *candidate) {
    size_t place = list->count;
    while (place && list->items[place - 1].score < candidate->score)
        place--;
    if (place == list->room ||
        (place && !memcmp(&list->items[place - 1].atom, &candidate->atom, sizeof candidate->atom)))
        return;
    list->count = MIN(list->count + 1, list->room);
    memmove(&list->items[place + 1], &list->items[place],
            (list->count - place - 1) * sizeof *candidate);
    list->items[place] = *candidate;
}

learn_candidate learn_candidate_of(const learn_space *space, learn_id id) {
    learn_node node = learn_node_of(space, id);
    bool negated = node.kind == EXPRESSION_NOT;
    return (learn_candidate){negated ? learn_node_of(space, node.left) : node, negated, 0};
}

educe_status learn_candidate_make(learn_space *space, const learn_candidate *candidate,
                                  learn_id *out) {
    TRY(learn_make(space, candidate->atom, out));
    return candidate->negated ? learn_negate(space, *out, out) : EDUCE_OK;
}

typedef struct {
    const learn_gap *gap;
    learn_candidate best; /* its score leaves out the cost of the measure */
} contest;

static inline void enter(contest *race, float gain, float cost, learn_test test, int32_t bound,
                         bool negated) {
    float score = gain - LEARN_PRICE * (cost + (float)negated);
    if (score <= race->best.score)
        return;
    race->best.score = score;
    race->best.negated = negated;
    race->best.atom.test = test;
    race->best.atom.bound = bound;
}

static void enter_both_ways(contest *race, uint32_t tickets, float cost, learn_test test,
                            int32_t bound) {
    const learn_gap *gap = race->gap;
    enter(race, learn_gap_gain(gap, tickets), cost, test, bound, false);
    enter(race, learn_gap_gain(gap, gap->all_tickets - tickets), cost, test, bound, true);
}

static learn_candidate winner(contest *race) {
    if (race->best.atom.test != TEST_REMAINDER)
        race->best.atom.modulus = 0;
    race->best.score -= LEARN_PRICE * learn_measure_cost(race->gap->space, &race->best.atom);
    return race->best;
}

learn_candidate learn_judge(const learn_gap *gap, learn_node atom, uint32_t tickets) {
    contest race = {gap, {atom, false, -INFINITY}};
    enter_both_ways(&race, tickets, 0, TEST_AT_LEAST, 1);
    return winner(&race);
}

static void compare_grades(contest *race, const int32_t *values) {
    const learn_gap *gap = race->gap;
    const learn_scale *scale = &gap->space->vocabulary->scales.items[race->best.atom.size];
    uint32_t histogram[LEARN_MAX_CUTS + 2] = {0}, below = 0;
    for (int32_t i = 0; i < gap->probes.count; i++)
        histogram[MIN(values[i], LEARN_MAX_CUTS + 1)] += gap->tickets[i];
    uint32_t graded = gap->all_tickets - histogram[LEARN_MAX_CUTS + 1];
    for (int32_t cut = 0; cut < (int32_t)scale->cuts.count; cut++) {
        float cost = scale->cuts.items[cut].cost;
        below += histogram[cut];
        enter(race, learn_gap_gain(gap, graded - below), cost, TEST_AT_LEAST, cut + 1, false);
        enter(race, learn_gap_gain(gap, below), cost, TEST_AT_MOST, cut, false);
    }
}

static void compare_durations(contest *race, const int32_t *values) {
    const learn_gap *gap = race->gap;
    const learn_vocabulary *vocabulary = gap->space->vocabulary;
    uint32_t histogram[LEARN_MOST_DURATIONS + 2] = {0}, below = 0;
    for (int32_t i = 0; i < gap->probes.count; i++)
        histogram[MIN(values[i], LEARN_MOST_DURATIONS + 1)] += gap->tickets[i];
    uint32_t timed = gap->all_tickets - histogram[LEARN_MOST_DURATIONS + 1];
    for (int32_t i = 0; i < vocabulary->duration_count; i++) {
        float cost = vocabulary->durations[i].cost;
        below += histogram[i];
        enter(race, learn_gap_gain(gap, timed - below), cost, TEST_AT_LEAST, i + 1, false);
        enter(race, learn_gap_gain(gap, below), cost, TEST_AT_MOST, i, false);
    }
}

static void compare_votes(contest *race, const int32_t *values) {
    const learn_gap *gap = race->gap;
    uint32_t histogram[LEARN_MOST_VOTERS + 1] = {0}, above = 0;
    for (int32_t i = 0; i < gap->probes.count; i++)
        histogram[values[i]] += gap->tickets[i];
    for (int32_t votes = LEARN_MOST_VOTERS; votes > 0; votes--) {
        learn_node atom = {.measure = MEASURE_VOTES, .test = TEST_AT_LEAST, .bound = votes};
        above += histogram[votes];
        enter_both_ways(race, above, learn_test_cost(gap->space, &atom), TEST_AT_LEAST, votes);
    }
}

/* A small distance has two opposites: a large one, and "none so near". */
static void compare_sizes(contest *race, const int32_t *values) {
    const learn_gap *gap = race->gap;
    const learn_node *atom = &race->best.atom;
    uint32_t histogram[2][LEARN_MAX_BOUNDS] = {0}, finite = 0, below = 0;
    for (int32_t i = 0; i < gap->probes.count; i++) {
        histogram[i & 1][gap->bucket_of[MIN(values[i], LEARN_LARGEST_BOUND + 1)]] +=
            gap->tickets[i];
        finite += gap->tickets[i] & -(uint32_t)(values[i] < LEARN_FAR);
    }
    bool is_distance = atom->measure == MEASURE_DISTANCE;
    if (is_distance)
        enter_both_ways(race, finite, 0, TEST_AT_MOST, LEARN_ANYWHERE);
    bool may_be_equal = atom->measure != MEASURE_RUN || atom->size == 1;
    float low_gain = 0, high_gain = 0, other_gain = 0;
    for (int32_t i = 0; i < gap->bound_count; i++) {
        uint32_t here = histogram[0][i] + histogram[1][i];
        below += here;
        if (!below)
            continue;
        if (here) {
            low_gain = learn_gap_gain(gap, below);
            high_gain = learn_gap_gain(gap, finite - below);
            other_gain = finite == gap->all_tickets ? high_gain
                                                    : learn_gap_gain(gap, gap->all_tickets - below);
        }
        int32_t bound = gap->bounds[i];
        learn_bound_costs costs = gap->costs[is_distance][i];
        if (here && may_be_equal && bound && bound <= LARGEST_EQUAL)
            enter(race, learn_gap_gain(gap, here), costs.equal, TEST_EQUAL, bound, false);
        if (below == finite && !here)
            break;
        if (!bound && (is_distance || atom->measure == MEASURE_RUN))
            continue; /* that is the event itself */
        enter(race, low_gain, costs.at_most, TEST_AT_MOST, bound, false);
        enter(race, high_gain, costs.above, TEST_AT_LEAST, bound + 1, false);
        if (is_distance)
            enter(race, other_gain, costs.at_most, TEST_AT_MOST, bound, true);
    }
}

/* Tries the divisors of `cycle` that are listed. Inlined so that the cycle is a constant. */
static inline __attribute__((always_inline)) void
compare_remainders(contest *race, const int32_t *values, uint32_t cycle, const uint8_t *moduli) {
    const learn_gap *gap = race->gap;
    uint32_t histogram[LEARN_MAX_BOUNDS] = {0};
    for (int32_t i = 0; i < gap->probes.count; i++)
        histogram[(uint32_t)values[i] % cycle] +=
            gap->tickets[i] & -(uint32_t)(values[i] < LEARN_FAR);
    for (; *moduli; moduli++) {
        learn_node atom = {.measure = MEASURE_COUNT, .test = TEST_REMAINDER, .modulus = *moduli};
        float cost = learn_test_cost(gap->space, &atom), before = race->best.score;
        for (uint32_t remainder = 0; remainder < *moduli; remainder++) {
            uint32_t tickets = 0;
            for (uint32_t each = remainder; each < cycle; each += *moduli)
                tickets += histogram[each];
            enter_both_ways(race, tickets, cost, TEST_REMAINDER, (int32_t)remainder);
        }
        if (race->best.score > before)
            race->best.atom.modulus = *moduli;
    }
}

learn_candidate learn_best_test(const learn_gap *gap, learn_node atom, const int32_t *values,
                                learn_moduli moduli) {
    gap->space->work += (uint64_t)gap->probes.count * (1 + moduli) + 200;
    if (learn_is_yes_or_no(&atom)) {
        uint32_t tickets = 0;
        for (int32_t i = 0; i < gap->probes.count; i++)
            tickets += gap->tickets[i] & -(uint32_t)values[i];
        return learn_judge(gap, atom, tickets);
    }
    contest race = {gap, {atom, false, -INFINITY}};
    if (atom.measure == MEASURE_GRADE || atom.measure == MEASURE_ELAPSED ||
        atom.measure == MEASURE_VOTES) {
        (atom.measure == MEASURE_GRADE     ? compare_grades
         : atom.measure == MEASURE_ELAPSED ? compare_durations
                                           : compare_votes)(&race, values);
        return winner(&race);
    }
    compare_sizes(&race, values);
    if (atom.measure == MEASURE_RUN || atom.measure == MEASURE_KEYED || atom.size)
        return winner(&race);
    if (moduli >= MODULI_SMALL)
        compare_remainders(&race, values, 12, (const uint8_t[]){2, 3, 4, 6, 12, 0});
    if (moduli == MODULI_ALL) {
        compare_remainders(&race, values, 80, (const uint8_t[]){5, 8, 10, 16, 20, 0});
        compare_remainders(&race, values, 63, (const uint8_t[]){7, 9, 0});
    }
    return winner(&race);
}

educe_status learn_try(learn_gap *gap, learn_node atom, learn_moduli moduli, learn_candidate *out) {
    TRY(learn_measure_at(gap->space, &atom, gap->probes, gap->space->values));
    *out = learn_best_test(gap, atom, gap->space->values, moduli);
    return EDUCE_OK;
}

educe_status learn_try_offsets(learn_gap *gap, learn_id event, learn_shortlist *list) {
    learn_space *space = gap->space;
    learn_places events;
    TRY(learn_places_of(space, event, &events));
    int32_t reach = space->excerpt->reach ? MIN(space->excerpt->reach, MAX_OFFSET) : MAX_OFFSET;
    uint32_t histogram[2 * MAX_OFFSET + 1] = {0};
    learn_rank(space, events, gap->probes, -reach, space->values);
    for (int32_t i = 0; i < gap->probes.count; i++) {
        int32_t from = gap->probes.at[i], first = space->excerpt->record_first[from];
        int32_t last = MIN(from + reach, space->excerpt->record_last[from]);
        const int32_t *start = events.at + space->values[i], *at = start;
        for (; *at <= last; at++)
            histogram[*at - from + MAX_OFFSET] += *at >= first ? gap->tickets[i] : 0;
        space->work += (uint64_t)(at - start) + 4;
    }
    for (int32_t offset = -reach; offset <= reach; offset++) {
        if (!offset || !histogram[offset + MAX_OFFSET])
            continue;
        learn_node atom = learn_atom(MEASURE_OFFSET, 0, offset, event, LEARN_FALSE);
        learn_candidate found = learn_judge(gap, atom, histogram[offset + MAX_OFFSET]);
        learn_shortlist_add(list, &found);
    }
    return EDUCE_OK;
}
