/* The times and cells that a program reads: a row of words for each position, in file order.
 *
 * Workers fill the rows of their blocks in parallel, and only those that the program can come to
 * read. A row is kept until every reader has passed it. */
#ifndef STREAM_VALUES_TABLE_H
#define STREAM_VALUES_TABLE_H

#include "rule/sequence/values.h"
#include "rule/stream/program/graph.h"
#include "rule/stream/program/tape.h"
#include "rule/stream/values/value.h"

typedef struct {
    const char *field;
    bool as_number; /* if it is one; otherwise always as text */
    size_t column;  /* of the data */
    size_t word;    /* in a row */
} value_column;

/* Start with {.data, .graph}, and name all that is needed before value_table_begin. */
typedef struct {
    const educe_data *data;
    const stream_graph *graph;
    VEC(value_column) columns;
    size_t width, time_word;
    bool timed;
    signal_list demands; /* only the rows where one of these holds are filled */
    bool all_times;      /* but every row has its time */

    bool rearranged;
    uint64_t seed;
    tape rows;
    VEC(struct value_worker) workers;
} value_table;

void value_table_release(value_table *table);

/* Where in a row the value of a field will be. The name is borrowed. */
MUST_USE educe_status value_table_add(educe_job *job, value_table *table, const char *field,
                                      bool as_number, size_t *word);
void value_table_add_time(value_table *table);

/* Tells the tests what the scan must provide. */
MUST_USE educe_status value_table_begin(educe_job *job, value_table *table, sequence_tests *tests);

/* The two callbacks of a scan. */
MUST_USE educe_status value_table_examine(educe_job *job, value_table *table, unsigned worker,
                                          sequence_block *block);
MUST_USE educe_status value_table_commit(educe_job *job, value_table *table, unsigned worker,
                                         const sequence_block *block);

/* The rows before this ordinal will not be read again. */
void value_table_drop(value_table *table, uint64_t ordinal);

static inline const uint64_t *value_table_row(const value_table *table, uint64_t ordinal) {
    uint64_t place = table->rearranged ? sequence_place_of(table->data, ordinal) : ordinal;
    return tape_at(&table->rows, (int64_t)(place * table->width));
}

/* Compares the cell `left` of the position `distance` before each of `count` positions with that
 * position's own cell `right`. Both are words of a row. */
typedef struct {
    size_t left, right;
    uint32_t distance;
    formula_relation relation;
} cell_comparison;

void value_table_compare(const value_table *table, const cell_comparison *comparison,
                         uint64_t first, size_t count, uint64_t *out);

#endif
