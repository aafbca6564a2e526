/* Gathers the examples that the readers find, and makes a label_set of them. */
#ifndef LABELS_COLLECT_H
#define LABELS_COLLECT_H

#include "rule/labels/ranges.h"
#include "rule/labels/rows.h"
#include "rule/sequence/reader.h"
#include "rule/sequence/values.h"

/* A reader sets `mark.line`, the class and `weight`, and then adds positions. */
typedef struct {
    educe_job *job;
    const educe_labels *labels;
    educe_data *data;
    sequence_reader *reader;
    label_request request;
    label_set *set; /* until the end, its classes are the words as they were written */
    label_mark mark;
    double weight;
    VEC(label_mark) first_uses;   /* of each word */
    uint16_t one_byte_words[256]; /* the number of such a word + 1, to spare the look-up */
    label_row row;
    interner keys;      /* of the groups, once one was asked for */
    vec_u64 key_starts; /* the first ordinal of each */
} label_collector;

/* Prepares the data. `collector` starts as {0}. */
MUST_USE educe_status label_collector_init(educe_job *job, const educe_labels *labels,
                                           educe_data *data, label_request request, label_set *set,
                                           label_collector *collector);
void label_collector_release(label_collector *collector);

/* EDUCE_BAD_INPUT at the current line. */
educe_status labels_fail(label_collector *collector, const char *format, ...) PRINTF_LIKE(2);

MUST_USE educe_status labels_set_class(label_collector *collector, sequence_text word);

MUST_USE educe_status labels_add_ordinal(label_collector *collector, uint64_t ordinal);
MUST_USE educe_status labels_add_span(label_collector *collector, const label_span *span);
/* As many written positions as the arity, or a range. */
MUST_USE educe_status labels_add_written(label_collector *collector,
                                         const sequence_text *positions);

MUST_USE educe_status labels_is_key(label_collector *collector, sequence_text key, bool *is_key);
/* Labels the first position of the group with this key, whose parts are joined by tabs. */
MUST_USE educe_status labels_add_key(label_collector *collector, sequence_text key);

/* Settles the classes, sorts, drops repeats and finds contradictions. */
MUST_USE educe_status labels_finish(label_collector *collector);

#endif
