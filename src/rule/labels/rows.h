/* Splits the lines of a label file into fields. */
#ifndef LABELS_ROWS_H
#define LABELS_ROWS_H

#include "rule/labels/fields.h"

/* {0} is empty. The fields last until the next split, and as long as their line. */
typedef struct {
    VEC(sequence_text) fields; /* without their padding */
    size_t count;              /* of those, less the empty ones at the end */
    text_buffer unquoted;
} label_row;

void label_row_release(label_row *row);

static inline sequence_text label_field(const label_row *row, size_t column) {
    return column < row->count ? row->fields.items[column] : seq_text_of("");
}

/* A tab, semicolon, comma or bar that the line holds outside quotes; otherwise a space. */
char label_separator_of(sequence_text line);

/* Quotes are characters. A space as the separator stands for any run of white space. */
MUST_USE educe_status label_split_plain(educe_job *job, sequence_text line, char separator,
                                        label_row *row);

/* Quotes are as in RFC 4180. `lines` has just given the line, and moves past any others over which
 * a quoted field goes on. A quote that is never closed is a character. */
MUST_USE educe_status label_split(educe_job *job, label_lines *lines, sequence_text line,
                                  char separator, label_row *row);

/* Appends a field so that label_split reads it back. */
void label_write_field(text_buffer *text, sequence_text field, char separator, bool always_quoted);

#endif
