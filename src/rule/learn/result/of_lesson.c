/* Turns a finished lesson into what the caller sees. The search saw only a sample of the data and
 * of the labels, so every figure comes from running the rule's text on all of them. With
 * a stored index there is no time for that, and the figures come from the sample. */
#include "base/bits.h"
#include "rule/learn/result/learned.h"
#include "rule/logic/rule.h"
#include "rule/match/hits.h"

static educe_status add_rivals(learn_presenter *out, const learn_lesson *lesson,
                               educe_learned_rule *result) {
    educe_learn_rival *rivals;
    TRY(ARENA_ALLOCATE(out->job, out->pool, rivals, lesson->rival_count));
    for (size_t i = 0; i < lesson->rival_count; i++) {
        const learn_rival *rival = &lesson->rivals[i];
        AUTO(rule_release) educe_rule *rule = NULL;
        TRY(learned_parse(out, &rival->wording, &rule));
        TRY(learned_keep_rule(out, rule, &rivals[i].text));
        TRY(presenter_keep_position(out, rival->telling_ordinal, &rivals[i].position));
        rivals[i].disagreement = rival->disagreement;
    }
    result->rivals = rivals;
    result->rival_count = lesson->rival_count;
    return EDUCE_OK;
}

static void add_counts(educe_confusion *sum, educe_confusion added, int sign) {
    sum->found += (uint64_t)sign * added.found;
    sum->missed += (uint64_t)sign * added.missed;
    sum->false_alarms += (uint64_t)sign * added.false_alarms;
    sum->passed += (uint64_t)sign * added.passed;
}

/* A label that the search did not use is held out from the rule itself. Leaving those out would
 * judge the rule as if both classes were equally common. */
static educe_status judge_labels(learn_presenter *out, const learn_lesson *lesson,
                                 const uint64_t *picks, educe_learned_rule *result) {
    educe_score score = {0};
    educe_confusion used = {0}, *held_out = &result->validation;
    const label_set *labels = learn_is_indexed(lesson) ? lesson->sample : lesson->all_labels;
    TRY(learned_score(out, labels, lesson->category, picks, LEARNED_MOST_OVERRULED, &score));
    result->training = score.counts;
    result->overruled = score.wrong;
    result->overruled_count = score.wrong_count;
    for (size_t fold = 0; fold < LEARN_FOLDS; fold++)
        add_counts(held_out, lesson->held_out[fold], 1);
    if (!(held_out->found + held_out->missed))
        return EDUCE_OK;
    for (const learn_label *label = lesson->labels.items;
         label < lesson->labels.items + lesson->labels.count; label++)
        learn_count(&used, label->yes,
                    bits_get(picks, lesson->excerpt->ordinals.items[label->position]));
    add_counts(held_out, score.counts, 1);
    add_counts(held_out, used, -1);
    return EDUCE_OK;
}

static educe_status count_picks(learn_presenter *out, const uint64_t *picks,
                                educe_learned_rule *result) {
    uint64_t total = sequence_count(out->data);
    result->picks = bits_count(picks, bits_words(total));
    if (result->whole_records) {
        AUTO(rule_release) educe_rule *firsts = NULL;
        TRY(educe_rule_parse(out->job, LEARN_FIRSTS, strlen(LEARN_FIRSTS), NULL, &firsts));
        TRY(educe_match_count(out->job, firsts, out->data, NULL, &total));
    }
    result->share = (double)result->picks / (double)total;
    return EDUCE_OK;
}

/* The checks follow the questions, so that whoever answers them all learns the precision. */
static educe_status add_questions(learn_presenter *out, const learn_lesson *lesson,
                                  const vec_u64 *checks, educe_learned_rule *result) {
    const learn_questions *found = &lesson->questions;
    AUTO_FREE vec_u64 asked = {0};
    educe_learn_question *questions;
    size_t count = found->count + checks->count;
    TRY(ARENA_ALLOCATE(out->job, out->pool, questions, count));
    for (size_t i = 0; i < count; i++) {
        learn_question next =
            i < found->count ? found->items[i]
                             : (learn_question){checks->items[i - found->count], EDUCE_ASK_PICKED};
        if (learn_is_among(&asked, next.ordinal) ||
            learn_is_labelled(lesson->all_labels, next.ordinal))
            continue;
        TRY(presenter_keep_question(out, next.ordinal, next.reason, &questions[asked.count]));
        TRY(VEC_PUSH(out->job, asked, next.ordinal));
    }
    result->questions = questions;
    result->question_count = asked.count;
    return EDUCE_OK;
}

static educe_status measure_on_data(learn_presenter *out, const learn_lesson *lesson,
                                    educe_learned_rule *result, vec_u64 *checks) {
    AUTO(stored_release) stored_planes matches = {0};
    TRY(match_plane(out->job, result->rule, out->data, &matches));
    const uint64_t *picks = stored_plane(&matches, 0);
    TRY(count_picks(out, picks, result));
    TRY(judge_labels(out, lesson, picks, result));
    return learned_measure_precision(out, lesson, picks, result, checks);
}

/* The set of picks is nearly all zero, and so takes hardly any memory. */
static educe_status measure_on_excerpt(learn_presenter *out, const learn_lesson *lesson,
                                       educe_learned_rule *result) {
    const learn_excerpt *excerpt = lesson->excerpt;
    AUTO_FREE uint64_t *picks = NULL;
    TRY(ALLOCATE(out->job, picks, bits_words(sequence_count(out->data))));
    for (size_t i = 0; i < lesson->picks.count; i++)
        bits_set(picks, lesson->picks.items[i]);
    double sampled = 0, candidates = 0;
    for (int32_t at = 0; at < excerpt->size; at++) {
        bool is_sampled = bits_get(excerpt->sampled.items, (size_t)at);
        sampled += is_sampled;
        candidates += is_sampled && (!lesson->whole_records || excerpt->record_first[at] == at);
    }
    result->share = lesson->share;
    result->picks =
        (uint64_t)(lesson->share * (double)sequence_count(out->data) * candidates / sampled);
    return judge_labels(out, lesson, picks, result);
}

educe_status learned_add_lesson(educe_job *job, educe_data *data, const learn_lesson *lesson,
                                educe_learned *learned) {
    AUTO(presenter_release) learn_presenter out = {job, data, .pool = &learned->pool};
    AUTO_FREE vec_u64 checks = {0};
    educe_learned_rule *result;
    TRY(presenter_open(&out));
    TRY(learned_add(&out, &lesson->wording, learned, &result));
    result->whole_records = lesson->whole_records;
    if (lesson->all_labels->class_names.keys.count) {
        const interned *name = &lesson->all_labels->class_names.keys.items[lesson->category];
        text_add(&out.text, name->bytes, name->size);
        TRY(presenter_keep_text(&out, &result->class_name));
    }
    TRY(learn_is_indexed(lesson) ? measure_on_excerpt(&out, lesson, result)
                                 : measure_on_data(&out, lesson, result, &checks));
    learned_judge(lesson, result);
    TRY(add_questions(&out, lesson, &checks, result));
    return add_rivals(&out, lesson, result);
}
