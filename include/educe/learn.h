/* Learns a short rule from labels. docs/learn.md says how, and what it can find. */
#ifndef EDUCE_LEARN_H
#define EDUCE_LEARN_H

#include <educe/data.h>
#include <educe/labels.h>
#include <educe/learn_index.h>
#include <educe/rule.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct educe_learn_options {
    bool skip_validation; /* saves about half of the work; the rule is the same */
    const char *ignore;   /* fields that the rule must not use, separated by commas */
    /* Of the data, or NULL. Learning from labels and the dialogue then make no pass over it. */
    const educe_learn_index *index;
    /* The questions are about whole records, even while there are too few labels to show that. */
    bool whole_records;
    uint64_t reserved[16];
} educe_learn_options;

/* How a rule treats labels. */
typedef struct educe_confusion {
    uint64_t found, missed;        /* the yeses */
    uint64_t false_alarms, passed; /* the noes */
} educe_confusion;

/* The F1 of the yeses, and the share of right answers. Each is 0 if there is nothing to count. */
EDUCE_API double educe_confusion_f1(educe_confusion counts);
EDUCE_API double educe_confusion_accuracy(educe_confusion counts);
/* The share of the picks that are yeses, and of the yeses that are picked. */
EDUCE_API double educe_confusion_precision(educe_confusion counts);
EDUCE_API double educe_confusion_recall(educe_confusion counts);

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

typedef enum educe_learn_reason {
    EDUCE_ASK_DISPUTED = 0, /* good rules disagree about it */
    EDUCE_ASK_UNSEEN,       /* nothing like it has a label */
    EDUCE_ASK_PICKED,       /* it was drawn at random from what the rule picks */
    EDUCE_ASK_SEARCHED      /* it holds the text that was searched for */
} educe_learn_reason;

/* A position whose label would help. */
typedef struct educe_learn_question {
    const char *position;
    educe_learn_reason reason;
    const char *text; /* the start of what stands there, safe for a terminal */
} educe_learn_question;

/* The share of the rule's picks, in all of the data, that are right. It is measured on picks in a
 * fixed random order, so it is known once the first 20 of those have labels. */
typedef struct educe_learn_precision {
    uint64_t sampled, right; /* both 0 while it is not known */
    double low, high;        /* its 95% interval, or 0 and 1 */
    /* The picks that still need a label for it. */
    const educe_learn_question *checks;
    size_t check_count;
} educe_learn_precision;

typedef enum educe_learn_source {
    EDUCE_LEARNED_FROM_LABELS = 0,
    EDUCE_LEARNED_FROM_EXAMPLES, /* the counts are of lines */
    EDUCE_LEARNED_FROM_NORMAL    /* every record, or every position, counts as a no */
} educe_learn_source;

typedef struct educe_learned_rule {
    const char *class_name; /* NULL if the labels are yes and no */
    const educe_rule *rule;
    const char *text;
    bool whole_records; /* all labels are on first positions, and the rule picks only such */
    double share;       /* of all positions (or records) that it picks */

    educe_confusion training;
    /* Each label judged by a rule that was learned without it; all zero if there are fewer than
     * three yeses or noes, or validation was skipped. */
    educe_confusion validation;
    /* What no rule at all achieves on those labels: always yes, and always the commoner answer. */
    double baseline_f1, baseline_accuracy;
    /* Whether the rule is likely to be right about most yeses, and about most of what it picks.
     * Otherwise it is only the least bad. */
    bool works;

    const educe_learn_overruled *overruled; /* the first 20 */
    size_t overruled_count;
    const educe_learn_rival *rivals; /* at most 3 */
    size_t rival_count;

    educe_learn_source source;
    uint64_t picks;                        /* in all of the data */
    const educe_learn_question *questions; /* unlabelled, the most useful first */
    size_t question_count;
    educe_learn_precision precision;
} educe_learned_rule;

typedef struct educe_learned educe_learned;

