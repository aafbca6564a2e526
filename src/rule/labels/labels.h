/* Labels as the learners see them: resolved against data, sorted and without repeats. */
#ifndef LABELS_LABELS_H
#define LABELS_LABELS_H

#include "base/intern.h"
#include "rule/sequence/sequence.h"

#include <educe/labels.h>

enum {
    LABEL_NO = 0,
    LABEL_YES = 1
};

typedef struct {
    uint32_t line;     /* in its source; 0 for one that the rest-no option made */
    uint16_t source;   /* see labels_source_name */
    uint16_t category; /* LABEL_NO or LABEL_YES, or else a number in `class_names` */
} label_mark;

/* Example i is the `arity` ordinals from ordinals[i * arity]. They ascend lexicographically. Where
 * ranges are kept, it stands for label_length(set, i) consecutive ordinals, and none overlap. */
typedef struct {
    size_t arity, count;
    uint64_t total; /* of the labels, with ranges counted in full */
    vec_u64 ordinals;
    vec_u64 lengths; /* empty if all are 1 */
    VEC(label_mark) marks;
    VEC(double) weights;    /* positive; empty if all are 1 */
    interner class_names;   /* in order of appearance; empty if the classes are yes and no */
    vec_u64 hidden_columns; /* of the data, which labels came from */
} label_set;

typedef struct {
    size_t arity;
    bool named_classes; /* are allowed */
    bool ranges;        /* are kept, so that memory does not grow with their lengths */
    bool may_be_empty;
} label_request;

/* Prepares the data, so attach any maps first. The result holds at least one example, unless it may
 * be empty. `set` starts as {0}, and is released even after a failure. */
MUST_USE educe_status labels_resolve(educe_job *job, const educe_labels *labels, educe_data *data,
                                     label_request request, label_set *set);
void label_set_release(label_set *set);

static inline double label_weight(const label_set *set, size_t example) {
    return set->weights.count ? set->weights.items[example] : 1;
}

static inline uint64_t label_length(const label_set *set, size_t example) {
    return set->lengths.count ? set->lengths.items[example] : 1;
}

/* Gives each position of a range an example of its own. Past EDUCE_MAX_LABELS it is EDUCE_LIMIT. */
MUST_USE educe_status label_set_expand(educe_job *job, label_set *set);

/* Up to `each` positions of each class, one from each equal part of it, as a set without ranges.
 * `sample` starts as {0}, and is released even after a failure. */
MUST_USE educe_status label_set_sample(educe_job *job, const label_set *set, uint64_t each,
                                       label_set *sample);

/* The name belongs to the labels. */
const char *labels_source_name(const educe_labels *labels, size_t source);

#endif
