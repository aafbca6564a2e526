#include "rule/learn/lesson/lesson.h"

#include "base/bits.h"
#include "rule/learn/patterns/patterns.h"
#include "rule/learn/temporal/temporal.h"

#include <math.h>

enum {
    USUAL_SAMPLE = 16000,
    LARGE_SAMPLE = 128000,
    FEWEST_SAMPLED_PICKS = 100
};

/* An answer about a line holds for its whole kind, which was asked about only once. */
#define KIND_WEIGHT 1.5F
/* Answers come as the data has them. A rule with an F1 of f then gains from any part of the data in
 * which the share f / 2 are yeses, which for a middling rule is a third. */
#define YES_WEIGHT 2.0F
#define RIVAL_MARGIN 6.0F /* bits of score */
#define RIVAL_DISAGREEMENT 0.02F

/* A unit of work is about a nanosecond. Each label can pay for a few bits of a rule, so with few
 * labels a longer search finds only coincidences. */
#define WORK_PER_LABEL UINT64_C(7000000)
#define LEAST_WORK UINT64_C(100000000)
#define USUAL_WORK UINT64_C(700000000)
#define MOST_WORK UINT64_C(1400000000)
#define QUICK_WORK UINT64_C(200000000) /* of a fold, and between two questions */

static learn_effort effort_for(const learn_lesson *lesson, bool is_quick) {
    uint64_t work = MAX(WORK_PER_LABEL * lesson->labels.count, LEAST_WORK);
    work = MIN(work, MIN(USUAL_WORK + work / 100, MOST_WORK));
    if (learn_is_indexed(lesson)) /* its point is a quick answer */
        work = MIN(work, is_quick ? LEAST_WORK : USUAL_WORK / 2);
    if (is_quick)
        return (learn_effort){
            .beam = 1,
            .seeds = 3,
            .work = MIN(work, lesson->hurry && lesson->excerpt->reach ? LEAST_WORK : QUICK_WORK)};
    return (learn_effort){.beam = 3, .seeds = 6, .work = work};
}

static bool labels_whole_records(const learn_lesson *lesson) {
    const learn_excerpt *excerpt = lesson->excerpt;
    const learn_labels *labels = &lesson->labels;
    size_t longer = 0;
    for (size_t i = 0; i < labels->count; i++) {
        int32_t at = labels->items[i].position;
        if (excerpt->record_first[at] != at)
            return false;
        longer += excerpt->record_last[at] > at;
    }
    return (labels->count > 1 && longer > 0) ||
           (lesson->wants_records && sequence_has_records(excerpt->data));
}

/* A label's neighbours in its run would give its answer away, so they are held out together. Long
 * runs are cut, or else a fold could take a whole class. */
static educe_status deal_folds(educe_job *job, learn_lesson *lesson) {
    const learn_label *labels = lesson->labels.items;
    size_t counts[2] = {0}, dealt[2][LEARN_FOLDS] = {0}, fold[2] = {0}, piece[2] = {0};
    uint32_t run[2] = {UINT32_MAX, UINT32_MAX};
    for (size_t i = 0; i < lesson->labels.count; i++)
        counts[labels[i].yes]++;
    lesson->can_validate = MIN(counts[false], counts[true]) >= LEARN_FOLDS;
    for (size_t i = 0; i < lesson->labels.count; i++) {
        bool yes = labels[i].yes;
        if (labels[i].run != run[yes] || piece[yes] >= counts[yes] / (3 * LEARN_FOLDS)) {
            run[yes] = labels[i].run;
            piece[yes] = 0;
            for (size_t other = 0; other < LEARN_FOLDS; other++)
                fold[yes] = dealt[yes][other] < dealt[yes][fold[yes]] ? other : fold[yes];
        }
        piece[yes]++;
        dealt[yes][fold[yes]]++;
        TRY(VEC_PUSH(job, lesson->folds, (uint8_t)fold[yes]));
    }
    return EDUCE_OK;
}

static bool is_census(const learn_lesson *lesson) {
    const learn_excerpt *excerpt = lesson->excerpt;
    uint64_t candidates = lesson->whole_records ? 0 : sequence_count(excerpt->data);
    for (int32_t at = 0; at < excerpt->size && lesson->whole_records; at++)
        candidates += excerpt->record_first[at] == at;
    return 10 * lesson->all_labels->total >= 9 * candidates;
}

/* Questions go to positions with low lots. So even a file of labels shows whether it is mostly
 * answers: its mean lot is no more than that of the lower of two, and far below chance. */
static bool were_asked(const learn_lesson *lesson) {
    double count = (double)lesson->labels.count, mean = 0;
    for (size_t i = 0; i < lesson->labels.count; i++)
        mean += (double)learn_lot_at(lesson->excerpt, lesson->labels.items[i].position) /
                (double)UINT64_MAX / count;
    return mean < 1.0 / 3 && mean < 0.5 - 3.5 / sqrt(12 * count);
}

