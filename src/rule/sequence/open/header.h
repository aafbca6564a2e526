/* The start of a file, while its layout is being found. */
#ifndef SEQUENCE_OPEN_HEADER_H
#define SEQUENCE_OPEN_HEADER_H

#include "rule/sequence/open/open.h"

typedef struct {
    seq_file *file;
    arena *pool;
    vec_u8 buffer;
    bool whole;  /* the file ends there */
    bool paused; /* a pipe has no more for now */
} seq_head;

enum {
    SEQ_TEXT_HEAD = 4 << 10
};

/* Reads up to `size` bytes. It waits for a pipe only until that has one more line. */
MUST_USE educe_status seq_head_read(educe_job *job, seq_head *head, size_t size);
void seq_head_release(seq_head *head);
/* From the layout's start on. */
sequence_text seq_head_rest(const seq_head *head);

/* Takes what precedes the next `newline` off the text, and returns it trimmed. */
sequence_text seq_next_line(sequence_text *text, uint8_t newline);

MUST_USE educe_status seq_add_column(educe_job *job, seq_head *head, sequence_text name);
/* Names that are separated by commas. */
MUST_USE educe_status seq_add_columns(educe_job *job, seq_head *head, sequence_text names);

/* Finds the separator and the header of CSV or TSV, and which of them an AUTO format is. */
MUST_USE educe_status seq_find_header(educe_job *job, seq_head *head, educe_data_format *format,
                                      const educe_data_options *options);

#endif
