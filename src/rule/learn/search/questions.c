#include "rule/learn/search/questions.h"

#include "base/bits.h"
#include "rule/learn/search/committee.h"

#include <math.h>

/* In bits of score. With more, the questions go to ruling out coincidences one by one. */
#define HALVING 2.0F

/* A question is worth its information times this power of the number of positions like it. */
#define COMMONNESS 0.3F

/* Likeness is in bits, but counts the many letters of a line as if they were independent. */
#define LIKENESS_WEIGHT 0.5F
#define MOST_LIKENESS 3.0F
#define PRIOR_LABELS 4.0F

enum {
    MOST_NOVELTIES = 400
};

/* The unlabelled positions on which the members vote alike. */
typedef struct {
    uint32_t votes, count;
    int32_t position; /* with the lowest lot */
} voting_pattern;

typedef struct {
    learn_search *search;
    const learn_excerpt *excerpt;
    learn_questions *questions;
    uint64_t *open; /* by position: it is in the universe, and neither labelled nor asked */
    uint64_t *like_labelled; /* by position: it lies in what a label or a question is about */
} examiner;

static void release_examiner(examiner *asker) {
    free(asker->open);
    free(asker->like_labelled);
}

static uint64_t lot_at(const examiner *asker, int32_t at) {
    return learn_lot_of(asker->excerpt->ordinals.items[at]);
}

static void cover(examiner *asker, int32_t at) {
    int32_t last = asker->search->evidence.whole_records ? asker->excerpt->record_last[at] : at;
    bits_clear(asker->open, (size_t)at);
    for (; at <= last; at++)
        bits_set(asker->like_labelled, (size_t)at);
}

static bool has_room(const examiner *asker, educe_learn_reason reason) {
    return asker->questions->counts[reason] < LEARN_QUESTIONS;
}

static void ask(examiner *asker, educe_learn_reason reason, int32_t at) {
    learn_questions *questions = asker->questions;
    questions->ordinals[reason][questions->counts[reason]++] = asker->excerpt->ordinals.items[at];
    bits_clear(asker->open, (size_t)at);
}

typedef VEC(voting_pattern) voting_patterns;

static educe_status list_patterns(const examiner *asker, const learn_committee *committee,
                                  voting_patterns *patterns) {
    educe_job *job = asker->search->space.job;
    learn_places universe = asker->search->evidence.universe;
    AUTO(map_release) map64 numbers = {0};
    for (int32_t slot = 0; slot < universe.count; slot++) {
        voting_pattern found = {.position = universe.at[slot]};
        if (!bits_get(asker->open, (size_t)found.position))
            continue;
        for (size_t seat = 0; seat < committee->count; seat++)
            found.votes |= (uint32_t)bits_get(committee->members[seat].picks, (size_t)slot) << seat;
        uint32_t number = map_get(&numbers, found.votes);
        if (number == MAP_NONE) {
            number = (uint32_t)patterns->count;
            TRY(map_put(job, &numbers, found.votes, number));
            TRY(VEC_PUSH(job, *patterns, found));
        }
        voting_pattern *pattern = &patterns->items[number];
        pattern->count++;
        if (lot_at(asker, found.position) < lot_at(asker, pattern->position))
            pattern->position = found.position;
    }
    return EDUCE_OK;
}

/* The bits that an answer adds to the earlier ones, which have split the members into `camps`. */
static float information_of(const learn_committee *committee, const uint8_t *camps,
                            uint32_t votes) {
    float weights[LEARN_SEATS][2] = {0}, bits = 0;
    for (size_t seat = 0; seat < committee->count; seat++)
        weights[camps[seat]][votes >> seat & 1] += committee->members[seat].weight;
    for (size_t camp = 0; camp < committee->count; camp++) {
        float no = weights[camp][0], yes = weights[camp][1];
        if (no > 0 && yes > 0)
            bits -= no * log2f(no / (no + yes)) + yes * log2f(yes / (no + yes));
    }
    return bits;
}

/* A camp has the number of its first member. */
static void split_camps(size_t seats, uint32_t votes, uint8_t *camps) {
    uint8_t leaders[LEARN_SEATS][2] = {0}; /* + 1 */
    for (size_t seat = 0; seat < seats; seat++) {
        uint8_t *leader = &leaders[camps[seat]][votes >> seat & 1];
        *leader = *leader ? *leader : (uint8_t)(seat + 1);
        camps[seat] = *leader - 1;
    }
}

/* An oddity may split the committee as well as a common case does, but matters less. */
static educe_status ask_disputed(examiner *asker) {
    AUTO_FREE vec_u32 order = {0};
    AUTO_FREE voting_patterns patterns = {0};
    learn_committee committee;
    uint8_t camps[LEARN_SEATS] = {0};
    TRY(learn_rank_pool(asker->search, &order));
    TRY(learn_convene(asker->search, &order, HALVING, &committee));
    TRY(list_patterns(asker, &committee, &patterns));
    while (has_room(asker, EDUCE_ASK_DISPUTED)) {
        const voting_pattern *best = NULL;
        float most = 0;
        for (size_t i = 0; i < patterns.count; i++) {
            float worth = information_of(&committee, camps, patterns.items[i].votes) *
                          powf((float)patterns.items[i].count, COMMONNESS);
            best = worth > most ? &patterns.items[i] : best;
            most = MAX(most, worth);
        }
        if (!best)
            break;
        ask(asker, EDUCE_ASK_DISPUTED, best->position);
        split_camps(committee.count, best->votes, camps);
    }
    return EDUCE_OK;
}