educe_status learn_lesson_prepare(educe_job *job, learn_lesson *lesson) {
    const vec_u32 *examples = lesson->examples;
    const label_set *all = lesson->sample;
    double mean = 0;
    for (size_t i = 0; i < examples->count; i++)
        mean += label_weight(all, examples->items[i]) / (double)examples->count;
    for (uint32_t i = 0; i < examples->count; i++) {
        uint32_t example = examples->items[i];
        learn_label label = {learn_excerpt_find(lesson->excerpt, all->ordinals.items[example]),
                             all->marks.items[example].category == lesson->category,
                             (float)(label_weight(all, example) / mean), .focus = 1, .run = i};
        TRY(VEC_PUSH(job, lesson->labels, label));
    }
    lesson->whole_records = labels_whole_records(lesson);
    lesson->sampling = is_census(lesson)    ? LABELS_CENSUS
                       : were_asked(lesson) ? LABELS_ASKED
                                            : LABELS_SOUGHT;
    float of_kind = lesson->excerpt->unit == EDUCE_UNIT_LINE ? KIND_WEIGHT : 1;
    for (size_t i = 0; i < lesson->labels.count && lesson->sampling == LABELS_ASKED; i++)
        lesson->labels.items[i].weight *= of_kind * (lesson->labels.items[i].yes ? YES_WEIGHT : 1);
    if (!lesson->whole_records)
        TRY(learn_find_runs(job, lesson->excerpt, &lesson->labels));
    return deal_folds(job, lesson);
}

static float share_of_yeses(const learn_lesson *lesson) {
    const label_set *all = lesson->all_labels;
    uint64_t yeses = 0;
    for (size_t i = 0; i < all->count && lesson->sampling == LABELS_CENSUS; i++)
        yeses += all->marks.items[i].category == lesson->category ? label_length(all, i) : 0;
    return (float)yeses / (float)MAX(all->total, 1);
}

/* Searches on the labels outside a fold, or on all for LEARN_FOLDS. */
static educe_status search_without(educe_job *job, const learn_lesson *lesson, size_t fold,
                                   size_t sample_size, learn_search *search) {
    search->evidence.sample_size = sample_size;
    for (size_t i = 0; i < lesson->labels.count; i++) {
        learn_label label = lesson->labels.items[i];
        TRY(lesson->folds.items[i] == fold
                ? VEC_PUSH(job, search->evidence.held_out, label.position)
                : VEC_PUSH(job, search->evidence.labels, label));
    }
    search->evidence.sampling = lesson->sampling;
    search->evidence.yes_share = share_of_yeses(lesson);
    search->evidence.whole_records = lesson->whole_records;
    TRY(learn_search_init(job, lesson->excerpt, lesson->vocabulary, search));
    if (search->evidence.whole.yes == 0)
        return EDUCE_OK;
    learn_effort effort = effort_for(lesson, fold < LEARN_FOLDS || lesson->hurry);
    bool separated = false;
    if (lesson->whole_records) {
        TRY(learn_search_temporal(search, effort.work, &separated));
        TRY(learn_search_patterns(search, effort.work, &separated));
    }
    if (separated) /* only a shorter wording is left to find */
        effort = (learn_effort){.beam = 1, .seeds = 2, .work = effort.work / 30};
    else if (lesson->whole_records) /* those two have had their share */
        effort.work = MIN(effort.work, USUAL_WORK / 2);
    return learn_search_run(search, effort);
}

static educe_status find_telling(learn_search *search, learn_id chosen, learn_id rival,
                                 uint64_t *ordinal, bool *found) {
    const learn_evidence *evidence = &search->evidence;
    const uint64_t *first, *second;
    TRY(learn_picks_of(search, chosen, &first));
    TRY(learn_picks_of(search, rival, &second));
    *found = false;
    for (size_t i = 0; i < evidence->words && !*found; i++) {
        uint64_t differing =
            (first[i] ^ second[i]) & (evidence->inside[i] | evidence->elsewhere[i]);
        *found = differing != 0;
        if (*found) {
            int32_t at = evidence->universe.at[64 * i + (size_t)__builtin_ctzll(differing)];
            *ordinal = search->space.excerpt->ordinals.items[at];
        }
    }
    return EDUCE_OK;
}

/* Rivals fit the labels as well, and differ elsewhere from the chosen rule and from each other. */
static educe_status list_rivals(learn_search *search, const vec_u32 *order, learn_scored chosen,
                                learn_lesson *lesson) {
    learn_id shown[LEARN_MOST_RIVALS + 1] = {chosen.rule};
    for (size_t i = 0; i < order->count && lesson->rival_count < LEARN_MOST_RIVALS; i++) {
        learn_scored other = search->pool.items[order->items[i]];
        if (other.score < chosen.score - RIVAL_MARGIN)
            break;
        learn_rival *rival = &lesson->rivals[lesson->rival_count];
        bool differs = other.tally.errors <= chosen.tally.errors;
        for (size_t earlier = lesson->rival_count + 1; differs && earlier--;) {
            float share;
            TRY(learn_disagreement(search, other.rule, shown[earlier], &share));
            differs = share >= RIVAL_DISAGREEMENT;
            rival->disagreement = share;
        }
        if (differs)
            TRY(find_telling(search, chosen.rule, other.rule, &rival->telling_ordinal, &differs));
        if (!differs)
            continue;

        shown[++lesson->rival_count] = other.rule;
        TRY(learn_word(&search->space, other.rule, lesson->whole_records, &rival->wording));
    }
    return EDUCE_OK;
}

