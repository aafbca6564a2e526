/* A funnel: every event is tried where it stands and by its distance, the best and the cheapest get
 * the dearer measures, and the very best are tried in pairs. */
#include "rule/learn/search/propose.h"

#include <math.h>

/* How many events go on to each stage for their merit, and as many again for being cheap. */
enum {
    LIVE_EVENTS = 200,
    MIDDLE_EVENTS = 70,
    TOP_EVENTS = 16,
    FEW_EVENTS = 7
};

enum {
    CUTS_AS_EVENTS = 8, /* of one scale */
    MOST_CUTS_AS_EVENTS = 256,
    OPPOSITES = 24,

    PER_FAMILY = 3,
    LARGEST_CODE = 20,      /* letters in an alphabet */
    MOST_FOR_FIRSTS = 20000 /* occurrences */
};

enum {
    FAMILY_HERE,
    FAMILY_GRADE,
    FAMILY_PARAMETER,
    FAMILY_OFFSET,
    FAMILY_REMAINDER,
    FAMILY_WINDOW,
    FAMILY_COUNT,
    FAMILY_COUNT_TO_STOP,
    FAMILY_ELAPSED,
    FAMILY_KEYED,
    FAMILY_VOTES,
    FAMILY_DISTANCE, /* back, then ahead */
    FAMILY_SINCE = FAMILY_DISTANCE + 2,
    FAMILY_RUN = FAMILY_SINCE + 2 /* in steps of 1 to 3 */
};

_Static_assert(FAMILY_RUN + 3 == LEARN_FAMILIES, "every family is counted");

unsigned learn_family_of(const learn_node *atom) {
    if (atom->test == TEST_REMAINDER)
        return FAMILY_REMAINDER;
    switch ((learn_measure)atom->measure) {
    case MEASURE_OFFSET:
        return atom->size ? FAMILY_OFFSET : FAMILY_HERE;
    case MEASURE_SINCE:
        return FAMILY_SINCE + (atom->look & LOOK_AHEAD);
    case MEASURE_DISTANCE:
        return FAMILY_DISTANCE + (atom->look & LOOK_AHEAD);
    case MEASURE_COUNT:
        return atom->right ? FAMILY_COUNT_TO_STOP : atom->size ? FAMILY_WINDOW : FAMILY_COUNT;
    case MEASURE_AROUND:
        return FAMILY_WINDOW;
    case MEASURE_RUN:
        return FAMILY_RUN + (unsigned)atom->size - 1;
    case MEASURE_ELAPSED:
        return FAMILY_ELAPSED;
    case MEASURE_KEYED:
        return FAMILY_KEYED;
    case MEASURE_VOTES:
        return FAMILY_VOTES;
    case MEASURE_GRADE:
        break;
    }
    return FAMILY_GRADE;
}

static educe_status add_event(learn_space *space, learn_events *events, learn_id id) {
    return VEC_PUSH(space->job, events->all,
                    (learn_event){.id = id, .merit = -learn_cost(space, id)});
}

/* The cheapest cut of each part of a scale, from both sides. */
static educe_status add_cuts(learn_space *space, learn_events *events, int32_t number) {
    const learn_scale *scale = &space->vocabulary->scales.items[number];
    size_t parts = scale->kind == SCALE_NUMBER ? CUTS_AS_EVENTS : CUTS_AS_EVENTS / 2;
    parts = MIN(parts, MOST_CUTS_AS_EVENTS / space->vocabulary->scales.count + 1);
    parts = scale->kind == SCALE_RANK ? 0 : MIN(parts, scale->cuts.count);
    for (size_t part = 0; part < parts; part++) {
        size_t best = part * scale->cuts.count / parts,
               end = (part + 1) * scale->cuts.count / parts;
        for (size_t cut = best; cut < end; cut++)
            best = scale->cuts.items[cut].cost < scale->cuts.items[best].cost ? cut : best;
        for (int below = 0; below <= (scale->kind == SCALE_NUMBER); below++) {
            learn_node atom = learn_atom(MEASURE_GRADE, 0, number, LEARN_FALSE, LEARN_FALSE);
            atom.test = below ? TEST_AT_MOST : TEST_AT_LEAST;
            atom.bound = (int32_t)best + !below;
            learn_id id;
            TRY(learn_make(space, atom, &id));
            TRY(add_event(space, events, id));
        }
    }
    return EDUCE_OK;
}

