/* Turns a finished lesson into what the caller sees. */
#include "rule/learn/learned.h"

#include "base/bits.h"
#include "logic/rule.h"
#include "rule/match/hits.h"

#include <math.h>

enum {
    MOST_OVERRULED = 20,
    SHOWN_BYTES = 100,
    SHOWN_LETTERS = 20
};

double educe_confusion_f1(educe_confusion counts) {
    double right = 2 * (double)counts.found;
    return counts.found ? right / (right + (double)(counts.missed + counts.false_alarms)) : 0;
}

double educe_confusion_accuracy(educe_confusion counts) {
    double right = (double)(counts.found + counts.passed);
    return right > 0 ? right / (right + (double)(counts.missed + counts.false_alarms)) : 0;
}

typedef struct {
    educe_job *job;
    educe_data *data;
    learn_lesson *lesson;
    arena *pool;
    sequence_reader *reader;
    text_buffer text;
} presenter;

static void release_presenter(presenter *out) {
    sequence_reader_release(&out->reader);
    free(out->text.bytes);
}

/* Moves the text into the result. */
static educe_status keep_text(presenter *out, const char **kept) {
    TRY(text_finish(out->job, &out->text));
    TRY(ARENA_DUPLICATE(out->job, out->pool, *kept, out->text.bytes, out->text.size));
    out->text.size = 0;
    return EDUCE_OK;
}

static educe_status keep_position(presenter *out, uint64_t ordinal, const char **kept) {
    TRY(sequence_format_position(out->job, out->reader, ordinal, &out->text));
    return keep_text(out, kept);
}

static educe_status make_rule(presenter *out, const learn_wording *wording, educe_rule **rule,
                              const char **text) {
    TRY(educe_rule_parse(out->job, wording->text.bytes, wording->text.size, "the learned rule",
                         rule));
    for (size_t i = 0; i < wording->parameters.count; i++) {
        const char *value;
        TRY(keep_position(out, sequence_ordinal_at_rank(out->data, wording->parameters.items[i]),
                          &value));
        TRY(educe_rule_set_parameter(out->job, *rule, i, value));
    }
    AUTO_FREE char *written = NULL;
    TRY(educe_rule_text(out->job, *rule, &written));
    return ARENA_DUPLICATE(out->job, out->pool, *text, written, strlen(written));
}

static educe_status add_rivals(presenter *out, educe_learned_rule *result) {
    educe_learn_rival *rivals;
    TRY(ARENA_ALLOCATE(out->job, out->pool, rivals, out->lesson->rival_count));
    for (size_t i = 0; i < out->lesson->rival_count; i++) {
        const learn_rival *rival = &out->lesson->rivals[i];
        AUTO(rule_release) educe_rule *rule = NULL;
        TRY(make_rule(out, &rival->wording, &rule, &rivals[i].text));
        TRY(keep_position(out, rival->telling_ordinal, &rivals[i].position));
        rivals[i].disagreement = rival->disagreement;
    }
    result->rivals = rivals;
    result->rival_count = out->lesson->rival_count;
    return EDUCE_OK;
}

/* A single letter says little, so those after it are shown too. */
static educe_status keep_excerpt(presenter *out, uint64_t ordinal, const char **kept) {
    AUTO_FREE text_buffer letters = {0};
    sequence_item item;
    uint64_t place = sequence_place_of(out->data, ordinal);
    if (learn_unit_is_letter(educe_data_get_unit(out->data))) {
        uint64_t count = sequence_is_rearranged(out->data) ? 1 : sequence_count(out->data) - place;
        TRY(sequence_read_letters(out->job, out->reader, place, MIN(count, SHOWN_LETTERS),
                                  &letters));
        TRY(text_finish(out->job, &letters));
        item.text = (sequence_text){letters.bytes, letters.size};
    } else {
        TRY(sequence_read(out->job, out->reader, place, &item));
    }
    size_t size = MIN(item.text.size, SHOWN_BYTES);
    while (size && size < item.text.size && (item.text.bytes[size] & 0xc0) == 0x80)
        size--;
    educe_write_printable(text_writer(&out->text), item.text.bytes, size);
    text_add_string(&out->text, size < item.text.size ? "..." : "");
    return keep_text(out, kept);
}

