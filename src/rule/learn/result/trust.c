/* How far a learned rule can be trusted.
 *
 * Labels that are half yeses show a rule's recall, but not its precision: a rule that picks one in
 * fifty of the noes looks perfect, and is mostly wrong if the yeses are rarer than that. Only a
 * random sample of the picks shows it. The positions have a fixed random order (learn_lot_of), so
 * the picks before the first one without a label are such a sample, whoever labelled them. */
#include "base/bits.h"
#include "rule/learn/result/learned.h"

#include <float.h>
#include <math.h>

#define Z_95 1.96
/* A rule works if it can expect this F1. Until its precision is measured, the estimate is its
 * recall times its agreement with the other good rules. */
#define LEAST_F1 0.62
/* By which a rule may fall short of its price, since the price is only roughly the true prior. */
#define DOUBT_BITS 5.0F

enum {
    MANY_YESES = 25
};

typedef struct {
    uint64_t lot, ordinal;
} drawn_pick;

/* The unlabelled picks with the lowest lots, lowest first. */
typedef struct {
    drawn_pick items[LEARNED_CHECKS];
    size_t count;
} lowest_lots;

static void offer(lowest_lots *lowest, uint64_t ordinal) {
    drawn_pick pick = {learn_lot_of(ordinal), ordinal};
    size_t place = lowest->count;
    for (; place && lowest->items[place - 1].lot > pick.lot; place--)
        if (place < LEARNED_CHECKS)
            lowest->items[place] = lowest->items[place - 1];
    if (place == LEARNED_CHECKS)
        return;
    lowest->items[place] = pick;
    lowest->count = MIN(lowest->count + 1, LEARNED_CHECKS);
}

static educe_status draw_unlabelled(educe_job *job, const label_set *labels, const uint64_t *picks,
                                    uint64_t total, lowest_lots *lowest) {
    for (uint64_t label = 0, begin = 0, passed = 0; label <= labels->count; label++) {
        uint64_t end = label < labels->count ? labels->ordinals.items[label] : total;
        for (uint64_t at = bits_next(picks, begin, end); at < end;
             at = bits_next(picks, at + 1, end)) {
            offer(lowest, at);
            if (++passed % (1 << 20) == 0)
                TRY(job_check(job));
        }
        begin = label < labels->count ? end + label_length(labels, label) : total;
    }
    return EDUCE_OK;
}

/* Counts the labelled picks by the first open one whose lot is higher, if any is. */
static void count_between(const learn_lesson *lesson, const uint64_t *picks,
                          const lowest_lots *open, educe_confusion *counts) {
    const label_set *labels = lesson->all_labels;
    for (size_t i = 0; i < labels->count; i++) {
        uint64_t begin = labels->ordinals.items[i], end = begin + label_length(labels, i);
        for (uint64_t at = bits_next(picks, begin, end); at < end;
             at = bits_next(picks, at + 1, end)) {
            size_t next = open->count;
            while (next && open->items[next - 1].lot > learn_lot_of(at))
                next--;
            learn_count(&counts[next], labels->marks.items[i].category == lesson->category, true);
        }
    }
}

/* Wilson's interval, narrowed as the sample takes up more of the `population`. */
static void set_interval(educe_learn_precision *precision, uint64_t population) {
    double n = (double)precision->sampled, share = (double)precision->right / n;
    double z2 = Z_95 * Z_95 * (1 - n / (double)population);
    double centre = (share + z2 / (2 * n)) / (1 + z2 / n);
    double half = sqrt(z2 * (share * (1 - share) / n + z2 / (4 * n * n))) / (1 + z2 / n);
    precision->low = fmax(centre - half, 0);
    precision->high = fmin(centre + half, 1);
}

educe_status learned_measure_precision(learn_presenter *out, const learn_lesson *lesson,
                                       const uint64_t *picks, educe_learned_rule *result,
                                       vec_u64 *checks) {
    educe_learn_precision *precision = &result->precision;
    lowest_lots open = {0};
    TRY(draw_unlabelled(out->job, lesson->all_labels, picks, sequence_count(out->data), &open));
    educe_confusion between[LEARNED_CHECKS + 1] = {0};
    count_between(lesson, picks, &open, between);
    uint64_t sampled = between[0].found + between[0].false_alarms;
    if (sampled >= LEARNED_CHECKS || (sampled && !open.count)) {
        *precision = (educe_learn_precision){.sampled = sampled, .right = between[0].found};
        set_interval(precision, result->picks);
        return EDUCE_OK;
    }
    educe_learn_question *questions;
    TRY(ARENA_ALLOCATE(out->job, out->pool, questions, open.count));
    for (size_t i = 0; i < open.count && sampled < LEARNED_CHECKS; i++) {
        sampled += 1 + between[i + 1].found + between[i + 1].false_alarms;
        TRY(presenter_keep_question(out, open.items[i].ordinal, EDUCE_ASK_PICKED, &questions[i]));
        TRY(VEC_PUSH(out->job, *checks, open.items[i].ordinal));
    }
    precision->checks = questions;
    precision->check_count = checks->count;
    return EDUCE_OK;
}

/* Whether the rule picks a clearly greater share of the yeses than of the noes. */
static bool beats_chance(educe_confusion counts) {
    double yeses = (double)(counts.found + counts.missed);
    double noes = (double)(counts.false_alarms + counts.passed);
    if (yeses == 0 || noes == 0)
        return counts.found > counts.missed;
    double picked = (double)(counts.found + counts.false_alarms) / (yeses + noes);
    double lead = (double)counts.found / yeses - (double)counts.false_alarms / noes;
    return lead >= 0.3 && lead >= 2 * sqrt(picked * (1 - picked) * (1 / yeses + 1 / noes));
}

void learned_judge(const learn_lesson *lesson, educe_learned_rule *result) {
    bool was_validated = result->validation.found + result->validation.missed;
    educe_confusion judged = was_validated ? result->validation : result->training;
    uint64_t yeses = judged.found + judged.missed, noes = judged.false_alarms + judged.passed;
    result->baseline_f1 = educe_confusion_f1((educe_confusion){yeses, 0, noes, 0});
    result->baseline_accuracy = educe_confusion_accuracy(
        (educe_confusion){.found = MAX(yeses, noes), .missed = MIN(yeses, noes)});
    /* A fold's rule has a third fewer labels, which matters too much where they are few. */
    bool has_many = yeses >= MANY_YESES;
    double recall = educe_confusion_recall(result->training);
    recall = has_many ? (recall + educe_confusion_recall(judged)) / 2 : recall;
    double precision = (double)result->precision.right / (double)MAX(result->precision.sampled, 1);
    double expected_f1 = result->precision.sampled
                             ? 2 * precision * recall / fmax(precision + recall, DBL_MIN)
                             : recall * lesson->belief.agreement;
    result->works = expected_f1 >= LEAST_F1 && lesson->belief.lead > -DOUBT_BITS &&
                    beats_chance(has_many ? judged : result->training);
}