static int by_merit(const void *a, const void *b) {
    const learn_event *first = a, *second = b;
    return first->merit != second->merit ? COMPARE(second->merit, first->merit)
                                         : COMPARE(first->id, second->id);
}

educe_status learn_list_events(learn_space *space, learn_events *events) {
    const learn_vocabulary *vocabulary = space->vocabulary;
    for (size_t i = 0, opposites = 0; i < vocabulary->letters.count; i++) {
        const learn_letter *letter = &vocabulary->letters.items[i];
        learn_id id = (learn_id)(LEARN_FIRST_LETTER + i);
        TRY(add_event(space, events, id));
        bool is_common = letter->places.count > space->excerpt->size / 16;
        if (letter->form == LEARN_PASSES && is_common && !learn_opposite_of(space, id) &&
            opposites++ < OPPOSITES) {
            TRY(learn_negate(space, id, &id));
            TRY(add_event(space, events, id));
        }
    }
    for (size_t i = 0; i < vocabulary->scales.count; i++)
        TRY(add_cuts(space, events, (int32_t)i));
    VEC_SORT(events->all, by_merit);
    return EDUCE_OK;
}

typedef struct {
    learn_gap *gap;
    learn_space *space;
    learn_events *events;
    learn_shortlist lists[LEARN_FAMILIES];
    VEC(learn_event) ranking; /* whose ids are places in events->all */
    vec_u8 taken;
    int32_t *distances; /* from the probes to each of the middle events, back and ahead */
} proposer;

static void release_proposer(proposer *search) {
    free(search->ranking.items);
    free(search->taken.items);
    free(search->distances);
}

static void record(proposer *search, learn_event *event, const learn_candidate *found) {
    bool is_parameter = learn_is_parameter(search->space, &found->atom);
    learn_shortlist_add(
        &search->lists[is_parameter ? FAMILY_PARAMETER : learn_family_of(&found->atom)], found);
    if (event)
        event->merit = MAX(event->merit, found->score);
}

static educe_status try_atom(proposer *search, learn_event *event, learn_node atom,
                             learn_moduli moduli) {
    learn_candidate found;
    TRY(learn_try(search->gap, atom, moduli, &found));
    record(search, event, &found);
    return EDUCE_OK;
}

static educe_status try_measure(proposer *search, learn_event *event, learn_measure measure,
                                unsigned look, int32_t size, learn_moduli moduli) {
    return try_atom(search, event, learn_atom(measure, look, size, event->id, LEARN_FALSE), moduli);
}

/* The places in events->all of the `count` best events and the `count` cheapest, in turn. */
static educe_status pick(proposer *search, size_t count, vec_u32 *picked) {
    educe_job *job = search->space->job;
    size_t total = search->events->all.count;
    search->ranking.count = search->taken.count = picked->count = 0;
    TRY(VEC_RESIZE(job, search->taken, total));
    for (size_t i = 0; i < total; i++) {
        learn_event event = search->events->all.items[i];
        if (event.live || !search->events->screened)
            TRY(VEC_PUSH(job, search->ranking, (learn_event){(learn_id)i, event.merit, true}));
    }
    VEC_SORT(search->ranking, by_merit);
    for (size_t i = 0; i < 2 * MIN(count, search->ranking.count); i++) {
        uint32_t place = i % 2 ? (uint32_t)(i / 2) : search->ranking.items[i / 2].id;
        if (!search->taken.items[place]++)
            TRY(VEC_PUSH(job, *picked, place));
    }
    return EDUCE_OK;
}

static educe_status try_here(proposer *search, learn_event *event) {
    learn_gap *gap = search->gap;
    learn_places places;
    TRY(learn_places_of(search->space, event->id, &places));
    if (places.count > 8 * gap->probes.count)
        return try_measure(search, event, MEASURE_OFFSET, 0, 0, MODULI_NONE);
    uint32_t tickets = 0;
    for (int32_t i = 0; i < places.count; i++)
        tickets += gap->tickets_at[places.at[i]];
    search->space->work += (uint64_t)places.count + 20;
    if (!tickets)
        return EDUCE_OK;
    learn_node atom = learn_atom(MEASURE_OFFSET, 0, 0, event->id, LEARN_FALSE);
    learn_candidate found = learn_judge(gap, atom, tickets);
    record(search, event, &found);
    return EDUCE_OK;
}

