/* One class against the rest: a search on all of its labels, and a smaller one for each fold of the
 * cross-validation. They share nothing that changes, so they may run at once. */
#ifndef RULE_LEARN_LESSON_H
#define RULE_LEARN_LESSON_H

#include "rule/learn/expression/wording.h"
#include "rule/learn/lesson/questions.h"

#include <educe/learn.h>

enum {
    LEARN_FOLDS = 3,
    LEARN_MOST_RIVALS = 3
};

typedef struct {
    learn_wording wording;

    double disagreement;
    uint64_t telling_ordinal; /* unlabelled, and picked by only one of this and the chosen rule */
} learn_rival;

/* Starts as {0} but for the fields up to `hurry`. */
typedef struct {
    const learn_excerpt *excerpt;
    const learn_vocabulary *vocabulary;
    const label_set *all_labels, *sample; /* only the first may have ranges */
    const vec_u32 *examples;              /* those of the sample that the search uses */
    const vec_u64 *skipped;               /* ordinals that are not to be asked about */
    uint16_t category;
    bool wants_records, hurry;

    learn_labels labels; /* of the examples */
    vec_u8 folds;        /* of each */
    bool whole_records, can_validate;
    learn_sampling sampling;

    learn_wording wording;
    double share;        /* of the positions, or of the records, that it picks of a sample */
    learn_belief belief; /* in it */
    learn_questions questions;
    vec_u64 picks; /* only if learn_is_indexed: its ordinals among the labels and that sample */
    learn_rival rivals[LEARN_MOST_RIVALS];
    size_t rival_count;
    educe_confusion held_out[LEARN_FOLDS];
} learn_lesson;

MUST_USE educe_status learn_lesson_prepare(educe_job *job, learn_lesson *lesson);
MUST_USE educe_status learn_lesson_search(educe_job *job, learn_lesson *lesson);
MUST_USE educe_status learn_lesson_validate(educe_job *job, learn_lesson *lesson, size_t fold);
void learn_lesson_release(learn_lesson *lesson);

/* Then no pass over the data may be made, and the excerpt stands for it. */
static inline bool learn_is_indexed(const learn_lesson *lesson) {
    return lesson->excerpt->index && lesson->excerpt->reach;
}

static inline bool learn_is_among(const vec_u64 *ordinals, uint64_t ordinal) {
    for (size_t i = 0; i < ordinals->count; i++)
        if (ordinals->items[i] == ordinal)
            return true;
    return false;
}

static inline void learn_count(educe_confusion *counts, bool yes, bool picked) {
    ++*(yes ? (picked ? &counts->found : &counts->missed)
            : (picked ? &counts->false_alarms : &counts->passed));
}

#endif
