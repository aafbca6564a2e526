/* Single changes to an atom: to how it looks, and to the events that it looks for. An event may be
 * replaced, widened by an `or`, narrowed by an `and`, or lose a part, at any depth. After each
 * change the atom's own constant is chosen afresh. */
#include "rule/learn/search/propose.h"

enum {

    DEEPEST = 12,
    NEARBY_CUTS = 8,
    NEARBY_DURATIONS = 24,
    ROUND_DURATION = 5, /* bits */
    FEWEST_QUALIFIERS = 6,
    NEGLIGIBLE = 100, /* a qualifier must move more than one in so many */
    MOST_COMPANIONS = 1500
};

/* The positions that the changes of one kind to one part may pass over. */
#define POSITIONS_PER_SITE 320000.0F

typedef struct {
    learn_gap *gap;
    learn_space *space;
    const vec_u32 *promising;
    learn_node atom;
    learn_moduli moduli;
    learn_shortlist forms, events;
    learn_id *slot;      /* the atom's event that is being changed */
    learn_id context;    /* that event, with a hole at the part that is */
    VEC(int32_t) halves; /* of a part, by a qualifier */
} refiner;

static void release_refiner(refiner *search) {
    free(search->halves.items);
}

static educe_status try_form(refiner *search, learn_node atom) {
    learn_candidate found;
    TRY(learn_try(search->gap, atom, search->moduli, &found));
    learn_shortlist_add(&search->forms, &found);
    return EDUCE_OK;
}

static educe_status try_windows(refiner *search) {
    const learn_gap *gap = search->gap;
    int32_t reach = search->space->excerpt->reach ? search->space->excerpt->reach : 1000;
    learn_node atom = search->atom;
    int32_t now = atom.measure == MEASURE_DISTANCE ? MIN(atom.bound, 100)
                  : atom.size                      ? atom.size
                                                   : 10;
    for (int32_t i = 1; i < gap->bound_count && gap->bounds[i] <= MIN(reach, 4 * now); i++) {
        int32_t size = gap->bounds[i];
        if (4 * size < now)
            continue;
        TRY(try_form(search, learn_atom(MEASURE_AROUND, 0, size, atom.left, LEARN_FALSE)));
        for (unsigned look = 0; look <= (LOOK_AHEAD | LOOK_HERE); look++)
            if (atom.measure == MEASURE_AROUND || (look & LOOK_AHEAD) == (atom.look & LOOK_AHEAD))
                TRY(try_form(search,
                             learn_atom(MEASURE_COUNT, look, size, atom.left, LEARN_FALSE)));
    }
    return EDUCE_OK;
}

/* The window may be another, and so may the key. A time to an event may stand for a window too. */
static educe_status try_durations(refiner *search) {
    const learn_vocabulary *vocabulary = search->space->vocabulary;
    learn_node atom = search->atom;
    int32_t now = atom.measure == MEASURE_ELAPSED ? atom.bound : atom.size;
    for (int32_t size = 1; size <= vocabulary->duration_count; size++)
        if (now ? abs(size - now) <= NEARBY_DURATIONS
                : vocabulary->durations[size - 1].cost < ROUND_DURATION)
            TRY(try_form(search, learn_keyed(atom.left, atom.look, (size_t)atom.view, size)));
    for (size_t view = !now; view < vocabulary->view_count; view++)
        TRY(try_form(search, learn_keyed(atom.left, atom.look, view, now)));
    return EDUCE_OK;
}

/* A distance to an event may be standing in for a count of something since it, or for its end. */
static educe_status try_second_events(refiner *search) {
    unsigned look = search->atom.look & (LOOK_AHEAD | LOOK_HERE);
    learn_id known = search->atom.left;
    for (size_t i = 0; i < search->promising->count; i++) {
        learn_id other = search->promising->items[i];
        if (other == known)
            continue;
        if (search->atom.measure == MEASURE_COUNT) {
            TRY(try_form(search, learn_atom(MEASURE_COUNT, look, 0, known, other)));
            continue;
        }
        TRY(try_form(search, learn_atom(MEASURE_COUNT, look, 0, other, known)));
        unsigned both = look & LOOK_HERE ? look | LOOK_RIGHT_HERE : look;
        TRY(try_form(search, learn_atom(MEASURE_SINCE, both, 0, known, other)));
    }
    return EDUCE_OK;
}

