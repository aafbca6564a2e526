/* The unlabelled positions whose labels would help most. No one kind of question is enough. Those
 * on which good rules disagree refine what was found, but never show what all of them miss; those
 * unlike anything labelled do; and only random picks show that all of them are too wide. */
#ifndef RULE_LEARN_QUESTIONS_H
#define RULE_LEARN_QUESTIONS_H

#include "rule/learn/search/search.h"

#include <educe/learn.h>

enum {
    LEARN_QUESTIONS = 8,                 /* of each kind */
    LEARN_REASONS = EDUCE_ASK_PICKED + 1 /* that the search has for asking */
};

/* By educe_learn_reason, and the most useful first. */
typedef struct {
    uint64_t ordinals[LEARN_REASONS][LEARN_QUESTIONS];
    size_t counts[LEARN_REASONS];
} learn_questions;

/* Positions are drawn in the order of this number, on every run and whatever the rule. So the
 * answers that were given for one rule also serve the next. */
static inline uint64_t learn_lot_of(uint64_t ordinal) {
    return hash_u64(~ordinal);
}

/* The ordinals `skipped` are not asked. `questions` starts as {0}. */
MUST_USE educe_status learn_find_questions(learn_search *search, learn_id chosen,
                                           const vec_u64 *skipped, learn_questions *questions);

#endif
