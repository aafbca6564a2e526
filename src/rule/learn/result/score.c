/* How a rule treats labels. */
#include "base/bits.h"
#include "rule/learn/result/learned.h"
#include "rule/logic/rule_data.h"
#include "rule/match/hits.h"

enum {
    MOST_LISTED = 10000
};

static double share_of(uint64_t part, uint64_t rest) {
    return part ? (double)part / ((double)part + (double)rest) : 0;
}

double educe_confusion_f1(educe_confusion counts) {
    return share_of(2 * counts.found, counts.missed + counts.false_alarms);
}

double educe_confusion_accuracy(educe_confusion counts) {
    return share_of(counts.found + counts.passed, counts.missed + counts.false_alarms);
}

double educe_confusion_precision(educe_confusion counts) {
    return share_of(counts.found, counts.false_alarms);
}

double educe_confusion_recall(educe_confusion counts) {
    return share_of(counts.found, counts.missed);
}

bool learn_is_labelled(const label_set *labels, uint64_t ordinal) {
    size_t low = 0, high = labels->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (labels->ordinals.items[middle] <= ordinal)
            low = middle + 1;
        else
            high = middle;
    }
    return low && ordinal - labels->ordinals.items[low - 1] < label_length(labels, low - 1);
}

static uint64_t count_picks(const uint64_t *picks, uint64_t begin, uint64_t end) {
    uint64_t count = 0;
    for (uint64_t next; begin < end; begin = next) {
        next = MIN((begin / 64 + 1) * 64, end);
        count += (uint64_t)__builtin_popcountll(picks[begin / 64] >> begin % 64 &
                                                bits_low(next - begin));
    }
    return count;
}

educe_status learned_score(learn_presenter *out, const label_set *labels, uint16_t category,
                           const uint64_t *picks, size_t room, educe_score *score) {
    AUTO_FREE VEC(educe_learn_overruled) wrong = {0};
    educe_confusion *counts = &score->counts;
    for (size_t i = 0; i < labels->count; i++) {
        bool yes = labels->marks.items[i].category == category;
        uint64_t at = labels->ordinals.items[i], length = label_length(labels, i);
        uint64_t picked = count_picks(picks, at, at + length);
        *(yes ? &counts->found : &counts->false_alarms) += picked;
        *(yes ? &counts->missed : &counts->passed) += length - picked;
        for (uint64_t left = yes ? length - picked : picked; left && wrong.count < room; at++) {
            if (bits_get(picks, at) == yes)
                continue;
            left--;
            TRY(VEC_RESIZE(out->job, wrong, wrong.count + 1));
            TRY(presenter_keep_label(out, at, yes, &wrong.items[wrong.count - 1]));
        }
    }
    score->wrong_count = wrong.count;
    return ARENA_DUPLICATE(out->job, out->pool, score->wrong, wrong.items, wrong.count);
}

typedef struct {
    educe_score shown; /* first, so that its address is that of the whole */
    arena pool;
} kept_score;

static void release_score(kept_score **score) {
    educe_score_free((educe_score *)*score);
}

educe_status educe_rule_score(educe_job *job, const educe_rule *rule, educe_data *data,
                              const educe_labels *labels, educe_score **out) {
    if (educe_rule_instance_count(rule) > 1)
        return job_fail(job, EDUCE_BAD_INPUT, "only a rule of one variable can be scored");
    AUTO(rule_data_release) educe_data *reopened = NULL;
    AUTO(label_set_release) label_set set = {0};
    AUTO(stored_release) stored_planes matches = {0};
    AUTO(release_score) kept_score *score = NULL;
    TRY(rule_reopen_data(job, rule, NULL, &data, &reopened));
    TRY(labels_resolve(job, labels, data, (label_request){.arity = 1, .ranges = true}, &set));
    TRY(match_plane(job, rule, data, &matches));
    TRY(ALLOCATE(job, score, 1));
    AUTO(presenter_release) learn_presenter texts = {job, data, .pool = &score->pool};
    TRY(presenter_open(&texts));
    TRY(learned_score(&texts, &set, LABEL_YES, stored_plane(&matches, 0), MOST_LISTED,
                      &score->shown));
    *out = &TAKE(score)->shown;
    return EDUCE_OK;
}

void educe_score_free(educe_score *score) {
    kept_score *kept = (kept_score *)score;
    if (!kept)
        return;
    arena_release(&kept->pool);
    free(kept);
}