/* The flags of `look` that an atom has a choice about, besides its direction. */
static unsigned choices_of(const learn_node *atom) {
    if (atom->measure == MEASURE_RUN)
        return atom->size > 1 ? LOOK_ANY_FRAME : 0;
    if (atom->measure == MEASURE_DISTANCE || atom->measure == MEASURE_COUNT ||
        atom->measure == MEASURE_SINCE || atom->measure == MEASURE_KEYED)
        return LOOK_HERE | (atom->right ? LOOK_RIGHT_HERE : 0);
    return 0;
}

static educe_status change_form(refiner *search) {
    learn_node atom = search->atom;
    if (atom.measure == MEASURE_OFFSET)
        return learn_try_offsets(search->gap, atom.left, &search->forms);
    for (unsigned flags = 0; flags <= choices_of(&atom); flags += 2) {
        learn_node changed = atom;
        changed.look = (uint8_t)((atom.look & LOOK_AHEAD) | (flags & choices_of(&atom)));
        TRY(try_form(search, changed));
    }
    if (atom.measure == MEASURE_ELAPSED || atom.measure == MEASURE_KEYED)
        return try_durations(search);
    unsigned direction = atom.look & (LOOK_AHEAD | LOOK_HERE);
    if (atom.right) {
        TRY(try_form(search, learn_atom(MEASURE_COUNT, direction, 0, atom.right, atom.left)));
        TRY(try_form(search, learn_atom(MEASURE_DISTANCE, direction, 0, atom.left, LEARN_FALSE)));
        return try_form(search,
                        learn_atom(MEASURE_DISTANCE, direction, 0, atom.right, LEARN_FALSE));
    }
    if (atom.measure == MEASURE_DISTANCE || atom.measure == MEASURE_COUNT)
        TRY(try_second_events(search));
    return atom.measure == MEASURE_RUN || atom.measure >= MEASURE_GRADE ? EDUCE_OK
                                                                        : try_windows(search);
}

/* Tries the atom with `part` in the hole of its event. */
static educe_status try_part(refiner *search, learn_id part) {
    learn_space *space = search->space;
    learn_id event, original = *search->slot;
    learn_places places;
    TRY(learn_fill(space, search->context, part, &event));
    if (event == original || event <= LEARN_TRUE || space->expressions.items[event].depth > DEEPEST)
        return EDUCE_OK;
    learn_tidy(space);
    bool was_known = space->expressions.items[event].places.at != NULL;
    TRY(learn_places_of(space, event, &places));
    if (places.count) {
        learn_candidate found;
        *search->slot = event;
        TRY(learn_try(search->gap, search->atom, search->moduli, &found));
        *search->slot = original;
        learn_shortlist_add(&search->events, &found);
    }
    if (!was_known)
        learn_forget(space, event);
    return EDUCE_OK;
}

/* How many changes to try, when each costs a pass over so many positions and over the probes. */
static size_t affordable(const refiner *search, int32_t positions, float changes_each) {
    float each = (float)(positions + search->gap->probes.count) * changes_each;
    return (size_t)MAX(POSITIONS_PER_SITE / each, FEWEST_QUALIFIERS);
}

static educe_status widen_by(refiner *search, learn_id part, learn_places places, learn_id other) {
    learn_places added;
    learn_id both;
    TRY(learn_places_of(search->space, other, &added));
    if (added.count > 8 * places.count + 200)
        return EDUCE_OK;
    TRY(learn_join(search->space, EXPRESSION_OR, part, other, &both));
    return try_part(search, both);
}

/* A variant of a string may show no promise alone, but it is cheap to add. */
static educe_status widen(refiner *search, learn_id part, learn_places places) {
    size_t room = affordable(search, places.count, 1);
    for (size_t i = 0; i < MIN(search->promising->count, room); i++)
        TRY(widen_by(search, part, places, search->promising->items[i]));
    learn_id end = (learn_id)(LEARN_FIRST_LETTER + search->space->vocabulary->letters.count);
    for (learn_id other = LEARN_FIRST_LETTER; other < end && room; other++)
        if (learn_is_variant(search->space, part, other) && room--)
            TRY(widen_by(search, part, places, other));
    return EDUCE_OK;
}

static educe_status try_narrowed(refiner *search, learn_id part, learn_id test, const int32_t *at,
                                 int32_t count) {
    learn_space *space = search->space;
    learn_id narrowed;
    TRY(learn_join(space, EXPRESSION_AND, part, test, &narrowed));
    if (count < 2 || space->expressions.items[narrowed].places.at)
        return count < 2 ? EDUCE_OK : try_part(search, narrowed);
    TRY(learn_remember(space, narrowed, at, count));
    TRY(try_part(search, narrowed));
    learn_forget(space, narrowed);
    return EDUCE_OK;
}

