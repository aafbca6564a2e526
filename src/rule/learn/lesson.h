/* One class against the rest: a search on all of its labels, and a smaller one for each fold of the
 * cross-validation. They share nothing that changes, so they may run at once. */
#ifndef RULE_LEARN_LESSON_H
#define RULE_LEARN_LESSON_H

#include "rule/learn/evidence/evidence.h"
#include "rule/learn/expression/wording.h"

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

/* Starts as {0} but for the first four fields. */
typedef struct {
    const learn_excerpt *excerpt;
    const learn_vocabulary *vocabulary;
    const label_set *all_labels;
    uint16_t category;

    learn_labels labels; /* those that the search uses */
    vec_u8 folds;        /* of each */
    bool whole_records, can_validate;

    learn_wording wording;
    double share;   /* of the positions, or of the records, that the rule picks */
    bool pays;      /* it gains more than it costs */
    vec_u64 picked; /* a bit for each of all_labels, if the excerpt is complete */
    learn_rival rivals[LEARN_MOST_RIVALS];
    size_t rival_count;
    educe_confusion held_out[LEARN_FOLDS];
} learn_lesson;

MUST_USE educe_status learn_lesson_prepare(educe_job *job, const vec_u32 *examples,
                                           learn_lesson *lesson);
MUST_USE educe_status learn_lesson_search(educe_job *job, learn_lesson *lesson);
MUST_USE educe_status learn_lesson_validate(educe_job *job, learn_lesson *lesson, size_t fold);
void learn_lesson_release(learn_lesson *lesson);

static inline void learn_count(educe_confusion *counts, bool yes, bool picked) {
    ++*(yes ? (picked ? &counts->found : &counts->missed)
            : (picked ? &counts->false_alarms : &counts->passed));
}

#endif