static educe_status screen(proposer *search) {
    learn_events *events = search->events;
    for (size_t i = 0; i < events->all.count; i++) {
        learn_event *event = &events->all.items[i];
        event->merit = -INFINITY;
        TRY(try_here(search, event));
        for (unsigned ahead = 0; ahead < 2 && (event->live || !events->screened); ahead++)
            TRY(try_measure(search, event, MEASURE_DISTANCE, ahead, 0, MODULI_NONE));
    }
    for (size_t i = 0; i < search->space->vocabulary->scales.count; i++) {
        learn_node atom = learn_atom(MEASURE_GRADE, 0, (int32_t)i, LEARN_FALSE, LEARN_FALSE);
        /* Records come in any order, often all the yeses first. */
        if (!learn_is_parameter(search->space, &atom) || !search->gap->evidence->whole_records)
            TRY(try_atom(search, NULL, atom, MODULI_NONE));
    }
    if (events->screened)
        return EDUCE_OK;
    AUTO_FREE vec_u32 live = {0};
    TRY(pick(search, LIVE_EVENTS, &live));
    for (size_t i = 0; i < live.count; i++)
        events->all.items[live.items[i]].live = true;
    events->screened = true;
    return EDUCE_OK;
}

static int32_t *distances_of(const proposer *search, size_t middle, unsigned ahead) {
    return search->distances + (2 * middle + ahead) * ((size_t)search->gap->probes.count + 1);
}

static educe_status try_runs(proposer *search, learn_event *event) {
    const learn_excerpt *excerpt = search->space->excerpt;
    learn_places places;
    TRY(try_measure(search, event, MEASURE_RUN, 0, 1, MODULI_NONE));
    TRY(learn_places_of(search->space, event->id, &places));
    /* Frames mean something only where the letters are a code. */
    bool is_code = learn_unit_is_letter(excerpt->unit) &&
                   (excerpt->unit == EDUCE_UNIT_BASE ||
                    excerpt->columns.items->values.keys.count <= LARGEST_CODE);
    for (int32_t step = 2; step <= 3 && is_code && places.count < excerpt->size / 12; step++)
        TRY(try_measure(search, event, MEASURE_RUN, LOOK_ANY_FRAME, step, MODULI_NONE));
    return EDUCE_OK;
}

static bool has_records(const proposer *search) {
    const learn_excerpt *excerpt = search->space->excerpt;
    return excerpt->record_last[0] < excerpt->size - 1;
}

/* A bound on the nearer of the two distances is a window with some event in it. */
static void try_either_side(proposer *search, learn_event *event, size_t middle) {
    learn_space *space = search->space;
    const int32_t *back = distances_of(search, middle, 0), *ahead = distances_of(search, middle, 1);
    for (int32_t i = 0; i < search->gap->probes.count; i++)
        space->values[i] = MIN(back[i], ahead[i]);
    learn_node distance = learn_atom(MEASURE_DISTANCE, LOOK_HERE, 0, event->id, LEARN_FALSE);
    learn_candidate found = learn_best_test(search->gap, distance, space->values, MODULI_NONE);
    int32_t reach = space->excerpt->reach ? space->excerpt->reach : LEARN_LARGEST_BOUND;
    if (found.atom.test != TEST_AT_MOST || found.atom.bound > reach)
        return;
    learn_node window = learn_atom(MEASURE_AROUND, 0, found.atom.bound, event->id, LEARN_FALSE);
    window.test = found.negated ? TEST_AT_MOST : TEST_AT_LEAST;
    window.bound = !found.negated;
    float dearer = learn_node_cost(space, &window) - learn_node_cost(space, &found.atom);
    record(search, event, &(learn_candidate){window, false, found.score - LEARN_PRICE * dearer});
}

static educe_status try_middle(proposer *search, const vec_u32 *middle) {
    learn_gap *gap = search->gap;

    TRY(RESIZE(search->space->job, search->distances,
               2 * middle->count * ((size_t)search->gap->probes.count + 1)));
    for (size_t i = 0; i < middle->count; i++) {
        learn_event *event = &search->events->all.items[middle->items[i]];
        for (unsigned ahead = 0; ahead < 2; ahead++) {
            learn_node atom =
                learn_atom(MEASURE_DISTANCE, ahead | LOOK_HERE, 0, event->id, LEARN_FALSE);
            int32_t *distances = distances_of(search, i, ahead);
            TRY(learn_measure_at(search->space, &atom, gap->probes, distances));
            learn_candidate found = learn_best_test(gap, atom, distances, MODULI_SMALL);
            record(search, event, &found);
            unsigned here = gap->evidence->whole_records ? LOOK_HERE : 0;
            TRY(try_measure(search, event, MEASURE_COUNT, ahead | here, 0, MODULI_SMALL));
        }
        try_either_side(search, event, i);
        if (has_records(search))
            TRY(try_measure(search, event, MEASURE_AROUND, 0, 0, MODULI_NONE));
        TRY(try_runs(search, event));
    }
    return EDUCE_OK;
}

