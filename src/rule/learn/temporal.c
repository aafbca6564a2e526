#include "rule/learn/temporal.h"
#include "rule/learn/tune.h"

#include "base/bits.h"

enum {
    MOST_EVENTS = 12,
    FIRST_RECORDS = 64, /* of each class */
    ADDED_RECORDS = 24,
    LONGEST_RECORD = 1 << 14,
    MOST_BITS = 1 << 16,
    MOST_ROUNDS = 10,
    FIRST_BUDGET = 1500, /* formulas */
    WORK_PER_FORMULA = 4000,
    WORK_PER_WORD = 64, /* of their bit strings, which bounds the memory */
    OFFERED_FORMULAS = 3
};

typedef struct {
    learn_search *search;
    temporal_library library;
    vec_u8 is_taken; /* by label */
    size_t bits;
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
        bool is_known = learn_node_of(space, event).kind == NODE_NOT;
        for (size_t earlier = 0; earlier < temporal->events.count; earlier++)
            is_known |= temporal->events.items[earlier] == opposite;
        if (!is_known && (!letter || letter->form < LEARN_FIRST))
            TRY(VEC_PUSH(space->job, temporal->events, event));
    }
    return EDUCE_OK;
}

/* Takes up to `count` more records of each class, evenly spread among those that `picks` gets wrong
 * (or among all, if it is NULL). Returns whether it took any. */
static bool take_records(temporal_search *temporal, const uint64_t *picks, size_t count) {
    const learn_labels *labels = &temporal->search->evidence.labels;
    const int32_t *record_last = temporal->search->space.excerpt->record_last;
    temporal_library *library = &temporal->library;
    size_t eligible[2] = {0}, passed[2] = {0}, before = temporal->bits, bits[2] = {0};
    for (int taking = 0; taking < 2; taking++)
        for (size_t i = 0; i < labels->count; i++) {
            const learn_label *label = &labels->items[i];
            bool yes = label->yes;
            size_t length = (size_t)(record_last[label->position] - label->position) + 1;
            if (temporal->is_taken.items[i] || length > LONGEST_RECORD ||
                (picks && bits_get(picks, label->slot) == yes))
                continue;
            eligible[yes] += !taking;
            if (!taking || passed[yes]++ * count % eligible[yes] >= count ||
                library->counts[yes] == TEMPORAL_CLASS_ROOM ||
                before / 2 + bits[yes] + length > MOST_BITS / 2)
                continue;
            temporal->is_taken.items[i] = true;
            temporal->bits += length;
            bits[yes] += length;
            library->firsts[yes][library->counts[yes]++] = label->position;
        }
    return temporal->bits > before;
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

void learn_debug(learn_search *search, const char *tag, learn_scored rule);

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
    for (int round = 0; round < MOST_ROUNDS; round++) {
        size_t most = work / MAX(WORK_PER_FORMULA, WORK_PER_WORD * bits_words(temporal.bits));
        temporal_library_clear(library);
        TRY(temporal_enumerate(library, &temporal.events, MIN(budget, most)));
        learn_scored scored = {0};
        TRY(temporal_cover(library, &scored.rule));
        if (scored.rule != LEARN_HOLE) {
            const uint64_t *picks;
            TRY(learn_offer(search, scored.rule, &scored));
            learn_debug(search, "cover", scored);
            *separated = scored.tally.errors == 0;
            TRY(learn_picks_of(search, scored.rule, &picks));
            if (*separated || !take_records(&temporal, picks, ADDED_RECORDS))
                break;
        } else if (budget >= most) {
            break;
        }
        if (!library->separates)
            budget *= 3;
    }
    return offer_best_formulas(&temporal);
}
