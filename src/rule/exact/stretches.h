/* The type of the stretch between any two points of a record, in constant time.
 *
 * The points are the labelled positions, any parameters, and a wall on each side of each record
 * that has one of those. Gap i lies between point i and point i + 1. */
#ifndef RULE_EXACT_STRETCHES_H
#define RULE_EXACT_STRETCHES_H

#include "rule/exact/sample.h"
#include "rule/exact/types.h"

typedef struct {
    uint64_t begin, end; /* of its gap in the word */
    uint32_t walls[2];   /* of its record */
    uint32_t letter_type, gap_type;
} stretch_point;

/* Start with the first three fields. */
typedef struct {
    type_store *types;
    unsigned rank;
    map64 *gap_types; /* by the gap's begin and end; shared by maps of one rank */
    VEC(stretch_point) points;
    vec_u64 positions; /* of the points that are no walls */
    vec_u32 point_of;  /* for each of those */
    uint32_t *table;   /* products of runs of points, each with its gap */
} stretch_map;

MUST_USE educe_status stretch_map_build(stretch_map *map, const exact_sample *sample,
                                        const uint64_t *parameters, size_t parameter_count);
void stretch_map_release(stretch_map *map);

/* The position must be a point. */
uint32_t stretch_point_at(const stretch_map *map, uint64_t position);

/* The type from point `first` to point `last`, with both of them and without the gaps outside. */
uint32_t stretch_through(const stretch_map *map, uint32_t first, uint32_t last);

/* The type strictly between two points of one record; that of the empty word unless they ascend. */
uint32_t stretch_between(const stretch_map *map, uint32_t left, uint32_t right);

#endif
