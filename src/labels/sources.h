/* The sources of labels, as they were given, and the readers of their forms. */
#ifndef LABELS_SOURCES_H
#define LABELS_SOURCES_H

#include "labels/collect.h"

typedef enum {
    SOURCE_TEXT,
    SOURCE_COLUMN,
    SOURCE_EXAMPLES
} label_source_kind;

typedef struct {
    const char **positions;
    size_t arity;
    const char *class_name;
    double weight;
} label_example;

typedef struct {
    label_source_kind kind;
    const char *name; /* for messages */
    text_buffer text;
    educe_label_options options;
    const char *column; /* NULL for the data's own */
    VEC(label_example) examples;
} label_source;

struct educe_labels {
    VEC(label_source) sources;
    arena strings;
    bool rest_no;
};

MUST_USE educe_status labels_read_table(label_collector *collector, const label_source *source);
MUST_USE educe_status labels_read_list(label_collector *collector, const label_source *source);
MUST_USE educe_status labels_read_bed(label_collector *collector, const label_source *source);
MUST_USE educe_status labels_read_gff(label_collector *collector, const label_source *source);

/* BED or GFF if the name or the first lines say so, and otherwise EDUCE_LABELS_AUTO. */
educe_label_format labels_interval_format(const label_source *source);

#endif
