/* Chooses among the habits by their false alarms on cases that were held back. */
#include "rule/learn/normal/normal.h"

#include "base/bits.h"
#include "rule/match/hits.h"

enum {
    FOLDS = 5,
    STRETCHES = 100,             /* that a log without cases is cut into */
    MOST_CHECKED_STEPS = 100000, /* of each fold */
    LEAST_SUPPORT = 3,
    RARE = 100 /* what one case in so many does is left to the mixes */
};

/* The shares of the cases in which one family may raise a false alarm. A family of mixes that keeps
 * within its share describes the data so tightly that another is kept only if it raises none at
 * all. */
#define ALARMS_OF_A_FAMILY 0.02
#define ALARMS_OF_THE_MIXES 0.005

/* For each family, the greatest support among the habits that a held-back case breaks. */
typedef struct {
    uint64_t support[HABIT_FAMILIES];
} alarm_record;

typedef struct {
    educe_job *job;
    normal_log log;
    bool has_cases;
    normal_cases stretches; /* if it has none */
    VEC(alarm_record) alarms;
    uint64_t least_support[HABIT_FAMILIES];
} trial;

static void release_trial(trial *test) {
    normal_log_release(&test->log);
    free(test->stretches.items);
    free(test->alarms.items);
}

static educe_status cut_into_stretches(trial *test, uint64_t total) {
    size_t count = (size_t)MIN(total, STRETCHES);
    for (size_t i = 0; i < count; i++) {
        uint64_t begin = i * total / count, end = (i + 1) * total / count;
        TRY(VEC_PUSH(test->job, test->stretches,
                     (normal_case){test->log.sequence + begin, (size_t)(end - begin)}));
    }
    return EDUCE_OK;
}

static educe_status find_all(trial *test, const normal_cases *cases, normal_habits *habits,
                             bool *has_mixes) {
    *has_mixes = false;
    TRY(normal_find_habits(test->job, &test->log, cases, test->has_cases, habits));
    return test->has_cases ? normal_find_mixes(test->job, &test->log, cases, habits, has_mixes)
                           : EDUCE_OK;
}

static alarm_record check_case(normal_case held, const normal_habits *habits, const bool *known,
                               bool has_mixes) {
    alarm_record alarms = {0};
    tallied_case checked = normal_tally(held);
    for (size_t at = 0; at < held.count; at++)
        alarms.support[HABIT_KNOWN] |= !known[held.steps[at]];
    /* Mixes that were too many to list count as broken by every case. */
    alarms.support[HABIT_MIX] = has_mixes ? 0 : UINT64_MAX - 1;
    for (const normal_habit *habit = habits->items; habit < habits->items + habits->count; habit++)
        if (habit->support > alarms.support[habit->family] && normal_breaks(&checked, habit))
            alarms.support[habit->family] = habit->support;
    return alarms;
}

/* Each fold is a stretch of the data, since tomorrow differs more from today than a sample does. */
static educe_status try_fold(trial *test, const normal_cases *all, size_t fold) {
    size_t begin = fold * all->count / FOLDS, end = (fold + 1) * all->count / FOLDS;
    AUTO_FREE normal_cases rest = {0};
    AUTO_FREE normal_habits habits = {0};
    AUTO_FREE bool *known = NULL;
    bool has_mixes;
    TRY(VEC_APPEND(test->job, rest, all->items, begin));
    TRY(VEC_APPEND(test->job, rest, all->items + end, all->count - end));
    TRY(ALLOCATE(test->job, known, test->log.steps.count));
    for (size_t i = 0; i < rest.count; i++)
        for (size_t at = 0; at < rest.items[i].count; at++)
            known[rest.items[i].steps[at]] = true;
    TRY(find_all(test, &rest, &habits, &has_mixes));
    for (size_t i = begin, steps = 0; i < end && steps < MOST_CHECKED_STEPS; i++) {
        TRY(VEC_PUSH(test->job, test->alarms,
                     check_case(all->items[i], &habits, known, has_mixes)));
        TRY(job_check(test->job));
        steps += all->items[i].count;
    }
    return EDUCE_OK;
}

/* The least support at which the family raises alarms in at most this share of the cases. */
static educe_status find_least_support(trial *test, habit_family family, double share) {
    AUTO_FREE vec_u64 supports = {0};
    for (size_t i = 0; i < test->alarms.count; i++)
        TRY(VEC_PUSH(test->job, supports, test->alarms.items[i].support[family]));
    VEC_SORT(supports, compare_u64);
    size_t allowed = (size_t)(share * (double)supports.count);
    uint64_t too_little = supports.items[supports.count - 1 - allowed];
    /* A fold learns from only part of the cases, so its supports are smaller. */
    too_little += MIN(too_little / (FOLDS - 1), UINT64_MAX - 1 - too_little);
    test->least_support[family] = MAX(too_little + 1, LEAST_SUPPORT);
    return EDUCE_OK;
}