static educe_status list_picks(learn_search *search, learn_id rule, learn_lesson *lesson) {
    const uint64_t *picks;
    learn_places universe = search->evidence.universe;
    TRY(learn_picks_of(search, rule, &picks));
    for (int32_t slot = 0; slot < universe.count; slot++)
        if (bits_get(picks, (size_t)slot))
            TRY(VEC_PUSH(search->space.job, lesson->picks,
                         lesson->excerpt->ordinals.items[universe.at[slot]]));
    return EDUCE_OK;
}

/* A scorecard needs answers. Yeses that were sought out would make it expect far too many. */
static educe_status heed_scorecard(const learn_lesson *lesson, const learn_scorecard *card,
                                   learn_scored *chosen, learn_belief *belief) {
    if (lesson->sampling != LABELS_ASKED || card->search->evidence.whole.yes == 0)
        return EDUCE_OK;
    bool beaten;
    TRY(learn_scorecard_is_beaten(card, chosen->rule, &beaten));
    return beaten ? EDUCE_OK
                  : learn_scorecard_imitate(card, effort_for(lesson, true), chosen, belief);
}

educe_status learn_lesson_search(educe_job *job, learn_lesson *lesson) {
    AUTO(learn_search_release) learn_search search = {0};
    AUTO_FREE vec_u32 order = {0};
    learn_scored chosen;
    TRY(search_without(job, lesson, LEARN_FOLDS, USUAL_SAMPLE, &search));
    TRY(learn_choose(&search, &chosen, &lesson->belief));
    /* The yeses are so rare that the sample cannot tell rules apart by what they pick. */
    if (chosen.tally.whole.mass < FEWEST_SAMPLED_PICKS && search.evidence.label_mass < 0.7F &&
        lesson->belief.lead > 0 && !lesson->hurry) {
        learn_search_release(&search);
        search = (learn_search){0};
        TRY(search_without(job, lesson, LEARN_FOLDS, LARGE_SAMPLE, &search));
        TRY(learn_choose(&search, &chosen, &lesson->belief));
    }
    AUTO(learn_scorecard_release) learn_scorecard card = {0};
    TRY(learn_scorecard_fit(&search, &card));
    TRY(heed_scorecard(lesson, &card, &chosen, &lesson->belief));
    TRY(learn_rank_pool(&search, &order));
    lesson->share = chosen.tally.inside +
                    search.evidence.unseen_share * (chosen.tally.elsewhere - chosen.tally.inside);
    TRY(learn_word(&search.space, chosen.rule, lesson->whole_records, &lesson->wording));
    if (learn_is_indexed(lesson))
        TRY(list_picks(&search, chosen.rule, lesson));
    TRY(list_rivals(&search, &order, chosen, lesson));
    /* A dialogue asks only the first question, so there the turn moves on with each label. */
    return learn_find_questions(&card, lesson->hurry ? lesson->all_labels->count : 0,
                                lesson->skipped, &lesson->questions);
}

educe_status learn_lesson_validate(educe_job *job, learn_lesson *lesson, size_t fold) {
    AUTO(learn_search_release) learn_search search = {0};
    TRY(search_without(job, lesson, fold, USUAL_SAMPLE, &search));
    learn_scored chosen;
    learn_belief belief;
    TRY(learn_choose(&search, &chosen, &belief));
    if (lesson->sampling == LABELS_ASKED) {
        AUTO(learn_scorecard_release) learn_scorecard card = {0};
        TRY(learn_scorecard_fit(&search, &card));
        TRY(heed_scorecard(lesson, &card, &chosen, &belief));
    }
    TRY(learn_truth_at(
        &search.space, chosen.rule,
        (learn_places){search.evidence.held_out.items, (int32_t)search.evidence.held_out.count}));
    const int32_t *picked = search.space.values;
    for (size_t i = 0; i < lesson->labels.count; i++)
        if (lesson->folds.items[i] == fold)
            learn_count(&lesson->held_out[fold], lesson->labels.items[i].yes, *picked++);
    return EDUCE_OK;
}

void learn_lesson_release(learn_lesson *lesson) {
    free(lesson->labels.items);
    free(lesson->folds.items);
    free(lesson->picks.items);
    learn_wording_release(&lesson->wording);
    for (size_t i = 0; i < LEARN_MOST_RIVALS; i++)
        learn_wording_release(&lesson->rivals[i].wording);
}