/* Tries the part where the qualifier holds, and where it does not, if that makes a difference. */
static educe_status qualify(refiner *search, learn_id part, learn_node qualifier) {
    learn_space *space = search->space;
    learn_id test;
    learn_places places;
    TRY(learn_make(space, qualifier, &test));
    TRY(learn_places_of(space, part, &places));
    TRY(learn_truth_at(space, test, places));
    TRY(VEC_RESERVE(space->job, search->halves, 2 * (size_t)places.count + 1));
    int32_t *passing = search->halves.items, *failing = passing + places.count, passed = 0;
    for (int32_t i = 0; i < places.count; i++) {
        passing[passed] = failing[i - passed] = places.at[i];
        passed += space->values[i];
    }
    if (MIN(passed, places.count - passed) <= places.count / NEGLIGIBLE)
        return EDUCE_OK;
    TRY(try_narrowed(search, part, test, passing, passed));
    TRY(learn_negate(space, test, &test));
    return try_narrowed(search, part, test, failing, places.count - passed);
}

/* The more promising the other event, the more ways are tried. */
static educe_status narrow_by(refiner *search, learn_id part, learn_id other, float rank) {
    for (int32_t offset = -2; offset <= 2; offset++)
        if ((offset || other != part) && (abs(offset) < 2 || rank < 0.25F))
            TRY(qualify(search, part, learn_atom(MEASURE_OFFSET, 0, offset, other, LEARN_FALSE)));
    for (unsigned ahead = 0; ahead < 2 && rank < 0.5F; ahead++) {
        TRY(qualify(search, part, learn_within(other, ahead, LEARN_ANYWHERE)));
        if (other != part)
            TRY(qualify(search, part, learn_atom(MEASURE_SINCE, ahead, 0, other, part)));
        if (rank < 0.25F) {
            TRY(qualify(search, part, learn_within(other, ahead, 3)));
            TRY(qualify(search, part, learn_within(other, ahead, 10)));
        }
    }
    return EDUCE_OK;
}

static educe_status narrow(refiner *search, learn_id part, learn_places places) {
    size_t count = MIN(search->promising->count, affordable(search, places.count, 12));
    TRY(narrow_by(search, part, part, 0));
    for (size_t i = 0; i < count; i++)
        if (search->promising->items[i] != part)
            TRY(narrow_by(search, part, search->promising->items[i], (float)i / (float)count));
    if (learn_unit_is_letter(search->space->excerpt->unit))
        return EDUCE_OK;
    /* A line or a row passes many tests at once, and any of them may tell it from its like. */
    count = MIN(MIN(search->space->vocabulary->letters.count, MOST_COMPANIONS),
                affordable(search, places.count, 1));
    for (learn_id other = LEARN_FIRST_LETTER; other < LEARN_FIRST_LETTER + count; other++)
        TRY(qualify(search, part, learn_atom(MEASURE_OFFSET, 0, 0, other, LEARN_FALSE)));
    return EDUCE_OK;
}

static educe_status try_inner(refiner *search, learn_node atom) {
    learn_id id;
    TRY(learn_make(search->space, atom, &id));
    return try_part(search, id);
}

/* The constants of an atom that lies inside an event. */
static educe_status adjust(refiner *search, learn_node inner) {
    static const int32_t steps[] = {1, 2, 3, 5, 8, 13, 20, 40};
    for (unsigned flags = 0; flags <= choices_of(&inner); flags += 2) {
        learn_node changed = inner;
        changed.look = (uint8_t)((inner.look & LOOK_AHEAD) | (flags & choices_of(&inner)));
        TRY(try_inner(search, changed));
    }
    int32_t lowest = 1, highest = 1000;
    if (inner.measure == MEASURE_GRADE) {
        lowest = inner.test == TEST_AT_LEAST;
        highest = (int32_t)search->space->vocabulary->scales.items[inner.size].cuts.count - !lowest;
    } else if (inner.measure == MEASURE_ELAPSED) {
        lowest = inner.test == TEST_AT_LEAST;
        highest = search->space->vocabulary->duration_count - !lowest;
    } else if (inner.measure == MEASURE_OFFSET) {
        lowest = -highest;
    } else if (inner.measure == MEASURE_SINCE || inner.test == TEST_REMAINDER) {
        return EDUCE_OK;
    }
    int32_t *number = inner.measure == MEASURE_OFFSET ? &inner.size : &inner.bound;
    int32_t now = *number == LEARN_ANYWHERE ? 10 : *number;
    for (size_t i = 0; i < 2 * COUNT_OF(steps); i++) {
        *number = now + (i % 2 ? steps[i / 2] : -steps[i / 2]);
        if (*number >= lowest && *number <= highest)
            TRY(try_inner(search, inner));
    }
    return EDUCE_OK;
}

