#include "rule/learn/temporal/temporal.h"

#include "base/bits.h"

enum {
    MOST_EVENTS = 12,
    FIRST_RECORDS = 64, /* of each class */
    ADDED_RECORDS = 24,
    LONGEST_RECORD = 1 << 14,
    MOST_BITS = 1 << 15, /* of each class */
    MOST_ROUNDS = 10,
    LONG_RULE = 70, /* bits; with more formulas there may be a shorter one */
    MOST_RETRIES = 2,
    FIRST_BUDGET = 1500, /* formulas */
    GROWTH = 3,
    WORK_PER_FORMULA = 4000,
    WORK_PER_WORD = 64, /* of their bit strings, which bounds the memory */
    OFFERED_FORMULAS = 3
};

typedef struct {
    learn_search *search;
    temporal_library library;
    vec_u8 is_taken; /* by label */
    size_t bits[2];  /* the length of the records taken, by class */
    vec_u32 events;
} temporal_search;

static void release_temporal(temporal_search *temporal) {
    temporal_library_clear(&temporal->library);
    free(temporal->is_taken.items);
    free(temporal->events.items);
}

static educe_status choose_events(temporal_search *temporal) {
    const learn_proposal *proposal;
    const learn_space *space = &temporal->search->space;
    TRY(learn_propose_whole(temporal->search, &proposal));
    for (size_t i = 0; i < proposal->promising.count && temporal->events.count < MOST_EVENTS; i++) {
        learn_id event = proposal->promising.items[i];
        const learn_letter *letter = learn_letter_of(space, event);
        learn_id opposite = learn_opposite_of(space, event);
        bool is_known = learn_node_of(space, event).kind == EXPRESSION_NOT;
        for (size_t earlier = 0; earlier < temporal->events.count; earlier++)
            is_known |= temporal->events.items[earlier] == opposite;
        if (!is_known && (!letter || letter->form < LEARN_FIRST))
            TRY(VEC_PUSH(space->job, temporal->events, event));
    }
    return EDUCE_OK;
}

static size_t length_of(const temporal_search *temporal, const learn_label *label) {
    return (size_t)(temporal->search->space.excerpt->record_last[label->position] -
                    label->position) +
           1;
}

static bool is_wanted(const temporal_search *temporal, size_t number, const uint64_t *picks,
                      bool yes) {
    const learn_label *label = &temporal->search->evidence.labels.items[number];
    return label->yes == yes && !temporal->is_taken.items[number] &&
           length_of(temporal, label) <= LONGEST_RECORD &&
           (!picks || bits_get(picks, label->slot) != yes);
}

static void take_of_class(temporal_search *temporal, const uint64_t *picks, size_t count,
                          bool yes) {
    const learn_labels *labels = &temporal->search->evidence.labels;
    temporal_library *library = &temporal->library;
    size_t wanted = 0, passed = 0;
    for (size_t i = 0; i < labels->count; i++)
        wanted += is_wanted(temporal, i, picks, yes);
    for (size_t i = 0; i < labels->count && library->counts[yes] < TEMPORAL_CLASS_ROOM; i++) {
        size_t length = length_of(temporal, &labels->items[i]);
        if (!is_wanted(temporal, i, picks, yes) || passed++ * count % wanted >= count ||
            temporal->bits[yes] + length > MOST_BITS)
            continue;
        temporal->is_taken.items[i] = true;
        temporal->bits[yes] += length;
        library->firsts[yes][library->counts[yes]++] = labels->items[i].position;
    }
}

static size_t all_bits(const temporal_search *temporal) {
    return temporal->bits[false] + temporal->bits[true];
}

/* Takes up to `count` more records of each class, evenly spread among those that `picks` gets wrong
 * (or among all, if it is NULL). Returns whether it took any. */
static bool take_records(temporal_search *temporal, const uint64_t *picks, size_t count) {
    size_t before = all_bits(temporal);
    take_of_class(temporal, picks, count, false);
    take_of_class(temporal, picks, count, true);
    return all_bits(temporal) > before;
}

static educe_status offer_best_formulas(temporal_search *temporal) {
    AUTO_FREE vec_u32 best = {0};
    TRY(temporal_best(&temporal->library, NULL, OFFERED_FORMULAS, &best));
    for (size_t i = 0; i < best.count; i++) {
        learn_id rule;
        TRY(temporal_express(&temporal->library, best.items[i], &rule));
        TRY(learn_offer(temporal->search, rule, NULL));
        TRY(learn_negate(&temporal->search->space, rule, &rule));
        TRY(learn_offer(temporal->search, rule, NULL));
    }
    return EDUCE_OK;
}

educe_status learn_search_temporal(learn_search *search, uint64_t work, bool *separated) {
    AUTO(release_temporal) temporal_search temporal = {search, .library.space = &search->space};
    temporal_library *library = &temporal.library;
    *separated = false;
    TRY(VEC_RESIZE(search->space.job, temporal.is_taken, search->evidence.labels.count));
    TRY(choose_events(&temporal));
    take_records(&temporal, NULL, FIRST_RECORDS);
    if (!library->counts[false] || !library->counts[true] || !temporal.events.count)
        return EDUCE_OK;
    size_t budget = FIRST_BUDGET;
    for (int round = 0, retries = 0; round < MOST_ROUNDS; round++) {
        size_t most = work / MAX(WORK_PER_FORMULA, WORK_PER_WORD * bits_words(all_bits(&temporal)));
        learn_scored found;
        temporal_library_clear(library);
        TRY(temporal_enumerate(library, &temporal.events, MIN(budget, most)));
        TRY(temporal_cover(library, &found.rule));
        bool goes_on = budget < most;
        if (found.rule != LEARN_HOLE) {
            const uint64_t *picks;
            TRY(learn_offer(search, found.rule, &found));
            TRY(learn_picks_of(search, found.rule, &picks));
            *separated |= !found.tally.errors;
            bool is_long = learn_cost(&search->space, found.rule) > LONG_RULE;
            goes_on = found.tally.errors
                          ? take_records(&temporal, picks, ADDED_RECORDS)
                          : is_long && goes_on && !library->separates && retries++ < MOST_RETRIES;
        }
        if (!goes_on)
            break;
        budget *= library->separates ? 1 : GROWTH;
    }
    return offer_best_formulas(&temporal);
}
