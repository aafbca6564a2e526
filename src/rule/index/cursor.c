#include "rule/index/cursor.h"

educe_status cursor_init(educe_job *job, const educe_index *index, index_cursor *made) {
    *made = (index_cursor){.index = index};
    made->loaded.m = &made->m;
    made->loaded.plane_count = (unsigned)index->machine.compiled.letters.count;
    TRY(machine_new_monoid(job, &index->machine, &made->m));
    TRY(ALLOCATE(job, made->imported, index->segment_count));
    sequence_tests *tests = index->planes.words.size ? NULL : index->letters.tests;
    return sequence_reader_new(job, index->data, tests, &made->reader);
}

void cursor_release(index_cursor *cursor) {
    for (size_t part = 0; cursor->imported && part < cursor->index->segment_count; part++)
        map_release(&cursor->imported[part]);
    free(cursor->imported);
    free(cursor->pieces.items);
    multiplier_release(&cursor->loaded);
    window_scratch_release(&cursor->scratch);
    sequence_reader_release(&cursor->reader);
    monoid_release(&cursor->m);
}

static uint32_t part_at(const educe_index *index, uint64_t position) {
    size_t low = 0, high = index->segment_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (index->starts[middle] <= position)
            low = middle;
        else
            high = middle;
    }
    return (uint32_t)low;
}

/* Loads the letters of the block that holds the position, or more if its margins are wide. */
static educe_status load(educe_job *job, index_cursor *cursor, uint64_t position) {
    if (position >= cursor->loaded_from && position < cursor->loaded_to)
        return EDUCE_OK;
    const educe_index *index = cursor->index;
    const window_program *letters = &index->letters.windows;
    uint32_t part = part_at(index, position);
    uint64_t size = MAX(index->segments[part].shape.block_size, 64);
    while (size < letters->before + letters->after)
        size *= 2;
    uint64_t from = position - (position - index->starts[part]) % size;
    size = MIN(size, index->starts[part + 1] - from);

    if (index->planes.words.size) {
        TRY(planes_read(job, &index->planes, from, size, &cursor->loaded));
    } else {
        sequence_span span;
        TRY(sequence_read_planes(job, cursor->reader, from, size, letters->before, letters->after,
                                 &span));
        TRY(window_run(job, letters, &span, &cursor->scratch));
        TRY(multiplier_load(job, &cursor->loaded, cursor->scratch.planes.items, size));
    }
    cursor->loaded_from = from;
    cursor->loaded_to = from + size;
    return job_check(job);
}

educe_status cursor_letters(educe_job *job, index_cursor *cursor, uint64_t position,
                            uint64_t *letters) {
    TRY(load(job, cursor, position));
    *letters = multiplier_letters(&cursor->loaded, position - cursor->loaded_from);
    return EDUCE_OK;
}

static educe_status add_range(educe_job *job, index_cursor *cursor, uint64_t from, uint64_t to,
                              stretch_list *pieces) {
    stretch range = {.element = MONOID_IDENTITY, .from = from, .to = to};
    for (uint64_t at = from; at < to; at = cursor->loaded_to) {
        TRY(load(job, cursor, at));
        TRY(multiplier_range(job, &cursor->loaded, at - cursor->loaded_from,
                             MIN(to, cursor->loaded_to) - cursor->loaded_from, &range.element));
    }
    return from < to ? VEC_PUSH(job, *pieces, range) : EDUCE_OK;
}

static educe_status add_run(educe_job *job, index_cursor *cursor, uint32_t part, forest_run run,
                            stretch_list *pieces) {
    const segment *owner = &cursor->index->segments[part];
    forest tree = segment_forest(owner);
    forest_node node;
    stretch piece = {.part = part, .run = run};
    TRY(forest_get(job, &tree, run.first, &node));
    TRY(segment_element(job, owner, &cursor->m, &cursor->imported[part], node.element,
                        &piece.element));
    return VEC_PUSH(job, *pieces, piece);
}

static uint64_t leaf_start(const educe_index *index, uint32_t part, uint64_t leaf) {
    const segment_shape *shape = &index->segments[part].shape;
    return index->starts[part] + (shape->first_block + leaf) * shape->block_size;
}

static educe_status cover_part(educe_job *job, index_cursor *cursor, uint32_t part, uint64_t from,
                               uint64_t to, stretch_list *pieces) {
    const educe_index *index = cursor->index;
    const segment *owner = &index->segments[part];
    uint64_t origin = leaf_start(index, part, 0), size = owner->shape.block_size;
    if (to - from < size || to <= origin)
        return add_range(job, cursor, from, to, pieces);
    uint64_t first = (MAX(from, origin) - origin + size - 1) / size;
    uint64_t end = MIN((to - origin) / size, segment_leaf_count(owner));
    if (first >= end)
        return add_range(job, cursor, from, to, pieces);

    forest tree = segment_forest(owner);
    forest_cover cover;
    TRY(forest_cover_leaves(job, &tree, (uint32_t)first, (uint32_t)(end - 1), &cover));
    TRY(add_range(job, cursor, from, leaf_start(index, part, first), pieces));
    for (size_t i = 0; i < cover.count; i++)
        TRY(add_run(job, cursor, part, cover.items[i], pieces));
    return add_range(job, cursor, leaf_start(index, part, end), to, pieces);
}

educe_status cursor_cover(educe_job *job, index_cursor *cursor, uint64_t from, uint64_t to,
                          stretch_list *pieces) {
    while (from < to) {
        uint32_t part = part_at(cursor->index, from);
        uint64_t end = MIN(to, cursor->index->starts[part + 1]);
        TRY(cover_part(job, cursor, part, from, end, pieces));
        from = end;
    }
    return EDUCE_OK;
}

educe_status cursor_product(educe_job *job, index_cursor *cursor, uint64_t from, uint64_t to,
                            uint32_t *element) {
    cursor->pieces.count = 0;
    TRY(cursor_cover(job, cursor, from, to, &cursor->pieces));
    *element = MONOID_IDENTITY;
    for (size_t i = 0; i < cursor->pieces.count; i++)
        TRY(monoid_multiply(job, &cursor->m, *element, cursor->pieces.items[i].element, element));
    return EDUCE_OK;
}

static educe_status add_halves(educe_job *job, index_cursor *cursor, uint64_t from, uint64_t to,
                               stretch_list *pieces) {
    TRY(add_range(job, cursor, from, from + (to - from) / 2, pieces));
    return add_range(job, cursor, from + (to - from) / 2, to, pieces);
}

educe_status cursor_expand(educe_job *job, index_cursor *cursor, const stretch *whole,
                           stretch_list *pieces) {
    const educe_index *index = cursor->index;
    forest_run run = whole->run;
    if (!run.count)
        return add_halves(job, cursor, whole->from, whole->to, pieces);
    if (run.count == 1) {
        forest tree = segment_forest(&index->segments[whole->part]);
        forest_node node;
        TRY(forest_get(job, &tree, run.first, &node));
        if (!node.children && node.first >= segment_leaf_count(&index->segments[whole->part]))
            return region_fail(job, &tree.nodes);
        if (!node.children)
            return add_range(job, cursor, leaf_start(index, whole->part, node.first),
                             leaf_start(index, whole->part, node.first + UINT64_C(1)), pieces);
        run = (forest_run){node.first, node.children};
    }
    for (uint32_t done = 0; done < run.count;) {
        uint32_t count = done == 2 && run.count > 4 ? run.count - 4 : 1;
        TRY(add_run(job, cursor, whole->part, (forest_run){run.first + done, count}, pieces));
        done += count;
    }
    return EDUCE_OK;
}
