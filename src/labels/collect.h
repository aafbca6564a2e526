/* Gathers the examples that the readers find, and makes a label_set of them. */
#ifndef LABELS_COLLECT_H
#define LABELS_COLLECT_H

#include "labels/fields.h"
#include "labels/labels.h"
#include "sequence/reader.h"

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
} label_collector;

void label_collector_release(label_collector *collector);

/* EDUCE_BAD_INPUT at the current line. */
educe_status labels_fail(label_collector *collector, const char *format, ...) PRINTF_LIKE(2);

MUST_USE educe_status labels_set_class(label_collector *collector, sequence_text word);

MUST_USE educe_status labels_add_ordinal(label_collector *collector, uint64_t ordinal);
MUST_USE educe_status labels_add_span(label_collector *collector, const label_span *span);
/* As many written positions as the arity, or a range. */
MUST_USE educe_status labels_add_written(label_collector *collector,
                                         const sequence_text *positions);

/* Settles the classes, sorts, drops repeats and finds contradictions. */
MUST_USE educe_status labels_finish(label_collector *collector);

#endif
