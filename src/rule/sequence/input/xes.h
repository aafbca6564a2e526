/* Rewrites an XES event log (IEEE 1849) as JSON Lines, from which the rest of the module reads it.
 *
 * Each event is a line with its attributes, and then those of its trace as "case:KEY". A list is an
 * array, and the children of a container are nested. The first line of a trace starts with a space.
 */
#ifndef SEQUENCE_INPUT_XES_H
#define SEQUENCE_INPUT_XES_H

#include "rule/sequence/input/stream.h"

typedef struct seq_xes seq_xes;

/* Borrows the name. */
MUST_USE educe_status seq_xes_new(educe_job *job, const char *name, seq_xes **out);
void seq_xes_free(seq_xes *xes);

/* Like seq_stream_read, of the lines that the stream's XML makes. */
MUST_USE educe_status seq_xes_read(educe_job *job, seq_xes *xes, seq_stream *stream, uint8_t *bytes,
                                   size_t size, size_t *got, bool *ended);

#endif
