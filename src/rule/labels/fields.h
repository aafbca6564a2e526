/* The lines, numbers and words of a label file. */
#ifndef LABELS_FIELDS_H
#define LABELS_FIELDS_H

#include "rule/sequence/letters/characters.h"

enum {
    LABEL_MAX_ARITY = 62
};

typedef struct {
    const char *next, *end;
    char line_end;
    uint32_t number; /* of the line given last */
} label_lines;

label_lines label_lines_of(const text_buffer *text);

bool label_next_raw_line(label_lines *lines, sequence_text *line);
/* Whether it is blank or a comment. */
bool label_is_skipped(sequence_text line);
/* The next line that is neither. */
bool label_next_line(label_lines *lines, sequence_text *line);

/* Whether the field is one of the words, which are in lower case and separated by spaces. */
bool label_is_among(sequence_text field, const char *words);

/* A whole number, perhaps with the ".0" or the exponent that data frames add. */
bool label_parse_whole(sequence_text field, uint64_t *number);

/* [prefix:]low[-high] */
typedef struct {
    sequence_text prefix;
    uint64_t low, high;
    bool is_range;
} label_span;

bool label_parse_span(sequence_text field, label_span *span);

typedef enum {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_OTHER
} label_answer;

label_answer label_answer_of(sequence_text word);

#endif
