/* Looking away from a position without leaving its record: shifts, and the counts that all short
 * forms come down to. */
#ifndef STREAM_WALK_H
#define STREAM_WALK_H

#include "rule/logic/formula.h"
#include "rule/stream/program/graph.h"

/* The position at this offset lies in the record. */
stream_signal walk_defined(stream_graph *graph, int32_t offset);

/* It does, and the signal holds there. */
stream_signal walk_shift(stream_graph *graph, stream_signal signal, int32_t offset);

/* The signal holds at the record's last position, or else at its first. */
stream_signal walk_to_edge(stream_graph *graph, stream_signal signal, bool last);

/* The count, anchored at each position. It is a window if `count` has a bound. */
stream_signal walk_count(stream_graph *graph, const count_spec *count, stream_signal event,
                         stream_signal stop);

#endif
