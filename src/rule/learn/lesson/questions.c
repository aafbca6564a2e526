#include "rule/learn/lesson/questions.h"

#include "base/bits.h"
#include "rule/learn/search/committee.h"

#include <math.h>

/* In bits of score. With more, the questions go to ruling out coincidences one by one. */
#define HALVING 2.0F

/* A question is worth its information times this power of the number of positions like it. */
#define COMMONNESS 0.3F

enum {
    MOST_NOVELTIES = 400
};

typedef enum {
    KIND_DISPUTED,
    KIND_UNSEEN,
    KIND_DOUBTED,
    QUESTION_KINDS
} question_kind;

/* The unlabelled positions on which the members vote alike. */
typedef struct {
    uint32_t votes, count;
    int32_t position; /* with the lowest lot */
} voting_pattern;

typedef struct {
    learn_search *search;
    const learn_excerpt *excerpt;
    const learn_scorecard *card;
    VEC(int32_t) found[QUESTION_KINDS]; /* positions, the most useful first */
    uint64_t *open;    /* by position: it is in the universe, and neither labelled nor asked */
    uint64_t *covered; /* by position: it has a label, or is asked about */
} examiner;

static void release_examiner(examiner *asker) {
    for (size_t kind = 0; kind < QUESTION_KINDS; kind++)
        free(asker->found[kind].items);
    free(asker->open);
    free(asker->covered);
}

static void cover(examiner *asker, int32_t at) {
    bits_clear(asker->open, (size_t)at);
    bits_set(asker->covered, (size_t)at);
}

static bool has_room(const examiner *asker, question_kind kind) {
    return asker->found[kind].count < LEARN_QUESTIONS;
}

static educe_status ask(examiner *asker, question_kind kind, int32_t at) {
    bits_clear(asker->open, (size_t)at);
    return VEC_PUSH(asker->search->space.job, asker->found[kind], at);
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
        if (learn_lot_at(asker->excerpt, found.position) <
            learn_lot_at(asker->excerpt, pattern->position))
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
    while (has_room(asker, KIND_DISPUTED)) {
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
        TRY(ask(asker, KIND_DISPUTED, best->position));
        split_camps(committee.count, best->votes, camps);
    }
    return EDUCE_OK;
}

static educe_status ask_doubted(examiner *asker) {
    const learn_evidence *evidence = &asker->search->evidence;
    AUTO_FREE uint64_t *open = NULL;
    AUTO_FREE vec_u32 slots = {0};
    TRY(ALLOCATE(asker->search->space.job, open, evidence->words));
    for (int32_t slot = 0; slot < evidence->universe.count; slot++)
        if (bits_get(asker->open, (size_t)evidence->universe.at[slot]))
            bits_set(open, (size_t)slot);
    TRY(learn_scorecard_doubts(asker->card, open, LEARN_QUESTIONS, &slots));
    for (size_t i = 0; i < slots.count; i++)
        TRY(ask(asker, KIND_DOUBTED, evidence->universe.at[slots.items[i]]));
    if (slots.count) /* which is asked before any that is unseen */
        cover(asker, evidence->universe.at[slots.items[0]]);
    return EDUCE_OK;
}

/* The open position among these with the lowest lot, or -1. */
static int32_t draw(const examiner *asker, learn_places places) {
    int32_t drawn = -1;
    for (int32_t i = 0; i < places.count; i++) {
        int32_t at = places.at[i];
        if (bits_get(asker->open, (size_t)at) &&
            (drawn < 0 || learn_lot_at(asker->excerpt, at) < learn_lot_at(asker->excerpt, drawn)))
            drawn = at;
    }
    return drawn;
}

static bool is_unseen(const examiner *asker, learn_places places) {
    for (int32_t i = 0; i < places.count; i++)
        if (bits_get(asker->covered, (size_t)places.at[i]))
            return false;
    return true;
}

static int compare_positions(const void *a, const void *b) {
    return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

static float chance_at(const examiner *asker, int32_t at) {
    learn_places universe = asker->search->evidence.universe;
    const int32_t *found =
        bsearch(&at, universe.at, (size_t)universe.count, sizeof at, compare_positions);
    return learn_scorecard_chance(asker->card, (size_t)(found - universe.at));
}

/* A letter that no label has, with a position that has it. */
typedef struct {
    learn_places places;
    int32_t position;
    float worth;
} novelty;

static int by_worth(const void *a, const void *b) {
    const novelty *first = a, *second = b;
    return first->worth != second->worth ? COMPARE(second->worth, first->worth)
                                         : COMPARE(first->position, second->position);
}

/* The letters come cheapest first, and so the common kinds of line do. One is worth the more, the
 * cheaper it is and the likelier its line is a yes. */
static educe_status ask_unseen(examiner *asker) {
    const learn_vocabulary *vocabulary = asker->search->space.vocabulary;
    AUTO_FREE VEC(novelty) found = {0};
    for (size_t i = 0; i < vocabulary->letters.count && found.count < MOST_NOVELTIES; i++) {
        const learn_letter *letter = &vocabulary->letters.items[i];
        int32_t at = is_unseen(asker, letter->places) ? draw(asker, letter->places) : -1;
        if (at >= 0)
            TRY(VEC_PUSH(
                asker->search->space.job, found,
                (novelty){letter->places, at, exp2f(-letter->cost) * chance_at(asker, at)}));
    }
    VEC_SORT(found, by_worth);
    for (size_t i = 0; i < found.count && has_room(asker, KIND_UNSEEN); i++)
        if (is_unseen(asker, found.items[i].places)) {
            TRY(ask(asker, KIND_UNSEEN, found.items[i].position));
            cover(asker, found.items[i].position);
        }
    return EDUCE_OK;
}

/* A kind that has run out leaves its turn to the scorecard. */
static void take_turns(const examiner *asker, size_t first, learn_questions *questions) {
    static const question_kind TURNS[] = {KIND_DOUBTED, KIND_UNSEEN, KIND_DISPUTED, KIND_DOUBTED};
    size_t taken[QUESTION_KINDS] = {0};
    for (size_t turn = first;
         turn < first + COUNT_OF(TURNS) * LEARN_QUESTIONS && questions->count < LEARN_QUESTIONS;
         turn++) {
        question_kind kind = TURNS[turn % COUNT_OF(TURNS)];
        kind = taken[kind] < asker->found[kind].count ? kind : KIND_DOUBTED;
        if (taken[kind] < asker->found[kind].count)
            questions->items[questions->count++] = (learn_question){
                asker->excerpt->ordinals.items[asker->found[kind].items[taken[kind]++]],
                kind == KIND_UNSEEN ? EDUCE_ASK_UNSEEN : EDUCE_ASK_DISPUTED};
    }
}

educe_status learn_find_questions(const learn_scorecard *card, size_t first, const vec_u64 *skipped,
                                  learn_questions *questions) {
    learn_search *search = card->search;
    const learn_evidence *evidence = &search->evidence;
    AUTO(release_examiner) examiner asker = {search, search->space.excerpt, .card = card};
    TRY(ALLOCATE(search->space.job, asker.open, bits_words((size_t)asker.excerpt->size)));
    TRY(ALLOCATE(search->space.job, asker.covered, bits_words((size_t)asker.excerpt->size)));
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
    TRY(ask_doubted(&asker));
    if (asker.excerpt->unit == EDUCE_UNIT_LINE && !evidence->whole_records)
        TRY(ask_unseen(&asker));
    take_turns(&asker, first, questions);
    return EDUCE_OK;
}
