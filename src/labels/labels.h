/* Labels as the learners see them: resolved against data, sorted and without repeats. */
#ifndef LABELS_LABELS_H
#define LABELS_LABELS_H

#include "base/intern.h"
#include "sequence/sequence.h"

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

/* Example i is the `arity` ordinals from ordinals[i * arity]. They ascend lexicographically. */
typedef struct {
    size_t arity, count;
    vec_u64 ordinals;
    VEC(label_mark) marks;
    VEC(double) weights;    /* positive; empty if all are 1 */
    interner class_names;   /* in order of appearance; empty if the classes are yes and no */
    vec_u64 hidden_columns; /* of the data, which labels came from */
} label_set;

typedef struct {
    size_t arity;
    bool named_classes; /* are allowed */
} label_request;

/* Prepares the data, so attach any maps first. The result holds at least one example. `set` starts
 * as {0}, and is released even after a failure. */
MUST_USE educe_status labels_resolve(educe_job *job, const educe_labels *labels, educe_data *data,
                                     label_request request, label_set *set);
void label_set_release(label_set *set);

static inline double label_weight(const label_set *set, size_t example) {
    return set->weights.count ? set->weights.items[example] : 1;
}

/* The name belongs to the labels. */
const char *labels_source_name(const educe_labels *labels, size_t source);

#endif