/* The search saw only parts of the data, so the rule is judged by running it on all. */
static educe_status match_labels(presenter *out, const educe_rule *rule) {
    const label_set *labels = out->lesson->all_labels;
    AUTO(stored_release) stored_planes matches = {0};
    TRY(VEC_RESIZE(out->job, out->lesson->picked, bits_words(labels->count)));
    TRY(match_plane(out->job, rule, out->data, &matches));
    for (size_t i = 0; i < labels->count; i++)
        if (bits_get(stored_plane(&matches, 0), labels->ordinals.items[i]))
            bits_set(out->lesson->picked.items, i);
    return EDUCE_OK;
}

static educe_status judge_labels(presenter *out, educe_learned_rule *result) {
    const label_set *labels = out->lesson->all_labels;
    educe_learn_overruled *overruled;
    TRY(ARENA_ALLOCATE(out->job, out->pool, overruled, MOST_OVERRULED));
    result->overruled = overruled;
    for (size_t i = 0; i < labels->count; i++) {
        bool yes = labels->marks.items[i].category == out->lesson->category;
        bool picked = bits_get(out->lesson->picked.items, i);
        learn_count(&result->training, yes, picked);
        if (yes == picked || result->overruled_count == MOST_OVERRULED)
            continue;
        educe_learn_overruled *entry = &overruled[result->overruled_count++];
        entry->yes = yes;
        TRY(keep_position(out, labels->ordinals.items[i], &entry->position));
        TRY(keep_excerpt(out, labels->ordinals.items[i], &entry->text));
    }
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

static void summarise(const learn_lesson *lesson, educe_learned_rule *result) {
    educe_confusion *sum = &result->validation;
    for (size_t fold = 0; fold < LEARN_FOLDS; fold++) {
        sum->found += lesson->held_out[fold].found;
        sum->missed += lesson->held_out[fold].missed;
        sum->false_alarms += lesson->held_out[fold].false_alarms;
        sum->passed += lesson->held_out[fold].passed;
    }
    educe_confusion judged = sum->found + sum->missed ? *sum : result->training;
    uint64_t yeses = judged.found + judged.missed, noes = judged.false_alarms + judged.passed;
    result->baseline_f1 = educe_confusion_f1((educe_confusion){yeses, 0, noes, 0});
    result->baseline_accuracy = (double)MAX(yeses, noes) / (double)(yeses + noes);
    result->works = lesson->pays && beats_chance(judged);
}

educe_status learn_add_result(educe_job *job, educe_data *data, learn_lesson *lesson,
                              educe_learned *learned) {
    AUTO(release_presenter) presenter out = {job, data, lesson, .pool = &learned->pool};
    TRY(sequence_reader_new(job, data, NULL, &out.reader));
    TRY(VEC_PUSH(
        job, learned->rules,
        (educe_learned_rule){.whole_records = lesson->whole_records, .share = lesson->share}));
    educe_learned_rule *result = &learned->rules.items[learned->rules.count - 1];
    if (lesson->all_labels->class_names.keys.count) {
        const interned *name = &lesson->all_labels->class_names.keys.items[lesson->category];
        text_add(&out.text, name->bytes, name->size);
        TRY(keep_text(&out, &result->class_name));
    }
    TRY(make_rule(&out, &lesson->wording, (educe_rule **)&result->rule, &result->text));
    if (lesson->excerpt->reach)
        TRY(match_labels(&out, result->rule));
    TRY(judge_labels(&out, result));
    summarise(lesson, result);
    return add_rivals(&out, result);
}

void educe_learned_free(educe_learned *learned) {
    if (!learned)
        return;
    for (size_t i = 0; i < learned->rules.count; i++)
        educe_rule_free((educe_rule *)learned->rules.items[i].rule);
    free(learned->rules.items);
    arena_release(&learned->pool);
    free(learned);
}

size_t educe_learned_count(const educe_learned *learned) {
    return learned->rules.count;
}

const educe_learned_rule *educe_learned_get(const educe_learned *learned, size_t index) {
    return index < learned->rules.count ? &learned->rules.items[index] : NULL;
}