static educe_status try_first_occurrence(proposer *search, learn_id event) {
    learn_node ever = learn_within(event, 0, LEARN_ANYWHERE);
    learn_id first;
    TRY(learn_candidate_make(search->space, &(learn_candidate){ever, true, 0}, &first));
    TRY(learn_join(search->space, EXPRESSION_AND, event, first, &first));
    return try_atom(search, NULL, learn_atom(MEASURE_DISTANCE, LOOK_HERE, 0, first, LEARN_FALSE),
                    MODULI_SMALL);
}

static educe_status try_times_and_keys(proposer *search, learn_event *event) {
    const learn_vocabulary *vocabulary = search->space->vocabulary;
    size_t views = search->gap->evidence->whole_records ? 0 : vocabulary->view_count;
    for (unsigned ahead = 0; ahead < 2 && vocabulary->duration_count; ahead++)
        TRY(try_measure(search, event, MEASURE_ELAPSED, ahead, 0, MODULI_NONE));
    for (size_t view = 0; view < views; view++)
        for (unsigned ahead = 0; ahead < 2; ahead++) {
            /* Where the excerpt has gaps, only a window can be counted in. */
            if (view && !search->space->excerpt->reach)
                TRY(try_atom(search, event, learn_keyed(event->id, ahead, view, 0), MODULI_NONE));
            for (size_t i = 0; i < LEARN_USUAL_WINDOWS && vocabulary->usual_windows[i]; i++)
                TRY(try_atom(search, event,
                             learn_keyed(event->id, ahead, view, vocabulary->usual_windows[i]),
                             MODULI_NONE));
        }
    return EDUCE_OK;
}

/* The time since the line before, the rate of lines and the length of a record need no letter. */
static educe_status try_bare_times(proposer *search) {
    const learn_vocabulary *vocabulary = search->space->vocabulary;
    TRY(try_times_and_keys(search, &(learn_event){.id = LEARN_TRUE}));
    for (size_t i = 0;
         i < vocabulary->letters.count && vocabulary->duration_count && has_records(search); i++) {
        learn_letter_form form = vocabulary->letters.items[i].form;
        learn_event edge = {.id = (learn_id)(LEARN_FIRST_LETTER + i)};
        if (form >= LEARN_FIRST)
            TRY(try_measure(search, &edge, MEASURE_ELAPSED, form == LEARN_LAST ? LOOK_AHEAD : 0, 0,
                            MODULI_NONE));
    }
    return EDUCE_OK;
}

static educe_status try_top(proposer *search, learn_event *event) {
    static const int32_t windows[] = {4, 10, 30, 100};
    const learn_excerpt *excerpt = search->space->excerpt;
    TRY(learn_try_offsets(search->gap, event->id, &search->lists[FAMILY_OFFSET]));
    TRY(try_times_and_keys(search, event));
    TRY(try_measure(search, event, MEASURE_COUNT, LOOK_HERE, 0, MODULI_ALL));
    TRY(try_measure(search, event, MEASURE_DISTANCE, 0, 0, MODULI_ALL));
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        if (excerpt->reach && windows[i] > excerpt->reach)
            break;
        TRY(try_measure(search, event, MEASURE_COUNT, 0, windows[i], MODULI_NONE));
        TRY(try_measure(search, event, MEASURE_COUNT, LOOK_AHEAD, windows[i], MODULI_NONE));
        TRY(try_measure(search, event, MEASURE_AROUND, 0, windows[i], MODULI_NONE));
    }
    learn_places places;
    TRY(learn_places_of(search->space, event->id, &places));

    return has_records(search) && places.count < MOST_FOR_FIRSTS
               ? try_first_occurrence(search, event->id)
               : EDUCE_OK;
}

