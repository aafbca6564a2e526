/* The columns of data: a table's, and the fields of lines. They are added only between passes. */
#ifndef SEQUENCE_SPLIT_COLUMNS_H
#define SEQUENCE_SPLIT_COLUMNS_H

#include "base/map.h"
#include "rule/sequence/letters/regex.h"

typedef enum {
    SEQ_COLUMN_CELL,   /* of a table */
    SEQ_COLUMN_MEMBER, /* of a line's JSON object, or its key=value */
    SEQ_COLUMN_CAPTURE
} seq_column_kind;

typedef struct {
    const char *name, *path; /* which has SEQUENCE_PATH_STEP for the dots of nesting */
    seq_column_kind kind;
    bool either;            /* it stands for every member whose path makes its name */
    bool repeated;          /* a later column has the same name */
    bool expected;          /* it was made sure that some line has it */
    _Atomic unsigned style; /* what is known of its numbers; see values/numbers.c */
} seq_column;

typedef struct {
    uint32_t pattern, group, column;
} seq_capture;

/* {0} is empty. */
typedef struct {
    VEC(seq_column) all;
    map64 by_path;             /* from the hash of one */
    VEC(seq_regex) patterns;   /* whose named captures are columns */
    VEC(seq_capture) captures; /* by pattern */
} seq_columns;

/* Borrows the strings. */
MUST_USE educe_status seq_columns_add(educe_job *job, seq_columns *columns, const char *name,
                                      const char *path, seq_column_kind kind);
/* The first with this path, or SEQUENCE_NO_COLUMN. */
size_t seq_columns_find(const seq_columns *columns, sequence_text path);
void seq_columns_release(seq_columns *columns);

/* Whether a path with a dot for each step is the name. */
bool seq_path_makes_name(sequence_text path, const char *name);

bool seq_column_has_path(const seq_column *column, sequence_text path);

#endif
