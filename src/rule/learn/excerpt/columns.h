/* The parts of a position that a learned rule may test. */
#ifndef RULE_LEARN_COLUMNS_H
#define RULE_LEARN_COLUMNS_H

#include "rule/sequence/reader.h"
#include "rule/sequence/values.h"

/* Stands for the whole position. */
#define LEARN_WHOLE SEQUENCE_NO_COLUMN

/* Numbers of columns. {0} is empty. */
typedef struct {
    vec_u64 usable;
    vec_u64 barred; /* their cells must not be tested as part of the line either */
} learn_column_list;

/* Bars the columns that are `hidden`, are named in `ignore`, or hold the key, the labels or times.
 * Both may be NULL. The data is prepared. */
MUST_USE educe_status learn_list_columns(educe_job *job, educe_data *data, const vec_u64 *hidden,
                                         const char *ignore, learn_column_list *list);
void learn_column_list_release(learn_column_list *list);

/* As a test spells it; NULL for the whole. */
const char *learn_column_name(const educe_data *data, uint64_t column);

/* Of the position that was read last. */
MUST_USE educe_status learn_read_column(educe_job *job, sequence_reader *reader, uint64_t column,
                                        sequence_text *text);

#endif
