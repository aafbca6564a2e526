#include "rule/index/segment.h"

educe_status segment_load(educe_job *job, const region *sections, segment *loaded) {
    const segment_shape *shape;
    TRY(region_get(job, &sections[SEGMENT_SHAPE], 0, sizeof *shape, &shape));
    *loaded = (segment){.shape = *shape};
    memcpy(loaded->sections, sections, sizeof loaded->sections);
    if (__builtin_popcountll(shape->block_size) != 1 || shape->block_size > SEGMENT_MAX_BLOCK)
        return region_fail(job, sections);
    uint64_t blocks = shape->positions / shape->block_size, leaves = segment_leaf_count(loaded);
    if (leaves && (leaves > blocks || shape->first_block > blocks - leaves))
        return region_fail(job, sections);
    return EDUCE_OK;
}

static educe_status view(educe_job *job, spool *store, region *section) {
    void *bytes;
    TRY(spool_view(job, store, &bytes));
    *section = region_of(bytes, store->size);
    return EDUCE_OK;
}

static spool *content(segment *part, unsigned section) {
    return &part->contents[section - SEGMENT_ELEMENTS];
}

/* The bytes of a stored state: maps are most of a small index. */
static size_t state_width(const monoid *m) {
    uint32_t count = m->machine->state_count;
    return count <= 1 << 8 ? 1 : count <= 1 << 16 ? 2 : 4;
}

static educe_status store_maps(educe_job *job, const monoid *m, spool *out) {
    size_t width = state_width(m), count = m->machine->state_count;
    AUTO_FREE uint8_t *packed = NULL;
    TRY(ALLOCATE(job, packed, width * count));
    for (uint32_t map = 0; map < m->maps.keys.count; map++) {
        for (size_t state = 0; state < count; state++)
            memcpy(packed + state * width, monoid_map(m, map) + state, width);
        TRY(spool_append(job, out, packed, width * count));
    }
    return EDUCE_OK;
}

static educe_status store_elements(educe_job *job, const monoid *m, segment *made) {
    uint64_t start = 0;
    TRY(spool_append(job, content(made, SEGMENT_ELEMENTS), &start, sizeof start));
    for (uint32_t element = 0; element < monoid_size(m); element++) {
        placements all = monoid_placements(m, element);
        start += all.count;
        TRY(spool_append(job, content(made, SEGMENT_ELEMENTS), &start, sizeof start));
        TRY(spool_append(job, content(made, SEGMENT_PLACEMENTS), all.items,
                         all.count * sizeof *all.items));
    }
    TRY(store_maps(job, m, content(made, SEGMENT_STATE_MAPS)));
    for (unsigned section = SEGMENT_ELEMENTS; section < SEGMENT_SECTIONS; section++)
        TRY(view(job, content(made, section), &made->sections[section]));
    return EDUCE_OK;
}

educe_status segment_finish(educe_job *job, monoid *m, const uint32_t *leaves, size_t count,
                            segment *made) {
    TRY(forest_build(job, m, leaves, count, &made->built));
    made->shape.height = made->built.height;
    made->sections[SEGMENT_SHAPE] = region_of(&made->shape, sizeof made->shape);
    made->sections[SEGMENT_NODES] = made->built.view.nodes;
    made->sections[SEGMENT_LEAVES] = made->built.view.leaves;
    TRY(view(job, &made->map, &made->sections[SEGMENT_MAP]));
    return store_elements(job, m, made);
}

void segment_release(segment *part) {
    spool_release(&part->map);
    for (size_t i = 0; i < COUNT_OF(part->contents); i++)
        spool_release(&part->contents[i]);
    built_forest_release(&part->built);
    *part = (segment){0};
}

static educe_status import_placement(educe_job *job, const segment *part, monoid *m,
                                     placement stored) {
    const region *maps = &part->sections[SEGMENT_STATE_MAPS];
    size_t width = state_width(m), count = m->machine->state_count;
    const uint8_t *packed;
    TRY(region_get(job, maps, stored.map * width * count, width * count, &packed));
    AUTO_FREE uint32_t *states = NULL;
    TRY(ALLOCATE(job, states, count));
    for (size_t state = 0; state < count; state++) {
        memcpy(states + state, packed + state * width, width);
        if (states[state] >= count || stored.placed & ~m->placeable)
            return region_fail(job, maps);
    }
    return monoid_add_placement(job, m, stored.placed, states);
}

educe_status segment_element(educe_job *job, const segment *part, monoid *m, map64 *memo,
                             uint32_t stored, uint32_t *element) {
    *element = map_get(memo, stored);
    if (*element != MAP_NONE)
        return EDUCE_OK;
    const region *all = &part->sections[SEGMENT_PLACEMENTS];
    const uint64_t *bounds;
    TRY(region_get(job, &part->sections[SEGMENT_ELEMENTS], stored * sizeof *bounds,
                   2 * sizeof *bounds, &bounds));
    if (bounds[0] >= bounds[1])
        return region_fail(job, all);
    for (uint64_t i = bounds[0]; i < bounds[1]; i++) {
        const placement *each;
        TRY(region_get(job, all, i * sizeof *each, sizeof *each, &each));
        TRY(import_placement(job, part, m, *each));
    }
    TRY(monoid_finish_element(job, m, element));
    return map_put(job, memo, stored, *element);
}
