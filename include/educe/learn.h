/* Learns a short rule from labels. docs/learn.md says how, and what it can find. */
#ifndef EDUCE_LEARN_H
#define EDUCE_LEARN_H

#include <educe/data.h>
#include <educe/labels.h>
#include <educe/rule.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct educe_learn_options {
    bool skip_validation; /* saves about half of the work; the rule is the same */
} educe_learn_options;

/* How a rule treats labels. */
typedef struct educe_confusion {
    uint64_t found, missed;        /* the yeses */
    uint64_t false_alarms, passed; /* the noes */
} educe_confusion;

/* The F1 of the yeses, and the share of right answers. Each is 0 if there is nothing to count. */
EDUCE_API double educe_confusion_f1(educe_confusion counts);
EDUCE_API double educe_confusion_accuracy(educe_confusion counts);

/* A label that the rule contradicts. */
typedef struct educe_learn_overruled {
    const char *position;
    bool yes;
    const char *text; /* the start of what stands there, safe for a terminal */
} educe_learn_overruled;

/* Another rule that fits the labels as well. */
typedef struct educe_learn_rival {
    const char *text;
    double disagreement; /* of the positions that either rule picks, the share that only one does */
    const char *position; /* one of those: its label would rule out one of the two */
} educe_learn_rival;

typedef struct educe_learned_rule {
    const char *class_name; /* NULL if the labels are yes and no */
    const educe_rule *rule;
    const char *text;
    bool whole_records; /* all labels are on first positions, and the rule picks only such */
    double share;       /* of all positions (or records) that it picks, from a sample */

    educe_confusion training;
    /* Each label judged by a rule that was learned without it; all zero if there are fewer than
     * three yeses or noes, or validation was skipped. */
    educe_confusion validation;
    /* What no rule at all achieves on those labels: always yes, and always the commoner answer. */
    double baseline_f1, baseline_accuracy;
    /* False if no short rule explains the labels clearly better than chance. The rule is then only
     * the least bad. */
    bool works;

    const educe_learn_overruled *overruled; /* the first 20 */
    size_t overruled_count;
    const educe_learn_rival *rivals; /* at most 3 */
    size_t rival_count;
} educe_learned_rule;

typedef struct educe_learned educe_learned;

/* Learns a rule for the yeses, or one for each named class. The result is the same on every run and
 * for any number of threads, and does not refer to the data or the labels. The search has a fixed
 * budget of about a second for each class. Large data adds up to three passes. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_learn(educe_job *job, educe_data *data,
                                                       const educe_labels *labels,
                                                       const educe_learn_options *options,
                                                       educe_learned **out);
EDUCE_API void educe_learned_free(educe_learned *learned);

/* The rules belong to the result. An index out of range gives NULL. */
EDUCE_API size_t educe_learned_count(const educe_learned *learned);
EDUCE_API const educe_learned_rule *educe_learned_get(const educe_learned *learned, size_t index);

/* Writes each rule, followed by its scores, overruled labels and rivals as comments. */
EDUCE_API EDUCE_MUST_USE educe_status educe_learned_write_report(educe_job *job,
                                                                 const educe_learned *learned,
                                                                 educe_writer writer);

#ifdef __cplusplus
}
#endif

#endif
