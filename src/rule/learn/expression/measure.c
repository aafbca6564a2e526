#include "rule/learn/expression/measure.h"

#include "rule/learn/expression/far_counts.h"

enum {
    MAX_PLACES_HELD = 1 << 22
};

/* The uses of space->scratch. */
enum {
    SEARCHED,
    RANKS,
    LOW,
    HIGH,
    OTHER,
    FRAME
};

/* found[i] is how many of `sorted` are below keys[i] + shift. All the binary searches advance
 * together, so none waits for memory or for a branch. */
static void count_below(learn_places sorted, learn_places keys, int32_t shift,
                        int32_t *restrict found) {
    const int32_t *at = sorted.at, *key = keys.at;
    memset(found, 0, (size_t)keys.count * sizeof *found);
    for (int32_t left = sorted.count; left > 1; left -= left / 2) {
        int32_t half = left / 2;
        for (int32_t i = 0; i < keys.count; i++)
            found[i] += half & -(at[found[i] + half - 1] < key[i] + shift);
    }
    for (int32_t i = 0; sorted.count && i < keys.count; i++)
        found[i] += at[found[i]] < key[i] + shift;
}

static inline int32_t count_bits(uint32_t word) {
    word -= word >> 1 & 0x55555555;
    word = (word & 0x33333333) + (word >> 2 & 0x33333333);
    return (int32_t)(((word + (word >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
}

/* For long lists: a bit set of the events, with the count before each of its words. */
static void rank_by_bits(learn_space *space, learn_places events, learn_places probes,
                         int32_t shift, int32_t *restrict ranks) {
    int32_t size = space->excerpt->size, words = size / 32 + 1;
    int32_t *before = space->scratch[SEARCHED];
    uint32_t *bits = (uint32_t *)before + words;
    memset(bits, 0, (size_t)words * sizeof *bits);
    uint32_t word = 0;
    for (int32_t i = 0; i < events.count; i++) {
        uint32_t at = (uint32_t)events.at[i];
        word = (word & -(uint32_t)((at ^ (uint32_t)events.at[i - 1]) < 32)) | 1U << at % 32;
        bits[at / 32] = word;
    }
    for (int32_t i = 0, count = 0; i < words; count += count_bits(bits[i++]))
        before[i] = count;
    for (int32_t i = 0; i < probes.count; i++) {
        uint32_t at = (uint32_t)MAX(0, MIN(probes.at[i] + shift, size));
        ranks[i] = before[at / 32] + count_bits(bits[at / 32] & ((1U << at % 32) - 1));
    }
}

static void rank_few_events(learn_space *space, learn_places events, learn_places probes,
                            int32_t shift, int32_t *restrict ranks) {
    int32_t *first_probe_past = space->scratch[SEARCHED];
    count_below(probes, events, 1 - shift, first_probe_past);
    memset(ranks, 0, ((size_t)probes.count + 1) * sizeof *ranks);
    for (int32_t i = 0; i < events.count; i++)
        ranks[first_probe_past[i]] = i + 1;
    for (int32_t i = 0, highest = 0; i < probes.count; i++)
        ranks[i] = highest = MAX(highest, ranks[i]);
}

void learn_rank(learn_space *space, learn_places events, learn_places probes, int32_t shift,
                int32_t *ranks) {
    int64_t fewer = MIN(events.count, probes.count), more = MAX(events.count, probes.count);
    int64_t by_search = fewer * (64 - __builtin_clzll((uint64_t)more | 1)) / 2 + probes.count / 2;
    int64_t by_bits = events.count / 2 + probes.count + space->excerpt->size / 32;
    space->work += (uint64_t)(MIN(by_search, by_bits) + probes.count);
    if (by_bits < by_search)
        rank_by_bits(space, events, probes, shift, ranks);
    else if (events.count < probes.count)
        rank_few_events(space, events, probes, shift, ranks);
    else
        count_below(events, probes, shift, ranks);
}

static void measure_offset(learn_space *space, learn_places events, int32_t offset,
                           learn_places probes, int32_t *values) {
    const learn_excerpt *excerpt = space->excerpt;
    int32_t *ranks = space->scratch[RANKS];
    learn_rank(space, events, probes, offset, ranks);
    for (int32_t i = 0; i < probes.count; i++) {
        int32_t here = probes.at[i], there = here + offset;
        values[i] = (events.at[ranks[i]] == there) & (there >= excerpt->record_first[here]) &
                    (there <= excerpt->record_last[here]);
    }
}

/* In positions of the excerpt. */
static void find_nearest(learn_space *space, learn_places events, bool ahead, bool here,
                         learn_places probes, int32_t *distances) {
    int32_t *ranks = space->scratch[RANKS];
    learn_rank(space, events, probes, ahead != here, ranks);
    const int32_t *edges = ahead ? space->excerpt->record_last : space->excerpt->record_first;
    const int32_t *nearest = ahead ? events.at : events.at - 1;
    for (int32_t i = 0; i < probes.count; i++) {
        int32_t from = probes.at[i], distance = abs(nearest[ranks[i]] - from);
        int32_t is_outside = -(distance > abs(edges[from] - from));
        distances[i] = (distance & ~is_outside) | (LEARN_FAR & is_outside);
    }
}

static void measure_distance(learn_space *space, const learn_node *atom, learn_places events,
                             learn_places probes, int32_t *values) {
    bool ahead = atom->look & LOOK_AHEAD;
    find_nearest(space, events, ahead, atom->look & LOOK_HERE, probes, values);
    if (!space->excerpt->reach)
        return;
    const uint64_t *ordinals = space->excerpt->ordinals.items;
    for (int32_t i = 0; i < probes.count; i++) {
        if (values[i] == LEARN_FAR)
            continue;
        int32_t low = probes.at[i] - (ahead ? 0 : values[i]);
        values[i] = (int32_t)MIN(ordinals[low + values[i]] - ordinals[low], LEARN_ANYWHERE);
    }
}

static void measure_since(learn_space *space, const learn_node *atom, learn_places events,
                          learn_places stops, learn_places probes, int32_t *values) {
    bool ahead = atom->look & LOOK_AHEAD;
    int32_t *to_stop = space->scratch[OTHER];
    find_nearest(space, events, ahead, atom->look & LOOK_HERE, probes, values);
    find_nearest(space, stops, ahead, atom->look & LOOK_RIGHT_HERE, probes, to_stop);
    for (int32_t i = 0; i < probes.count; i++)
        values[i] = (values[i] < LEARN_FAR) & (values[i] <= to_stop[i]);
}

static educe_status measure_count(learn_space *space, const learn_node *atom, learn_places events,
                                  learn_places stops, learn_places probes, int32_t *values) {
    const learn_excerpt *excerpt = space->excerpt;
    int32_t *low = space->scratch[LOW], *high = space->scratch[HIGH];
    int32_t *to_stop = space->scratch[OTHER], *ranks = space->scratch[RANKS];
    bool around = atom->measure == MEASURE_AROUND;
    bool ahead = atom->look & LOOK_AHEAD, here = atom->look & LOOK_HERE;
    if (atom->right)
        find_nearest(space, stops, ahead, here, probes, to_stop);
    int32_t window = atom->size ? atom->size : LEARN_FAR, near = here ? 0 : -1;
    for (int32_t i = 0; i < probes.count; i++) {
        int32_t from = probes.at[i], far = atom->right ? MIN(window, to_stop[i] - 1) : window;
        low[i] = MAX(from - (around || !ahead ? far : near), excerpt->record_first[from]);
        high[i] = MIN(from + (around || ahead ? far : near), excerpt->record_last[from]);
    }
    learn_rank(space, events, (learn_places){high, probes.count}, 1, values);
    learn_rank(space, events, (learn_places){low, probes.count}, 0, ranks);
    for (int32_t i = 0; i < probes.count; i++)
        values[i] -= ranks[i];
    if (atom->look & LOOK_NEEDS_STOP)
        for (int32_t i = 0; i < probes.count; i++)
            values[i] =
                atom->right && to_stop[i] <= MIN(window, LEARN_ANYWHERE) ? values[i] : LEARN_FAR;
    if (!excerpt->index || !excerpt->reach || atom->size || around)
        return EDUCE_OK;
    return learn_index_complete_counts(
        excerpt->index, space,
        (excerpt_counts){atom, events, probes, atom->right ? to_stop : NULL, values});
}

/* The events at positions that leave the remainder `frame`. */
static inline learn_places events_in_frame(learn_space *space, learn_places events, uint32_t step,
                                           uint32_t frame) {
    if (step == 1)
        return events;
    learn_places kept = {space->scratch[FRAME] + 1, 0};
    for (int32_t i = 0; i < events.count; i++) {
        kept.at[kept.count] = events.at[i];
        kept.count += (uint32_t)events.at[i] % step == frame;
    }
    kept.at[-1] = -LEARN_FAR;
    kept.at[kept.count] = LEARN_FAR;
    space->work += (uint64_t)events.count;
    return kept;
}

/* Inlined for each step, which turns the divisions into multiplications. */
static inline __attribute__((always_inline)) void measure_run(learn_space *space,
                                                              learn_places events, int32_t step,
                                                              bool any_frame, learn_places probes,
                                                              int32_t *values) {
    const learn_excerpt *excerpt = space->excerpt;
    int32_t *anchors = space->scratch[LOW], *ranks = space->scratch[RANKS];
    memset(values, 0, (size_t)probes.count * sizeof *values);
    for (int32_t frame = 0; frame < step; frame++) {
        learn_places breaks = events_in_frame(space, events, (uint32_t)step, (uint32_t)frame);
        for (int32_t i = 0; i < probes.count; i++)
            anchors[i] = probes.at[i] - (probes.at[i] + step - frame) % step;
        learn_rank(space, breaks, (learn_places){anchors, probes.count}, 0, ranks);
        for (int32_t i = 0; i < probes.count; i++) {
            int32_t from = probes.at[i], anchor = anchors[i], next = breaks.at[ranks[i]];
            int32_t first = excerpt->record_first[from];
            int32_t low = MAX(breaks.at[ranks[i] - 1] + step, first);
            int32_t high = MIN(next - step, excerpt->record_last[from]);
            int32_t length = (high - anchor) / step + (anchor - low) / step + 1;
            bool counts = (next != anchor) & (anchor >= (any_frame ? first : from));
            values[i] = MAX(values[i], length & -counts);
        }
    }
    /* A longer run may end only because the excerpt does, whose windows differ in size. */
    for (int32_t i = 0; excerpt->reach && i < probes.count; i++)
        values[i] = MIN(values[i], excerpt->reach * 3 / 4 / step);
}

static void measure_grade(const learn_scale *scale, learn_places probes, int32_t *values) {
    for (int32_t i = 0; i < probes.count; i++) {
        uint16_t grade = scale->grades[probes.at[i]];
        values[i] = grade == LEARN_NO_GRADE ? LEARN_FAR : grade;
    }
}

static void measure_elapsed(learn_space *space, const learn_node *atom, learn_places events,
                            learn_places probes, int32_t *values) {
    bool ahead = atom->look & LOOK_AHEAD;
    find_nearest(space, events, ahead, atom->look & LOOK_HERE, probes, values);
    learn_time_distances(space, ahead, probes, values);
}

static educe_status measure_votes(learn_space *space, learn_id chain, learn_places probes,
                                  int32_t *values) {
    learn_id voters[LEARN_MOST_VOTERS];
    learn_places places[LEARN_MOST_VOTERS];
    size_t count = learn_list_voters(space, chain, voters, 0);
    for (size_t i = 0; i < count; i++)
        TRY(learn_places_of(space, voters[i], &places[i]));
    memset(values, 0, (size_t)probes.count * sizeof *values);
    for (size_t voter = 0; voter < count; voter++) {
        measure_offset(space, places[voter], 0, probes, space->scratch[OTHER]);
        for (int32_t i = 0; i < probes.count; i++)
            values[i] += space->scratch[OTHER][i];
    }
    return EDUCE_OK;
}

educe_status learn_measure_at(learn_space *space, const learn_node *atom, learn_places probes,
                              int32_t *values) {
    learn_places events, stops;
    TRY(learn_places_of(space, atom->left, &events));
    TRY(learn_places_of(space, atom->right, &stops));
    bool any_frame = atom->look & LOOK_ANY_FRAME;
    switch ((learn_measure)atom->measure) {
    case MEASURE_OFFSET:
        measure_offset(space, events, atom->size, probes, values);
        break;
    case MEASURE_SINCE:
        measure_since(space, atom, events, stops, probes, values);
        break;
    case MEASURE_DISTANCE:
        measure_distance(space, atom, events, probes, values);
        break;
    case MEASURE_COUNT:
    case MEASURE_AROUND:
        return measure_count(space, atom, events, stops, probes, values);
    case MEASURE_RUN:
        if (atom->size == 1)
            measure_run(space, events, 1, any_frame, probes, values);
        else if (atom->size == 2)
            measure_run(space, events, 2, any_frame, probes, values);
        else
            measure_run(space, events, 3, any_frame, probes, values);
        break;
    case MEASURE_GRADE:
        measure_grade(&space->vocabulary->scales.items[atom->size], probes, values);
        break;
    case MEASURE_ELAPSED:
        measure_elapsed(space, atom, events, probes, values);
        break;
    case MEASURE_KEYED:
        learn_count_keyed(space, atom, events, probes, values);
        break;
    case MEASURE_VOTES:
        return measure_votes(space, atom->left, probes, values);
    }
    return EDUCE_OK;
}

static void apply_test(const learn_node *atom, int32_t *values, int32_t count) {
    int32_t low = atom->test == TEST_AT_MOST ? 0 : atom->bound;
    int32_t high = atom->test == TEST_AT_LEAST ? LEARN_ANYWHERE : atom->bound;
    if (atom->test == TEST_REMAINDER)
        for (int32_t i = 0; i < count; i++)
            values[i] = values[i] < LEARN_FAR ? values[i] % atom->modulus : LEARN_FAR;
    for (int32_t i = 0; i < count; i++)
        values[i] = (values[i] >= low) & (values[i] <= high);
}

educe_status learn_truth_at(learn_space *space, learn_id id, learn_places probes) {
    learn_node node = learn_node_of(space, id);
    if (node.kind == EXPRESSION_NOT) {
        TRY(learn_truth_at(space, node.left, probes));
        for (int32_t i = 0; i < probes.count; i++)
            space->values[i] ^= 1;
        return EDUCE_OK;
    }
    if (node.kind != EXPRESSION_ATOM)
        node = learn_atom(MEASURE_OFFSET, 0, 0, id, LEARN_FALSE);
    TRY(learn_measure_at(space, &node, probes, space->values));
    apply_test(&node, space->values, probes.count);
    return EDUCE_OK;
}

/* These two leave their result in space->values. */
static educe_status keep_where(learn_space *space, learn_places from, learn_id test,
                               int32_t *count) {
    TRY(learn_truth_at(space, test, from));
    int32_t *values = space->values, kept = 0;
    for (int32_t i = 0; i < from.count; i++) {
        int32_t passes = values[i];
        values[kept] = from.at[i];
        kept += passes;
    }
    *count = kept;
    return EDUCE_OK;
}

static int32_t merge(learn_space *space, learn_places first, learn_places second) {
    int32_t count = 0;
    for (const int32_t *a = first.at, *b = second.at; *a < LEARN_FAR || *b < LEARN_FAR;) {
        int32_t least = MIN(*a, *b);
        space->values[count++] = least;
        a += *a == least;
        b += *b == least;
    }
    space->work += 3 * (uint64_t)count;
    return count;
}

static educe_status find_places(learn_space *space, learn_id id, int32_t *count) {
    learn_node node = learn_node_of(space, id);
    learn_places left, right;
    if (node.kind == EXPRESSION_FIXED) {
        *count = id == LEARN_TRUE ? space->everywhere.count : 0;
        memcpy(space->values, space->everywhere.at, (size_t)*count * sizeof *space->values);
        return EDUCE_OK;
    }
    if (node.kind != EXPRESSION_AND && node.kind != EXPRESSION_OR)
        return keep_where(space, space->everywhere, id, count);
    TRY(learn_places_of(space, node.left, &left));
    if (node.kind == EXPRESSION_AND)
        return keep_where(space, left, node.right, count);
    TRY(learn_places_of(space, node.right, &right));
    *count = merge(space, left, right);
    return EDUCE_OK;
}

educe_status learn_places_of(learn_space *space, learn_id id, learn_places *places) {
    *places = space->expressions.items[id].places;
    if (places->at)
        return EDUCE_OK;
    int32_t count;
    TRY(find_places(space, id, &count));
    TRY(learn_remember(space, id, space->values, count));
    *places = space->expressions.items[id].places;
    return EDUCE_OK;
}

educe_status learn_remember(learn_space *space, learn_id id, const int32_t *at, int32_t count) {
    learn_places *places = &space->expressions.items[id].places;
    TRY(learn_places_new(space->job, NULL, count, places));
    memcpy(places->at, at, (size_t)count * sizeof *at);
    space->places_held += (uint64_t)count;
    return EDUCE_OK;
}

void learn_forget(learn_space *space, learn_id id) {
    learn_expression *known = &space->expressions.items[id];
    if (known->node.kind == EXPRESSION_LETTER || !known->places.at)
        return;
    space->places_held -= (uint64_t)known->places.count;
    free(known->places.at - 1);
    known->places = (learn_places){0};
}

void learn_tidy(learn_space *space) {
    if (space->places_held > MAX_PLACES_HELD + 8 * (uint64_t)space->excerpt->size)
        for (learn_id id = 0; id < space->expressions.count; id++)
            learn_forget(space, id);
}
