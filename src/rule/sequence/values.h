/* Values at positions: the fields of lines, the columns of tables, and times.
 *
 * Fields and columns are one thing here, and are called columns. Those of JSON Lines, logfmt and
 * XES become known as they are asked for, so a column's number is known only once
 * sequence_find_column has given it, and that must not be called during a scan. */
#ifndef SEQUENCE_VALUES_H
#define SEQUENCE_VALUES_H

#include "rule/sequence/scan.h"

/* A name for sequence_tests_want_field on data from sequence_ungroup. Its texts are never empty. */
#define SEQUENCE_GROUP_FIELD "\x1e"

/* Times are in nanoseconds since 1970. This is that of the positions before the first time. */
#define SEQUENCE_NO_TIME INT64_MIN

/* Whether positions may have columns: rows, and lines with fields. */
bool sequence_has_columns(const educe_data *data);

/* A column as a test spells it. educe_data_column_name has dots for the steps. */
const char *sequence_column_path(const educe_data *data, size_t column);

/* Like sequence_find_column, for a name in an option, where a dot is a dot or a step. */
MUST_USE educe_status sequence_find_option_column(educe_job *job, educe_data *data,
                                                  const char *name, size_t *column);

/* Whether a column is part of the key of `group_by`. */
bool sequence_is_key_column(const educe_data *data, size_t column);

/* The name of a part or capture of that key: a column's, a capture's own, or "". NULL past the
 * last.
 */
const char *sequence_key_name(const educe_data *data, size_t index);

/* A cell of a column, or a whole position, as a number or NaN. Only one such as 1,250 may cost a
 * pass, and is an error if nothing in its column tells what it means. */
MUST_USE educe_status sequence_parse_number(educe_job *job, educe_data *data, size_t column,
                                            sequence_text text, letter_number *number);

/* Whether a column writes 1,5 for 1.5, with the same error. One pass settles all columns, and a
 * stored map keeps that. */
MUST_USE educe_status sequence_column_has_decimal_comma(educe_job *job, educe_data *data,
                                                        size_t column, bool *decimal_comma);

/* Before a scan: what its blocks will be asked for. Data without times is an error, on a pipe
 * perhaps only at the end of the scan. */
MUST_USE educe_status sequence_tests_want_field(educe_job *job, sequence_tests *tests,
                                                const char *name, size_t *column);
MUST_USE educe_status sequence_tests_want_times(educe_job *job, sequence_tests *tests);

/* What one worker has read: consecutive positions in file order, however the data is arranged. */
struct sequence_block {
    uint64_t first; /* a place; only in `commit_block` */
    size_t count;   /* never 0 */
    /* Bit 0 is the first position, and bits past `count` mean nothing. Only the tests that read
     * text have planes here. */
    const uint64_t *planes;
    size_t stride;
    const uint64_t *starts; /* of the file's own records, but the first; only in `commit_block` */
    const int64_t *times;   /* only in `commit_block`, after sequence_block_read_times */
};

static inline const uint64_t *sequence_block_plane(const sequence_block *block, size_t test) {
    return block->planes + test * block->stride;
}

/* These are for `examine_block`. `wanted` has a bit for each position, or is NULL for all; what is
 * not wanted means nothing, and often costs nothing. */

/* Cells without their quotes and escapes, in valid UTF-8. A missing one is empty, and an array is
 * its JSON text. 16 bytes may be read from the start of each. They last until the next call for
 * the same column, or the end of `commit_block`. */
MUST_USE educe_status sequence_block_field(educe_job *job, sequence_block *block, size_t column,
                                           const uint64_t *wanted, const sequence_text **texts);
/* The same cells as numbers, in their column's style. The value of any other cell is NaN. */
MUST_USE educe_status sequence_block_numbers(educe_job *job, sequence_block *block, size_t column,
                                             const uint64_t *wanted, const letter_number **numbers);
/* Once for a block. A position without a time has that of the one before. */
MUST_USE educe_status sequence_block_read_times(educe_job *job, sequence_block *block,
                                                const uint64_t *wanted);

/* The time of every position, by place, at the cost of one pass the first time. They belong to the
 * data. `*times` is NULL if it has no clock and no `time` option. `*column` is the one that they
 * are in, or SEQUENCE_NO_COLUMN. */
MUST_USE educe_status sequence_times(educe_job *job, educe_data *data, const int64_t **times,
                                     size_t *column);

/* Where the first timestamp of a line lies. */
bool sequence_find_timestamp(sequence_text line, size_t *begin, size_t *end);

#endif
