/* The data that a rule is learned from, in memory: all of it if it is small, and otherwise the
 * parts that matter (see condense.c). Its positions are numbered from 0 in the order of their
 * ordinals. */
#ifndef RULE_LEARN_EXCERPT_H
#define RULE_LEARN_EXCERPT_H

#include "base/hash.h"
#include "rule/labels/labels.h"
#include "rule/learn/index/words.h"
#include "rule/sequence/reader.h"

#include <educe/learn_index.h>

enum {
    LEARN_FAR = 1 << 29,           /* beyond every position; as a measurement, "there is none" */
    LEARN_ANYWHERE = LEARN_FAR - 1 /* the greatest measurement */
};

/* Ascending positions. Those of an event also have at[-1] = -LEARN_FAR, at[count] = LEARN_FAR. */
typedef struct {
    int32_t *at;
    int32_t count;
} learn_places;

typedef struct {
    uint32_t begin, end;
    bool is_time; /* or else it is part of the grouping key, or of a field that is barred */
} learn_span;

typedef struct {
    const learn_span *items;
    size_t count;
} learn_spans;

typedef struct {
    const char *name; /* NULL for the whole position */
    size_t number;    /* in the data */
    interner values;
    uint32_t *value_at;     /* of each position */
    VEC(learn_span) hidden; /* the parts of the values that no test may be about */
    vec_u32 hidden_ends;    /* in those, by value */
    bool decimal_comma, has_unclear_numbers;
    bool has_arrays; /* tests see their elements, and the values are their JSON text */
} learn_column;

static inline learn_spans learn_hidden_in(const learn_column *column, size_t value) {
    size_t begin = value ? column->hidden_ends.items[value - 1] : 0;
    size_t count = column->hidden_ends.items[value] - begin;
    return (learn_spans){count ? column->hidden.items + begin : NULL, count};
}

/* The first of the spans that overlaps these bytes, or NULL. */
static inline const learn_span *learn_find_overlap(learn_spans spans, size_t begin, size_t end) {
    for (size_t i = 0; i < spans.count; i++)
        if (begin < spans.items[i].end && spans.items[i].begin < end)
            return &spans.items[i];
    return NULL;
}

typedef struct {
    uint64_t begin, end;
} learn_stretch;

/* The stretches of the file, by rank, that the labeller seems to have looked at. */
typedef struct {
    VEC(learn_stretch) stretches;
    uint64_t size;
} learn_region;

typedef struct {
    const char *ignore; /* these two as in educe_learn_options; the caller sets them */
    const educe_learn_index *index;
    const educe_data *data;
    educe_unit unit;
    int32_t size;
    vec_u64 ordinals;
    int32_t *record_first, *record_last; /* of each position */
    int64_t *times;                      /* of each, as in values.h; NULL without a clock */
    VEC(learn_column) columns;
    learn_region seen;

    /* Only if parts are left out: the positions that stand for the whole, and how far the
     * surroundings of those and of the labels are complete. Otherwise empty and 0. */
    vec_u64 sampled;
    int32_t reach;
} learn_excerpt;

/* `examples` are the labels to be used, by their numbers in `labels`, ascending. `excerpt` starts
 * as {0}, and is released even after a failure. */
MUST_USE educe_status learn_excerpt_load(educe_job *job, educe_data *data, const label_set *labels,
                                         const vec_u32 *examples, learn_excerpt *excerpt);
void learn_excerpt_release(learn_excerpt *excerpt);

/* The position of an ordinal, or -1 if it was left out. */
int32_t learn_excerpt_find(const learn_excerpt *excerpt, uint64_t ordinal);

static inline uint64_t learn_rank_at(const learn_excerpt *excerpt, int32_t position) {
    return sequence_rank_of(excerpt->data, excerpt->ordinals.items[position]);
}

/* Positions are drawn in the order of this number, on every run and whatever the rule. So the
 * answers that were given for one rule also serve the next. */
static inline uint64_t learn_lot_of(uint64_t ordinal) {
    return hash_u64(~ordinal);
}

static inline uint64_t learn_lot_at(const learn_excerpt *excerpt, int32_t position) {
    return learn_lot_of(excerpt->ordinals.items[position]);
}

/* region.c */
MUST_USE educe_status learn_region_find(educe_job *job, const educe_data *data,
                                        const label_set *labels, const vec_u32 *examples,
                                        learn_region *region);
bool learn_region_holds(const learn_region *region, uint64_t rank);

/* sightings.c. Appends up to `room` ordinals: the first and the last occurrence of terms in each
 * gap between the windows, which ascend and lie apart. */
MUST_USE educe_status learn_index_sightings(educe_job *job, const educe_learn_index *index,
                                            const learn_stretch *windows, size_t window_count,
                                            uint64_t room, vec_u64 *ordinals);

/* condense.c. Sets `ordinals`, `sampled` and `reach`, given the unit and the region. */
MUST_USE educe_status learn_choose_positions(educe_job *job, educe_data *data,
                                             const label_set *labels, const vec_u32 *examples,
                                             learn_excerpt *excerpt);
/* The most labels that can be used with this data. */
MUST_USE educe_status learn_label_room(educe_job *job, educe_data *data, size_t *room);

#endif
