/* The options of data as names and values, so that a saved rule can carry them. The names are those
 * of the command line without the dashes: unit, data-format, group-by, sort-by, time, fields,
 * continuation, event-start, columns, separator, header-line, decimal, date-order and
 * reverse-strand, whose value is "yes". group-by and fields may be repeated. */
#ifndef SEQUENCE_SETTINGS_H
#define SEQUENCE_SETTINGS_H

#include "rule/sequence/sequence.h"

/* The names of the units and formats, by their enums. */
extern const char *const SEQ_UNIT_NAMES[EDUCE_UNIT_BASE + 1];
extern const char *const SEQ_FORMAT_NAMES[EDUCE_DATA_XES + 1];

typedef struct {
    const char *name, *value;
} sequence_setting;

/* The options that the data was opened with, less the defaults. They belong to the data. */
const sequence_setting *sequence_settings(const educe_data *data, size_t *count);

/* Fails if the name is unknown, or the value is none of that option's. */
MUST_USE educe_status sequence_check_setting(educe_job *job, sequence_setting setting);

/* The same input, read also with those settings for which the data has no option of its own.
 * `*other` is NULL if there are none such. Otherwise it has borrowed the input, and `data` must not
 * be used until educe_data_free(*other). */
MUST_USE educe_status sequence_reopen(educe_job *job, educe_data *data,
                                      const sequence_setting *settings, size_t count,
                                      educe_data **other);

/* Likewise, but `*data` becomes the other, which frees the old one with itself. */
MUST_USE educe_status sequence_adopt(educe_job *job, educe_data **data,
                                     const sequence_setting *settings, size_t count);

/* Like sequence_reopen: the same input in file order, with the key of `group_by` as the field
 * SEQUENCE_GROUP_FIELD. `*other` is NULL unless grouping is all that gives the data records and
 * an order. */
MUST_USE educe_status sequence_ungroup(educe_job *job, educe_data *data, educe_data **other);

/* At least the first `lines` lines of a pipe, or as many as there are, as finite data that is read
 * the same way. It waits for a pipe, but not for a followed file. `data` stays unread, and must not
 * be used until `*other` is freed. That is NULL unless the data is one live input of plain lines or
 * rows, in file order and without records. */
MUST_USE educe_status sequence_open_head(educe_job *job, educe_data *data, uint64_t lines,
                                         educe_data **other);

#endif
