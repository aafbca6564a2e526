/* The result of learning, and the pieces that it is made of. */
#ifndef RULE_LEARN_LEARNED_H
#define RULE_LEARN_LEARNED_H

#include "rule/learn/lesson/lesson.h"

#include <educe/match.h>

enum {
    LEARNED_MOST_OVERRULED = 20,
    LEARNED_CHECKS = 20 /* if all are right, the precision is above 0.84 */
};

/* The rule that picks the first position of each record. */
#define LEARN_FIRSTS "rule(x) = x = first"

struct educe_learned {
    VEC(educe_learned_rule) rules;
    arena pool;
};

/* For AUTO. */
void learned_release(educe_learned **learned);

/* Writes the texts of a result into its pool. Starts as {0} but for the first three fields. */
typedef struct {
    educe_job *job;
    educe_data *data;
    arena *pool;
    sequence_reader *reader;
    text_buffer text;
} learn_presenter;

MUST_USE educe_status presenter_open(learn_presenter *out);
void presenter_release(learn_presenter *out);
/* Moves `text` into the pool. */
MUST_USE educe_status presenter_keep_text(learn_presenter *out, const char **kept);
MUST_USE educe_status presenter_keep_position(learn_presenter *out, uint64_t ordinal,
                                              const char **kept);
MUST_USE educe_status presenter_keep_question(learn_presenter *out, uint64_t ordinal,
                                              educe_learn_reason reason,
                                              educe_learn_question *question);
MUST_USE educe_status presenter_keep_label(learn_presenter *out, uint64_t ordinal, bool yes,
                                           educe_learn_overruled *label);
/* Appends what stands at a position, safe for a terminal, and cut after about `most` bytes. */
MUST_USE educe_status presenter_add_excerpt(learn_presenter *out, uint64_t ordinal, size_t most);

/* Adds a result with this rule, which remembers how the data was read. It lasts until the next one
 * is added. */
MUST_USE educe_status learned_add(learn_presenter *out, const learn_wording *wording,
                                  educe_learned *learned, educe_learned_rule **result);
MUST_USE educe_status learned_parse(learn_presenter *out, const learn_wording *wording,
                                    educe_rule **rule);
MUST_USE educe_status learned_keep_rule(learn_presenter *out, const educe_rule *rule,
                                        const char **text);

/* score.c. The labels may have ranges, and `picks` has a bit for each ordinal. */

bool learn_is_labelled(const label_set *labels, uint64_t ordinal);
/* The yeses are the labels of `category`. Lists the first `room` that are wrong. */
MUST_USE educe_status learned_score(learn_presenter *out, const label_set *labels,
                                    uint16_t category, const uint64_t *picks, size_t room,
                                    educe_score *score);

/* of_lesson.c. Adds the rule of a finished lesson. */
MUST_USE educe_status learned_add_lesson(educe_job *job, educe_data *data,
                                         const learn_lesson *lesson, educe_learned *learned);

/* trust.c */

/* Sets the precision, from a bit for each ordinal that the rule picks. */
MUST_USE educe_status learned_measure_precision(learn_presenter *out, const learn_lesson *lesson,
                                                const uint64_t *picks, educe_learned_rule *result,
                                                vec_u64 *checks);
/* Sets the baseline and `works`, given the rest. */
void learned_judge(const learn_lesson *lesson, educe_learned_rule *result);

#endif
