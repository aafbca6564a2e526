/* The result of learning. */
#ifndef RULE_LEARN_LEARNED_H
#define RULE_LEARN_LEARNED_H

#include "rule/learn/lesson.h"

struct educe_learned {
    VEC(educe_learned_rule) rules;
    arena pool;
};

/* Adds the rule of a finished lesson. */
MUST_USE educe_status learn_add_result(educe_job *job, educe_data *data, learn_lesson *lesson,
                                       educe_learned *learned);

#endif
