/* The steps of opening data. */
#ifndef SEQUENCE_OPEN_OPEN_H
#define SEQUENCE_OPEN_OPEN_H

#include "rule/sequence/data/data.h"

/* Settles the unit and the format, and lays out each file. */
MUST_USE educe_status seq_find_formats(educe_job *job, educe_data *data,
                                       const educe_data_options *options);
/* What the ending of a name says, or EDUCE_DATA_TEXT. */
educe_data_format seq_format_by_name(const char *path);
bool seq_format_has_unit(educe_data_format format, educe_unit unit);

/* Reads the start of a file to fill in its layout, header and columns. `format` is AUTO only for
 * rows. */
MUST_USE educe_status seq_find_layout(educe_job *job, arena *pool, seq_file *file, educe_unit unit,
                                      educe_data_format *format, const educe_data_options *options);

/* Makes the data's columns from those of its files, the captures of `fields`,
 * and the members of its first lines. */
MUST_USE educe_status seq_find_columns(educe_job *job, educe_data *data, const char *const *fields);

/* Options as settings, and back. What is made lies in the pool. An empty text is no option. */
MUST_USE educe_status seq_settings_of(educe_job *job, arena *pool,
                                      const educe_data_options *options, seq_settings *settings);
MUST_USE educe_status seq_options_of(educe_job *job, arena *pool, const seq_settings *settings,
                                     educe_data_options *options);
/* The data's given settings, and then those of the others that they leave open. */
MUST_USE educe_status seq_merge_settings(educe_job *job, const educe_data *data,
                                         const sequence_setting *others, size_t count,
                                         seq_settings *merged);
/* The number from 1 of the value of `decimal` or `date-order`, or 0 for NULL. */
MUST_USE educe_status seq_choice_of(educe_job *job, const char *name, const char *value,
                                    int *choice);

#endif
