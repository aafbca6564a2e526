/* Each worker multiplies out the blocks of its spans in a monoid of its own, so that no look-up
 * takes a lock. The few elements that stand for whole blocks are then copied, by content and in
 * order, into the segment's monoid. */
#include "rule/index/indexer.h"

#include "rule/sequence/map.h"

enum {
    BLOCK_BYTES = 8192,
    /* Lines, rows and words have no fixed size, so their blocks start small and are joined. */
    SMALLEST_BLOCK = 64
};

typedef struct {
    monoid m;
    multiplier x;
    window_scratch scratch;
    map64 adopted;
    vec_u32 products;
} index_worker;

typedef struct {
    const educe_index *index;
    uint64_t block_size;
    monoid m;
    spool leaves; /* one for each whole block from `first_block` on */
    uint64_t first_block;
    index_worker *workers;
    unsigned worker_count;
} indexer;

static void release_workers(indexer *ix) {
    for (unsigned i = 0; i < ix->worker_count; i++) {
        index_worker *worker = &ix->workers[i];
        multiplier_release(&worker->x);
        monoid_release(&worker->m);
        window_scratch_release(&worker->scratch);
        map_release(&worker->adopted);
        free(worker->products.items);
    }
    ix->worker_count = 0;
}

static void indexer_release(indexer *ix) {
    release_workers(ix);
    free(ix->workers);
    spool_release(&ix->leaves);
    monoid_release(&ix->m);
}

static educe_status multiply_span(educe_job *job, void *context, unsigned number,
                                  const sequence_span *span) {
    const indexer *ix = context;
    const index_machine *machine = &ix->index->machine;
    index_worker *worker = &ix->workers[number];
    if (!worker->x.m) {
        TRY(machine_new_monoid(job, machine, &worker->m));
        worker->x.m = &worker->m;
        worker->x.plane_count = (unsigned)ix->index->letters.windows.outputs.count;
    }
    TRY(VEC_RESIZE(job, worker->products, span->count / ix->block_size));
    TRY(window_run(job, &ix->index->letters.windows, span, &worker->scratch));
    TRY(multiplier_load(job, &worker->x, worker->scratch.planes.items, span->count));
    return multiplier_blocks(job, &worker->x, ix->block_size, worker->products.count,
                             worker->products.items);
}

static educe_status adopt_span(educe_job *job, void *context, unsigned number,
                               const sequence_span *span) {
    (void)span;
    indexer *ix = context;
    index_worker *worker = &ix->workers[number];
    uint32_t *products = worker->products.items;
    for (size_t i = 0; i < worker->products.count; i++)
        TRY(monoid_adopt(job, &ix->m, &worker->m, &worker->adopted, products[i], &products[i]));
    return spool_append(job, &ix->leaves, products, worker->products.count * sizeof *products);
}

/* The blocks whose letters depend on nothing outside the first `positions` of the part. A margin
 * of at least one keeps out the first position, which starts a record only if it comes first. */
static uint64_t first_inner_block(const indexer *ix) {
    return (MAX(ix->index->letters.windows.before, 1) + ix->block_size - 1) / ix->block_size;
}

static uint64_t end_of_inner_blocks(const indexer *ix, uint64_t positions) {
    uint64_t margin = MAX(ix->index->letters.windows.after, 1);
    return positions > margin ? (positions - margin) / ix->block_size : 0;
}

/* Takes over the leaves that still hold, and tells where the scan goes on. */
static educe_status keep_leaves(educe_job *job, indexer *ix, const segment *earlier,
                                uint64_t stable, uint64_t *start) {
    uint64_t first = earlier->shape.first_block;
    uint64_t end = MIN(first + segment_leaf_count(earlier), end_of_inner_blocks(ix, stable));
    while (end * ix->block_size % 64)
        end--;
    if (end <= first)
        return EDUCE_OK;
    ix->first_block = first;
    *start = end * ix->block_size;
    forest tree = segment_forest(earlier);
    AUTO(map_release) map64 imported = {0};
    for (uint32_t leaf = 0; leaf < end - first; leaf++) {
        uint32_t number, element;
        forest_node node;
        TRY(job_check(job));
        TRY(forest_leaf(job, &tree, leaf, &number));
        TRY(forest_get(job, &tree, number, &node));
        TRY(segment_element(job, earlier, &ix->m, &imported, node.element, &element));
        TRY(spool_append(job, &ix->leaves, &element, sizeof element));
    }
    return EDUCE_OK;
}

