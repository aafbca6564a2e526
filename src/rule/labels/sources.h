/* The sources of labels, as they were given, and the readers of their forms. */
#ifndef LABELS_SOURCES_H
#define LABELS_SOURCES_H

#include "rule/labels/collect.h"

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

/* Which of the forms below a source of text has. */
MUST_USE educe_status labels_find_format(label_collector *collector, const label_source *source,
                                         educe_label_format *format);

MUST_USE educe_status labels_read_list(label_collector *collector, const label_source *source);
MUST_USE educe_status labels_read_gff(label_collector *collector, const label_source *source);

/* What another row has to look like. */
typedef struct {
    size_t positions[LABEL_MAX_ARITY], position_count; /* the column of each role */
    size_t prefix, end, class_name, weight;            /* or LABEL_ABSENT */
    size_t width;
    char separator;
    bool has_header, quoted;
    bool keyed;   /* the positions are the parts of a group's key */
    bool unnamed; /* nothing says whether they are */
    bool is_bed;  /* the interval counts from 0 */
} label_layout;

#define LABEL_ABSENT SIZE_MAX

MUST_USE educe_status labels_read_table(label_collector *collector, const label_source *source,
                                        label_layout *layout);
/* The layout has no class unless the names are the answers. */
MUST_USE educe_status labels_read_bed(label_collector *collector, const label_source *source,
                                      label_layout *layout);

/* Sets BED or GFF if the name or the first lines say so. */
MUST_USE educe_status labels_find_interval_format(label_collector *collector,
                                                  const label_source *source,
                                                  educe_label_format *format);

/* Lists that quote the data: what grep -n prints, and lines as they stand. With `whole`, grep has
 * printed the whole of each line, and not a part. */
bool labels_look_like_grep(const label_collector *collector, const label_source *source);
MUST_USE educe_status labels_read_grep(label_collector *collector, const label_source *source,
                                       bool whole);
MUST_USE educe_status labels_read_pasted(label_collector *collector, const label_source *source);

#endif
