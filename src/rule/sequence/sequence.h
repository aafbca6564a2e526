/* What the rest of the library knows about data. A position has three numbers, each from 0:
 * - its place, in file order;
 * - its rank, in the order after a sort (or along the reverse strand), by which parameters compare;
 * - its ordinal, in the order that the logic sees: by rank, with each record brought together.
 * They are all equal unless the data is rearranged. */
#ifndef SEQUENCE_SEQUENCE_H
#define SEQUENCE_SEQUENCE_H

#include "base/text.h"

#include <educe/data.h>

#define SEQUENCE_NO_COLUMN SIZE_MAX

/* In the column of a test, this stands between the keys of nested objects: x.user.name is
 * "user" SEQUENCE_PATH_STEP "name", and x."a.b" is "a.b". Where the data has only the other
 * spelling, that is taken. */
#define SEQUENCE_PATH_STEP "\x1f"

typedef struct {
    const char *bytes;
    size_t size;
} sequence_text;

/* Grouped, sorted or read along the reverse strand. */
bool sequence_is_rearranged(const educe_data *data);

bool sequence_is_grouped(const educe_data *data);

/* Whether it is a pipe or a followed file, whose input may pause. */
bool sequence_is_live(const educe_data *data);

bool sequence_is_followed(const educe_data *data);

/* False if all of the data is certainly one record. */
bool sequence_has_records(const educe_data *data);

/* Makes the data ready for the calls below and for readers. Costs one pass over each file that has
 * no map yet and is not plain bytes, and one over rearranged data. Later calls are free. */
MUST_USE educe_status sequence_prepare(educe_job *job, educe_data *data);

uint64_t sequence_count(const educe_data *data);

/* These are also available during a scan, and take constant time (logarithmic on a strand). */
uint64_t sequence_place_of(const educe_data *data, uint64_t ordinal);
uint64_t sequence_rank_of(const educe_data *data, uint64_t ordinal);
uint64_t sequence_ordinal_at_place(const educe_data *data, uint64_t place);
uint64_t sequence_ordinal_at_rank(const educe_data *data, uint64_t rank);

/* Columns. These need no preparation. values.h has more. */

/* An unknown name is an error that suggests the nearest. Looking for a field may cost a pass up to
 * the first line that has it; on a pipe, the error may come only at the end of a scan. */
MUST_USE educe_status sequence_find_column(educe_job *job, educe_data *data, const char *name,
                                           size_t *column);
/* The column that holds the data's own labels, or SEQUENCE_NO_COLUMN. Traces have one: "1" or "0"
 * at the first position of each record, and empty elsewhere. */
size_t sequence_label_column(const educe_data *data);
/* A file's header as it stands there, without its line end; empty if it has none. */
sequence_text sequence_header(const educe_data *data, size_t file);
char sequence_separator(const educe_data *data, size_t file);

#endif