/* Doubles the block size. A block without its partner is dropped. */
static educe_status join_blocks(educe_job *job, monoid *m, segment_shape *shape, uint32_t *leaves,
                                uint64_t *count) {
    uint64_t odd = shape->first_block % 2;
    *count = *count > odd ? (*count - odd) / 2 : 0;
    for (uint64_t i = 0; i < *count; i++)
        TRY(monoid_multiply(job, m, leaves[odd + 2 * i], leaves[odd + 2 * i + 1], &leaves[i]));
    shape->first_block = (shape->first_block + 1) / 2;
    shape->block_size *= 2;
    return EDUCE_OK;
}

static bool blocks_are_small(const segment_shape *shape, uint64_t part_bytes) {
    double bytes =
        (double)part_bytes / (double)MAX(shape->positions, 1) * (double)shape->block_size;
    return bytes < 0.75 * BLOCK_BYTES && shape->block_size < BLOCK_BYTES;
}

static educe_status finish(educe_job *job, indexer *ix, const indexer_request *request,
                           segment *made) {
    educe_data *data = ix->index->data;
    segment_shape *shape = &made->shape;
    shape->block_size = ix->block_size;
    shape->first_block = MAX(first_inner_block(ix), ix->first_block);
    uint64_t end = end_of_inner_blocks(ix, shape->positions);
    uint64_t count = ix->leaves.size && end > shape->first_block ? end - shape->first_block : 0;

    void *all;
    TRY(spool_view(job, &ix->leaves, &all));
    uint32_t *leaves = count ? (uint32_t *)all + (shape->first_block - ix->first_block) : NULL;
    while (!request->block_size &&
           blocks_are_small(shape, sequence_part_bytes(data, request->part)))
        TRY(join_blocks(job, &ix->m, shape, leaves, &count));
    if (request->to_store)
        TRY(sequence_map_write(job, data, request->part, &made->map));
    return segment_finish(job, &ix->m, leaves, count, made);
}

static uint64_t scan_block_size(const educe_data *data, const indexer_request *request) {
    if (request->earlier)
        return request->earlier->shape.block_size;
    if (request->block_size)
        return request->block_size;
    educe_unit unit = educe_data_get_unit(data);
    bool letters = unit == EDUCE_UNIT_BYTE || unit == EDUCE_UNIT_CHAR || unit == EDUCE_UNIT_BASE;
    return letters ? BLOCK_BYTES : SMALLEST_BLOCK;
}

educe_status indexer_run(educe_job *job, educe_index *index, indexer_request request) {
    AUTO(indexer_release)
    indexer ix = {.index = index, .block_size = scan_block_size(index->data, &request)};
    TRY(machine_new_monoid(job, &index->machine, &ix.m));
    TRY(ALLOCATE(job, ix.workers, job->threads));
    ix.worker_count = job->threads;

    const window_program *windows = &index->letters.windows;
    sequence_scan_request scan = {
        .tests = index->letters.tests,
        .before = windows->before,
        .after = windows->after,
        .span_size = sequence_span_size(index->letters.tests, windows->before, windows->after,
                                        MAX(ix.block_size * WALK_LANES, SMALLEST_BLOCK)),
        .work = multiply_span,
        .commit = adopt_span,
        .context = &ix,
        .stage = "indexing",
        .map = true,
        .stamp = request.to_store,
        .one_part = true,
        .part = request.part};
    if (index_keeps_planes(index))
        scan.work = scan.commit = NULL;
    else if (request.earlier)
        TRY(keep_leaves(job, &ix, request.earlier, request.stable, &scan.start));

    segment *made = &index->parts[request.part];
    TRY(sequence_scan(job, index->data, &scan, &made->shape.positions));
    index->scanned += made->shape.positions - scan.start;
    release_workers(&ix);
    return finish(job, &ix, &request, made);
}