/* The open position among these with the lowest lot, or -1. */
static int32_t draw(const examiner *asker, learn_places places, const uint64_t *wanted) {
    int32_t drawn = -1;
    for (int32_t i = 0; i < places.count; i++) {
        int32_t at = places.at[i];
        at = asker->search->evidence.whole_records ? asker->excerpt->record_first[at] : at;
        if ((!wanted || bits_get(wanted, (size_t)i)) && bits_get(asker->open, (size_t)at) &&
            (drawn < 0 || lot_at(asker, at) < lot_at(asker, drawn)))
            drawn = at;
    }
    return drawn;
}

static bool is_unseen(const examiner *asker, learn_places places) {
    for (int32_t i = 0; i < places.count; i++)
        if (bits_get(asker->like_labelled, (size_t)places.at[i]))
            return false;
    return true;
}

static int compare_positions(const void *a, const void *b) {
    return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

/* A letter that no label has, with a position that has it. */
typedef struct {
    learn_places places;
    int32_t position;
    float likeness, worth;
} novelty;

typedef VEC(novelty) novelties;

/* Sums, over the letters that a position shares with labels, how much commoner each is among the
 * yeses than among the noes. Both shares are drawn towards that of the data. */
static educe_status add_likeness(const examiner *asker, novelties *found) {
    learn_space *space = &asker->search->space;
    const learn_evidence *evidence = &asker->search->evidence;
    for (size_t i = 0; i < space->vocabulary->letters.count && found->count; i++) {
        TRY(job_check(space->job));
        learn_places places = space->vocabulary->letters.items[i].places;
        float usual = (float)places.count / (float)space->excerpt->size, with[2] = {0},
              all[2] = {0};
        TRY(learn_truth_at(space, (learn_id)(LEARN_FIRST_LETTER + i), evidence->labelled));
        for (size_t label = 0; label < evidence->labels.count; label++) {
            all[evidence->labels.items[label].yes]++;
            with[evidence->labels.items[label].yes] += (float)space->values[label];
        }
        if (with[false] + with[true] == 0)
            continue;
        float bits = log2f((with[true] + PRIOR_LABELS * usual) / (all[true] + PRIOR_LABELS) /
                           (with[false] + PRIOR_LABELS * usual) * (all[false] + PRIOR_LABELS));
        for (novelty *each = found->items; each < found->items + found->count; each++)
            if (bsearch(&each->position, places.at, (size_t)places.count, sizeof *places.at,
                        compare_positions))
                each->likeness += bits;
    }
    return EDUCE_OK;
}

static int by_worth(const void *a, const void *b) {
    const novelty *first = a, *second = b;
    return first->worth != second->worth ? COMPARE(second->worth, first->worth)
                                         : COMPARE(first->position, second->position);
}

/* The letters come cheapest first, and so the common kinds of line and values do. One is worth the
 * more, the more positions have it and the more they are like the yeses. */
static educe_status ask_unseen(examiner *asker) {
    const learn_vocabulary *vocabulary = asker->search->space.vocabulary;
    AUTO_FREE novelties found = {0};
    for (size_t i = 0; i < vocabulary->letters.count && found.count < MOST_NOVELTIES; i++) {
        novelty added = {.places = vocabulary->letters.items[i].places};
        added.position = is_unseen(asker, added.places) ? draw(asker, added.places, NULL) : -1;
        added.worth = -vocabulary->letters.items[i].cost;
        if (added.position >= 0)
            TRY(VEC_PUSH(asker->search->space.job, found, added));
    }
    TRY(add_likeness(asker, &found));
    for (novelty *each = found.items; each < found.items + found.count; each++)
        each->worth += MAX(MIN(LIKENESS_WEIGHT * each->likeness, MOST_LIKENESS), -MOST_LIKENESS);
    VEC_SORT(found, by_worth);
    for (size_t i = 0; has_room(asker, EDUCE_ASK_UNSEEN); i++) {
        int32_t at = i < found.count ? found.items[i].position
                                     : draw(asker, asker->search->evidence.universe, NULL);
        if (at < 0)
            break;
        if (i >= found.count || is_unseen(asker, found.items[i].places)) {
            ask(asker, EDUCE_ASK_UNSEEN, at);
            cover(asker, at);
        }
    }
    return EDUCE_OK;
}

educe_status learn_find_questions(learn_search *search, learn_id chosen, const vec_u64 *skipped,
                                  learn_questions *questions) {
    const learn_evidence *evidence = &search->evidence;
    AUTO(release_examiner) examiner asker = {search, search->space.excerpt, .questions = questions};
    TRY(ALLOCATE(search->space.job, asker.open, bits_words((size_t)asker.excerpt->size)));
    TRY(ALLOCATE(search->space.job, asker.like_labelled, bits_words((size_t)asker.excerpt->size)));
    for (int32_t slot = 0; slot < evidence->universe.count; slot++)
        bits_set(asker.open, (size_t)evidence->universe.at[slot]);
    for (int32_t i = 0; i < evidence->labelled.count; i++)
        cover(&asker, evidence->labelled.at[i]);
    for (size_t i = 0; i < skipped->count; i++) {
        int32_t at = learn_excerpt_find(asker.excerpt, skipped->items[i]);
        if (at >= 0)
            cover(&asker, at);
    }
    if (evidence->whole.yes > 0)
        TRY(ask_disputed(&asker));
    TRY(ask_unseen(&asker));
    const uint64_t *picks;
    TRY(learn_picks_of(search, chosen, &picks));
    for (int32_t at;
         has_room(&asker, EDUCE_ASK_PICKED) && (at = draw(&asker, evidence->universe, picks)) >= 0;)
        ask(&asker, EDUCE_ASK_PICKED, at);
    return EDUCE_OK;
}
