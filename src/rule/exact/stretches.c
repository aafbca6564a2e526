/* The products come from a disjoint sparse table: level k cuts the points into blocks of 2^k, and
 * holds the product from each point to the edge of its block that faces the block's twin. */
#include "rule/exact/stretches.h"

void stretch_map_release(stretch_map *map) {
    free(map->points.items);
    free(map->positions.items);
    free(map->point_of.items);
    free(map->table);
}

static educe_status add_point(stretch_map *map, uint64_t begin, uint64_t gap_begin,
                              uint32_t letter_type) {
    if (map->points.count)
        map->points.items[map->points.count - 1].end = begin;
    stretch_point point = {.begin = gap_begin, .end = gap_begin, .letter_type = letter_type};
    return BUDGET_PUSH(map->types->budget, map->points, point);
}

static educe_status find_gap_type(stretch_map *map, const exact_sample *sample,
                                  stretch_point *point) {
    uint64_t key = map_pair((uint32_t)point->begin, (uint32_t)point->end);
    size_t length = point->end - point->begin;
    point->gap_type = length ? map_get(map->gap_types, key) : map->types->empty[map->rank];
    if (point->gap_type != MAP_NONE)
        return EDUCE_OK;
    point->gap_type =
        type_of_word(map->types, map->rank, sample->word.items + point->begin, length);
    return map_put(map->types->budget->job, map->gap_types, key, point->gap_type);
}

/* Adds the record of the position `*next`, and moves that past the record. */
static educe_status add_record(stretch_map *map, const exact_sample *sample, size_t *next) {
    type_store *types = map->types;
    const vec_u64 *starts = &sample->record_starts;
    uint32_t record = exact_points_before(starts, map->positions.items[*next] + 1) - 1;
    uint64_t start = starts->items[record], end = starts->items[record + 1];
    uint32_t first = (uint32_t)map->points.count, empty = types->empty[map->rank];
    TRY(add_point(map, start, start, empty));
    for (; *next < map->positions.count && map->positions.items[*next] < end; ++*next) {
        uint64_t position = map->positions.items[*next];
        TRY(BUDGET_PUSH(types->budget, map->point_of, (uint32_t)map->points.count));
        TRY(add_point(map, position, position + 1,
                      type_of_letter(types, map->rank, sample->word.items[position])));
    }
    TRY(add_point(map, end, end, empty));
    uint32_t last = (uint32_t)map->points.count - 1;
    for (stretch_point *point = map->points.items + first; point <= map->points.items + last;
         point++) {
        point->walls[0] = first;
        point->walls[1] = last;
        TRY(find_gap_type(map, sample, point));
    }
    return types->status;
}

static uint32_t with_gap(const stretch_map *map, size_t point) {
    return type_product(map->types, map->points.items[point].letter_type,
                        map->points.items[point].gap_type);
}

/* No run crosses a wall, so neither need a product. */
static void fill_level(stretch_map *map, unsigned level) {
    size_t count = map->points.count, size = (size_t)1 << level;
    uint32_t *row = map->table + level * count;
    for (size_t middle = size; middle < count; middle += 2 * size) {
        const uint32_t *walls = map->points.items[middle].walls;
        uint32_t product = map->types->empty[map->rank];
        for (size_t i = middle; i-- > MAX(middle - size, walls[0]);)
            row[i] = product = type_product(map->types, with_gap(map, i), product);
        product = map->types->empty[map->rank];
        for (size_t i = middle; i < MIN(middle + size, walls[1]); i++)
            row[i] = product = type_product(map->types, product, with_gap(map, i));
    }
}

educe_status stretch_map_build(stretch_map *map, const exact_sample *sample,
                               const uint64_t *parameters, size_t parameter_count) {
    automaton_budget *budget = map->types->budget;
    TRY(VEC_APPEND(budget->job, map->positions, parameters, parameter_count));
    TRY(exact_sample_points(budget->job, sample, &map->positions));
    for (size_t next = 0; next < map->positions.count;)
        TRY(add_record(map, sample, &next));
    unsigned levels = 1;
    while (map->points.count >> levels)
        levels++;
    TRY(BUDGET_ALLOCATE(budget, map->table, levels * map->points.count + 1));
    for (unsigned level = 0; level < levels; level++)
        fill_level(map, level);
    return map->types->status;
}

uint32_t stretch_point_at(const stretch_map *map, uint64_t position) {
    return map->point_of.items[exact_points_before(&map->positions, position)];
}

uint32_t stretch_through(const stretch_map *map, uint32_t first, uint32_t last) {
    uint32_t end = map->points.items[last].letter_type;
    if (first == last--)
        return end;
    if (first == last)
        return type_product(map->types, with_gap(map, first), end);
    const uint32_t *row = map->table + (31 - __builtin_clz(first ^ last)) * map->points.count;
    return type_product(map->types, type_product(map->types, row[first], row[last]), end);
}

uint32_t stretch_between(const stretch_map *map, uint32_t left, uint32_t right) {
    if (left >= right)
        return map->types->empty[map->rank];
    uint32_t type = map->points.items[left].gap_type;
    if (left + 1 == right)
        return type;
    type = type_product(map->types, type, stretch_through(map, left + 1, right - 1));
    return type_product(map->types, type, map->points.items[right - 1].gap_type);
}
