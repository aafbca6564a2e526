/* Columns and keys as options name them. */
#ifndef SEQUENCE_VALUES_LOOKUP_H
#define SEQUENCE_VALUES_LOOKUP_H

#include "rule/sequence/data/data.h"

/* Adds a column for the member with this path. */
MUST_USE educe_status seq_add_member(educe_job *job, educe_data *data, sequence_text path);

/* Adds the members that the first lines have, or all lines, to the columns. */
MUST_USE educe_status seq_discover_columns(educe_job *job, educe_data *data, bool only_first);

/* Adds the parts that an option names: a /regex/, a column, or columns with commas between. */
MUST_USE educe_status seq_key_add(educe_job *job, educe_data *data, const char *given,
                                  seq_key *key);

/* A regex in an option, without any slashes around it. */
sequence_text seq_pattern_of(const char *given);

#endif
