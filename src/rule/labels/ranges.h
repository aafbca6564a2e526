/* Sets of labels that hold ranges. */
#ifndef LABELS_RANGES_H
#define LABELS_RANGES_H

#include "rule/labels/labels.h"

/* One example of a single position or a range. */
typedef struct {
    uint64_t first, length;
    label_mark mark;
    double weight;
} label_range;

static inline label_range label_range_at(const label_set *set, size_t example) {
    return (label_range){set->ordinals.items[example], label_length(set, example),
                         set->marks.items[example], label_weight(set, example)};
}

/* For a tuple, the caller has added all its ordinals but the last. */
MUST_USE educe_status label_set_push(educe_job *job, label_set *set, label_range added);

/* Drops the examples from this one on. */
void label_set_truncate(label_set *set, size_t count);

/* The ranges are sorted by their starts, and any that overlap have one class. Each position then
 * stays in one range only: its heaviest, or the first of those. */
MUST_USE educe_status label_set_separate(educe_job *job, label_set *set);

/* Gives the class to every ordinal below `end` that has none. */
MUST_USE educe_status label_set_fill(educe_job *job, label_set *set, uint64_t end,
                                     uint16_t category);

#endif