static educe_status change_part(refiner *search, learn_site site, int32_t whole_count) {
    learn_node node = learn_node_of(search->space, site.part);
    search->context = site.context;
    if (site.parent == EXPRESSION_AND || site.parent == EXPRESSION_OR)
        TRY(try_part(search, learn_neutral(site.parent)));
    if (node.kind == EXPRESSION_ATOM)
        TRY(adjust(search, node));
    if (node.kind == EXPRESSION_LETTER || node.measure == MEASURE_GRADE) {
        int32_t effort = site.parent == EXPRESSION_FIXED ? 0 : whole_count;
        size_t count = MIN(search->promising->count, affordable(search, effort, 2));
        for (size_t i = 0; i < count; i++)
            TRY(try_part(search, search->promising->items[i]));
    }
    if (site.parent != EXPRESSION_FIXED && site.parent != EXPRESSION_ATOM)
        return EDUCE_OK;
    learn_places places;
    TRY(learn_places_of(search->space, site.part, &places));
    places.count = MAX(places.count, site.parent == EXPRESSION_ATOM ? 2 * whole_count : 0);
    TRY(widen(search, site.part, places));
    return narrow(search, site.part, places);
}

static educe_status change_event(refiner *search, learn_id *slot) {
    AUTO_FREE learn_sites sites = {0};
    learn_places places;
    search->slot = slot;
    TRY(learn_places_of(search->space, *slot, &places));
    TRY(learn_list_sites(search->space, *slot, true, &sites));
    for (size_t i = 0; i < sites.count; i++)
        TRY(change_part(search, sites.items[i], places.count));
    return EDUCE_OK;
}

educe_status learn_refine(learn_gap *gap, learn_node atom, const vec_u32 *promising,
                          learn_candidates *found) {
    AUTO(release_refiner)
    refiner search = {gap,         gap->space,      promising,       atom,
                      MODULI_NONE, .forms.room = 4, .events.room = 5};
    if (atom.test == TEST_REMAINDER)
        search.moduli = 12 % atom.modulus ? MODULI_ALL : MODULI_SMALL;
    if (learn_is_plain(&atom))
        return EDUCE_OK;
    TRY(change_form(&search));
    if (atom.left > LEARN_TRUE)
        TRY(change_event(&search, &search.atom.left));
    if (atom.right)
        TRY(change_event(&search, &search.atom.right));
    TRY(VEC_APPEND(gap->space->job, *found, search.events.items, search.events.count));
    return VEC_APPEND(gap->space->job, *found, search.forms.items, search.forms.count);
}

educe_status learn_vary_constant(learn_gap *gap, learn_site site, vec_u32 *rules) {
    learn_space *space = gap->space;
    learn_candidate changed = learn_candidate_of(space, site.part);
    learn_node atom = changed.atom;
    if (atom.kind != EXPRESSION_ATOM || learn_is_yes_or_no(&atom) || atom.test > TEST_AT_MOST ||
        atom.bound == LEARN_ANYWHERE)
        return EDUCE_OK;
    bool is_cut = atom.measure == MEASURE_GRADE || atom.measure == MEASURE_ELAPSED;
    int32_t count = !is_cut ? gap->bound_count
                    : atom.measure == MEASURE_ELAPSED
                        ? space->vocabulary->duration_count
                        : (int32_t)space->vocabulary->scales.items[atom.size].cuts.count;
    for (int32_t i = !is_cut; i < count; i++) {
        int32_t bound = (is_cut ? i : gap->bounds[i]) + (atom.test == TEST_AT_LEAST);
        if (is_cut ? abs(bound - atom.bound) > NEARBY_CUTS
                   : 2 * bound < atom.bound || bound > 3 * atom.bound)
            continue;
        learn_id rule;
        changed.atom.bound = bound;
        TRY(learn_candidate_make(space, &changed, &rule));
        TRY(learn_fill(space, site.context, rule, &rule));
        TRY(VEC_PUSH(space->job, *rules, rule));
    }
    return EDUCE_OK;
}