static educe_status set_least_supports(trial *test) {
    TRY(find_least_support(test, HABIT_MIX, ALARMS_OF_THE_MIXES));
    bool by_mixes = test->least_support[HABIT_MIX] == LEAST_SUPPORT;
    test->least_support[HABIT_MIX] = by_mixes ? 1 : UINT64_MAX;
    test->least_support[HABIT_KNOWN] = 1;
    for (habit_family family = HABIT_KNOWN + 1; family < HABIT_MIX; family++) {
        uint64_t *least = &test->least_support[family];
        TRY(find_least_support(test, family,
                               by_mixes || !test->has_cases ? 0 : ALARMS_OF_A_FAMILY));
        if (by_mixes)
            *least =
                *least > LEAST_SUPPORT ? UINT64_MAX : MAX(*least, test->log.cases.count / RARE);
    }
    return EDUCE_OK;
}

static educe_status choose_habits(trial *test, normal_habits *habits) {
    const normal_cases *cases = test->has_cases ? &test->log.cases : &test->stretches;
    for (size_t fold = 0; fold < FOLDS; fold++)
        TRY(try_fold(test, cases, fold));
    TRY(set_least_supports(test));
    bool has_mixes;
    TRY(find_all(test, &test->log.cases, habits, &has_mixes));
    size_t kept = 0;
    for (size_t i = 0; i < habits->count; i++)
        if (habits->items[i].support >= test->least_support[habits->items[i].family])
            habits->items[kept++] = habits->items[i];
    habits->count = kept;
    return EDUCE_OK;
}

/* A line of a kind that the other folds lack. */
static uint64_t count_new_lines(const trial *test, uint8_t *folds_of_step, uint64_t total) {
    uint64_t count = 0;
    for (uint64_t at = 0; at < total; at++)
        folds_of_step[test->log.sequence[at]] |= (uint8_t)(1 << at * FOLDS / total);
    for (size_t step = 0; step < test->log.steps.count; step++)
        count +=
            __builtin_popcount(folds_of_step[step]) == 1 ? test->log.steps.items[step].count : 0;
    return count;
}

static educe_status count_held_back(const trial *test, uint64_t total, educe_confusion *counts) {
    if (!test->has_cases) {
        AUTO_FREE uint8_t *folds_of_step = NULL;
        TRY(ALLOCATE(test->job, folds_of_step, test->log.steps.count));
        counts->false_alarms = count_new_lines(test, folds_of_step, total);
        counts->passed = total - counts->false_alarms;
        return EDUCE_OK;
    }
    for (size_t i = 0; i < test->alarms.count; i++) {
        bool raises = false;
        for (size_t family = 0; family < HABIT_FAMILIES; family++) {
            /* A fold's supports are a fifth smaller. */
            uint64_t least = test->least_support[family];
            raises |= least < UINT64_MAX &&
                      test->alarms.items[i].support[family] >= least - least / FOLDS;
        }
        learn_count(counts, false, raises);
    }
    return EDUCE_OK;
}

static educe_status describe(const trial *test, educe_data *data, educe_learned_rule *result) {
    uint64_t total = sequence_count(data);
    result->source = EDUCE_LEARNED_FROM_NORMAL;
    result->whole_records = test->has_cases;
    TRY(educe_match_count(test->job, result->rule, data, NULL, &result->picks));
    result->share = (double)result->picks / (double)total;
    uint64_t units = test->has_cases ? test->log.cases.count : total;
    result->training.false_alarms = MIN(result->picks, units);
    result->training.passed = units - result->training.false_alarms;
    TRY(count_held_back(test, total, &result->validation));
    /* With more false alarms than this, nobody would read them. */
    result->works = educe_confusion_accuracy(result->validation) >= (test->has_cases ? 0.8 : 0.95);
    return EDUCE_OK;
}

educe_status educe_rule_learn_normal(educe_job *job, educe_data *data,
                                     const educe_learn_options *options, educe_learned **out) {
    AUTO(release_trial) trial test = {.job = job};
    AUTO_FREE normal_habits habits = {0};
    AUTO(learn_wording_release) learn_wording wording = {0};
    TRY(normal_log_read(job, data, options ? options->ignore : NULL, &test.log));
    test.has_cases = test.log.cases.count > 1;
    if (!test.has_cases)
        TRY(cut_into_stretches(&test, sequence_count(data)));
    TRY(choose_habits(&test, &habits));
    TRY(normal_write_rule(job, &test.log, &habits, &wording.text));

    AUTO(learned_release) educe_learned *learned = NULL;
    educe_learned_rule *result;
    TRY(ALLOCATE(job, learned, 1));
    AUTO(presenter_release) learn_presenter texts = {job, data, .pool = &learned->pool};
    TRY(learned_add(&texts, &wording, learned, &result));
    TRY(describe(&test, data, result));
    *out = TAKE(learned);
    return EDUCE_OK;
}
