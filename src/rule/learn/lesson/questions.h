/* The unlabelled positions whose labels would help most. No one kind of question is enough. Those
 * on which good rules disagree refine what was found, but never show what all of them miss. Those
 * that a scorecard doubts find the border wherever it lies, but pass over what is rare. And in a
 * log a rare kind of line is often the very thing that is wanted. */
#ifndef RULE_LEARN_QUESTIONS_H
#define RULE_LEARN_QUESTIONS_H

#include "rule/learn/scorecard/scorecard.h"

#include <educe/learn.h>

enum {
    LEARN_QUESTIONS = 8
};

typedef struct {
    uint64_t ordinal;
    educe_learn_reason reason;
} learn_question;

typedef struct {
    learn_question items[LEARN_QUESTIONS]; /* the most useful first */
    size_t count;
} learn_questions;

/* The kinds take turns, from the turn `first` on. The ordinals `skipped` are not asked. `questions`
 * starts as {0}. */
MUST_USE educe_status learn_find_questions(const learn_scorecard *card, size_t first,
                                           const vec_u64 *skipped, learn_questions *questions);

#endif