static void try_since(proposer *search, const vec_u32 *middle, size_t first, size_t second) {
    const learn_gap *gap = search->gap;
    learn_id a = search->events->all.items[middle->items[first]].id;
    learn_id b = search->events->all.items[middle->items[second]].id;
    for (unsigned ahead = 0; ahead < 2; ahead++) {
        const int32_t *to_a = distances_of(search, first, ahead);
        const int32_t *to_b = distances_of(search, second, ahead);
        uint32_t a_nearer = 0, b_nearer = 0;
        for (int32_t i = 0; i < gap->probes.count; i++) {
            a_nearer += gap->tickets[i] & -(uint32_t)((to_a[i] <= to_b[i]) & (to_a[i] < LEARN_FAR));
            b_nearer += gap->tickets[i] & -(uint32_t)((to_b[i] <= to_a[i]) & (to_b[i] < LEARN_FAR));
        }
        unsigned look = ahead | LOOK_HERE | LOOK_RIGHT_HERE;
        learn_candidate found =
            learn_judge(gap, learn_atom(MEASURE_SINCE, look, 0, a, b), a_nearer);
        record(search, NULL, &found);
        found = learn_judge(gap, learn_atom(MEASURE_SINCE, look, 0, b, a), b_nearer);
        record(search, NULL, &found);
    }
    search->space->work += 2 * (uint64_t)gap->probes.count + 100;
}

static bool is_among(const vec_u32 *list, uint32_t item) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return true;
    return false;
}

static educe_status try_pairs(proposer *search, const vec_u32 *middle, const vec_u32 *top) {
    search->taken.count = 0;
    TRY(VEC_RESIZE(search->space->job, search->taken, middle->count));
    for (size_t first = 0; first < middle->count; first++) {
        if (!is_among(top, middle->items[first]))
            continue;
        search->taken.items[first] = true;
        for (size_t second = 0; second < middle->count; second++)
            if (!search->taken.items[second])
                try_since(search, middle, first, second);
    }
    size_t few = MIN(2 * FEW_EVENTS, top->count);
    for (size_t pair = 0; pair < few * few; pair++) {
        learn_id counted = search->events->all.items[top->items[pair / few]].id;
        learn_id stop = search->events->all.items[top->items[pair % few]].id;
        for (unsigned ahead = 0; ahead < 2 && counted != stop; ahead++)
            TRY(try_atom(search, NULL, learn_atom(MEASURE_COUNT, ahead, 0, counted, stop),
                         ahead ? MODULI_NONE : MODULI_SMALL));
    }
    return EDUCE_OK;
}

static educe_status gather(const proposer *search, learn_candidates *candidates) {
    for (size_t family = 0; family < LEARN_FAMILIES; family++)
        for (size_t i = 0; i < search->lists[family].count; i++) {
            learn_candidate found = search->lists[family].items[i];
            TRY(VEC_PUSH(search->space->job, *candidates, found));
            size_t place = candidates->count - 1;
            for (; place && candidates->items[place - 1].score < found.score; place--)
                candidates->items[place] = candidates->items[place - 1];
            candidates->items[place] = found;
        }
    return EDUCE_OK;
}

educe_status learn_propose(learn_gap *gap, learn_events *events, learn_proposal *proposal) {
    AUTO(release_proposer) proposer search = {.gap = gap, .space = gap->space, .events = events};
    for (size_t family = 0; family < LEARN_FAMILIES; family++)
        search.lists[family].room = family == FAMILY_HERE ? LEARN_SHORTLIST_ROOM : PER_FAMILY;
    AUTO_FREE vec_u32 middle = {0}, top = {0};
    learn_tidy(gap->space);
    TRY(screen(&search));
    TRY(pick(&search, MIDDLE_EVENTS, &middle));
    TRY(try_middle(&search, &middle));
    TRY(pick(&search, TOP_EVENTS, &top));
    for (size_t i = 0; i < top.count; i++)
        TRY(try_top(&search, &events->all.items[top.items[i]]));
    TRY(try_bare_times(&search));
    TRY(try_pairs(&search, &middle, &top));
    TRY(pick(&search, MIDDLE_EVENTS, &proposal->promising));
    for (size_t i = 0; i < proposal->promising.count; i++)
        proposal->promising.items[i] = events->all.items[proposal->promising.items[i]].id;
    learn_candidate votes;
    TRY(learn_propose_votes(gap, &proposal->promising, &votes));
    if (votes.score > -INFINITY)
        record(&search, NULL, &votes);
    return gather(&search, &proposal->candidates);
}

void learn_proposal_release(learn_proposal *proposal) {
    free(proposal->candidates.items);
    free(proposal->promising.items);
}
