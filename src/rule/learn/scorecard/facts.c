/* The facts are the search's events: at the position, beside it, or anywhere in its record. */
#include "rule/learn/scorecard/scorecard.h"

#include <math.h>

/* A variance halves with each 1 / this bits of cost. At 1 it would be the rules' own prior, but
 * many rare facts may matter a little where a rule has room for few. */
#define FLATTENING 0.7F
/* Of the variance, for an event that is not at the position itself. */
#define ELSEWHERE_FACTOR 0.25F

typedef enum {
    FACT_HERE,
    FACT_BEFORE,
    FACT_AFTER,
    FACT_IN_RECORD,
    FACT_PLACES
} fact_place;

static bool is_considered(const learn_search *search, fact_place place) {
    if (place == FACT_HERE)
        return true;
    if (search->evidence.whole_records)
        return place == FACT_IN_RECORD;
    /* A line is mostly meant for itself. */
    return place != FACT_IN_RECORD && search->space.excerpt->unit != EDUCE_UNIT_LINE;
}

/* The position of which an event at `at` is that fact, or -1. */
static int32_t subject_of(const learn_excerpt *excerpt, fact_place place, int32_t at) {
    switch (place) {
    case FACT_BEFORE:
        return at < excerpt->record_last[at] ? at + 1 : -1;
    case FACT_AFTER:
        return at > excerpt->record_first[at] ? at - 1 : -1;
    case FACT_IN_RECORD:
        return excerpt->record_first[at];
    default:
        return at;
    }
}

/* `slot_at` has the slot of each position plus 1, or 0. */
static educe_status add_fact(learn_space *space, const uint32_t *slot_at, learn_id event,
                             fact_place place, learn_facts *facts) {
    learn_places places;
    TRY(learn_places_of(space, event, &places));
    for (int32_t i = 0, last = -1; i < places.count; i++) {
        int32_t subject = subject_of(space->excerpt, place, places.at[i]);
        if (subject <= last || !slot_at[subject])
            continue;
        TRY(VEC_PUSH(space->job, facts->by_fact.items, slot_at[subject] - 1));
        last = subject;
    }
    TRY(VEC_PUSH(space->job, facts->by_fact.starts, (uint32_t)facts->by_fact.items.count));
    return VEC_PUSH(space->job, facts->variances,
                    exp2f(-FLATTENING * learn_cost(space, event)) *
                        (place == FACT_HERE ? 1 : ELSEWHERE_FACTOR));
}

static educe_status transpose(educe_job *job, const learn_lists *from, size_t keys,
                              learn_lists *to) {
    TRY(VEC_RESIZE(job, to->items, from->items.count));
    TRY(VEC_RESIZE(job, to->starts, keys + 1));
    for (size_t i = 0; i < from->items.count; i++)
        to->starts.items[from->items.items[i]]++;
    for (size_t key = 0; key < keys; key++)
        to->starts.items[key + 1] += to->starts.items[key];
    for (uint32_t key = (uint32_t)from->starts.count - 1; key--;)
        for (uint32_t i = from->starts.items[key]; i < from->starts.items[key + 1]; i++)
            to->items.items[--to->starts.items[from->items.items[i]]] = key;
    return EDUCE_OK;
}

static float share_of(const learn_facts *facts, size_t fact) {
    const uint32_t *starts = facts->by_fact.starts.items;
    return (float)(starts[fact + 1] - starts[fact]) / (float)facts->slots;
}

/* With the shares s and the variances v, the covariance of x and y is the sum of
 * v (x - s) (y - s) = v x y - (v s x - v s s / 2) - (v s y - v s s / 2). */
static void centre_and_scale(learn_facts *facts) {
    const learn_lists *lists = &facts->by_fact;
    float *variances = facts->variances.items, total = 0, common = 0;
    for (size_t fact = 0; fact < facts->variances.count; fact++)
        total += variances[fact] * share_of(facts, fact) * (1 - share_of(facts, fact));
    for (size_t fact = 0; fact < facts->variances.count; fact++) {
        float share = share_of(facts, fact);
        variances[fact] = total > 0 && share < 1 ? variances[fact] / total : 0;
        common += variances[fact] * share * share / 2;
        for (uint32_t i = lists->starts.items[fact]; i < lists->starts.items[fact + 1]; i++)
            facts->centring[lists->items.items[i]] += variances[fact] * share;
    }
    for (size_t slot = 0; slot < facts->slots; slot++)
        facts->centring[slot] -= common;
}

educe_status learn_facts_list(learn_search *search, learn_facts *facts) {
    learn_space *space = &search->space;
    learn_places universe = search->evidence.universe;
    AUTO_FREE uint32_t *slot_at = NULL;
    facts->slots = (size_t)universe.count;
    TRY(ALLOCATE(space->job, slot_at, (size_t)space->excerpt->size));
    TRY(ALLOCATE(space->job, facts->centring, facts->slots));
    TRY(VEC_PUSH(space->job, facts->by_fact.starts, 0));
    for (uint32_t slot = 0; slot < facts->slots; slot++)
        slot_at[universe.at[slot]] = slot + 1;
    for (size_t i = 0; i < search->events.all.count; i++) {
        TRY(job_check(space->job));
        for (fact_place place = FACT_HERE; place < FACT_PLACES; place++)
            if (is_considered(search, place))
                TRY(add_fact(space, slot_at, search->events.all.items[i].id, place, facts));
    }
    centre_and_scale(facts);
    return transpose(space->job, &facts->by_fact, facts->slots, &facts->by_slot);
}

void learn_facts_release(learn_facts *facts) {
    free(facts->by_fact.items.items);
    free(facts->by_fact.starts.items);
    free(facts->by_slot.items.items);
    free(facts->by_slot.starts.items);
    free(facts->variances.items);
    free(facts->centring);
}

void learn_facts_covary(const learn_facts *facts, size_t slot, float *covariances) {
    const learn_lists *own = &facts->by_slot, *sharing = &facts->by_fact;
    for (size_t other = 0; other < facts->slots; other++)
        covariances[other] = -facts->centring[slot] - facts->centring[other];
    for (uint32_t i = own->starts.items[slot]; i < own->starts.items[slot + 1]; i++) {
        uint32_t fact = own->items.items[i];
        float variance = facts->variances.items[fact];
        for (uint32_t j = sharing->starts.items[fact]; j < sharing->starts.items[fact + 1]; j++)
            covariances[sharing->items.items[j]] += variance;
    }
}

float learn_facts_variance(const learn_facts *facts, size_t slot) {
    const learn_lists *own = &facts->by_slot;
    float sum = -2 * facts->centring[slot];
    for (uint32_t i = own->starts.items[slot]; i < own->starts.items[slot + 1]; i++)
        sum += facts->variances.items[own->items.items[i]];
    return sum;
}