/* Learns a rule for the yeses, or one for each named class. The result is the same on every run and
 * for any number of threads, and does not refer to the data or the labels. The search has a fixed
 * budget of about a second for each class. Large data adds up to three passes. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_learn(educe_job *job, educe_data *data,
                                                       const educe_labels *labels,
                                                       const educe_learn_options *options,
                                                       educe_learned **out);

/* Learns to extract, from one file in the unit `char`. Each line of `examples` has a line's number,
 * a tab, and the text that is wanted from that line, which may be empty. `name` stands for them in
 * messages, and is the file to read them from if `examples` is NULL. The rule picks at most one
 * piece of each line. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_learn_extraction(
    educe_job *job, educe_data *data, const char *examples, size_t size, const char *name,
    const educe_learn_options *options, educe_learned **out);

/* Takes all of the data as normal. The rule picks the positions that break what it always does. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_learn_normal(educe_job *job, educe_data *data,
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

/* How a rule of one variable treats labels of yes and no. */
typedef struct educe_score {
    educe_confusion counts;
    const educe_learn_overruled *wrong; /* the first 10,000 */
    size_t wrong_count;
} educe_score;

/* Costs a pass over the data. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_score(educe_job *job, const educe_rule *rule,
                                                       educe_data *data, const educe_labels *labels,
                                                       educe_score **out);
EDUCE_API void educe_score_free(educe_score *score);

/* Learning by questions and answers. The data is prepared once, and must outlive the dialogue. */
typedef struct educe_dialogue educe_dialogue;

/* `labels` are those to start from, of yes and no, or NULL. */
EDUCE_API EDUCE_MUST_USE educe_status educe_dialogue_new(educe_job *job, educe_data *data,
                                                         const educe_labels *labels,
                                                         const educe_learn_options *options,
                                                         educe_dialogue **out);
EDUCE_API void educe_dialogue_free(educe_dialogue *dialogue);

/* What a quick search makes of the answers so far, and the question to answer next, which is NULL
 * if none is left. Both last until the next call that takes a job and changes the dialogue. */
EDUCE_API const educe_learned_rule *educe_dialogue_rule(const educe_dialogue *dialogue);
EDUCE_API const educe_learn_question *educe_dialogue_question(const educe_dialogue *dialogue);

/* Writes the question's position among its neighbours, safe for a terminal of `width` columns. */
EDUCE_API EDUCE_MUST_USE educe_status educe_dialogue_write_context(educe_job *job,
                                                                   educe_dialogue *dialogue,
                                                                   size_t width,
                                                                   educe_writer writer);

typedef enum educe_reply {
    EDUCE_REPLY_NO = 0,
    EDUCE_REPLY_YES,
    EDUCE_REPLY_SKIP, /* it is not asked again */
    EDUCE_REPLY_UNDO, /* takes back the last yes or no, and asks that question again */
    EDUCE_REPLY_CHECK /* the next questions are those that measure the rule's precision */
} educe_reply;

/* Learns again if need be, and finds the next question. It is EDUCE_BAD_INPUT if there is nothing
 * to answer or to undo. */
EDUCE_API EDUCE_MUST_USE educe_status educe_dialogue_reply(educe_job *job, educe_dialogue *dialogue,
                                                           educe_reply reply);

/* The next few questions are positions that hold this text, in any case. It is EDUCE_BAD_INPUT,
 * and changes nothing, if no unlabelled one does. */
EDUCE_API EDUCE_MUST_USE educe_status educe_dialogue_search(educe_job *job,
                                                            educe_dialogue *dialogue,
                                                            const char *text);

/* What educe_rule_learn gives for the labels and the answers. The dialogue may go on. */
EDUCE_API EDUCE_MUST_USE educe_status educe_dialogue_learn(educe_job *job, educe_dialogue *dialogue,
                                                           educe_learned **out);

#ifdef __cplusplus
}
#endif

#endif
