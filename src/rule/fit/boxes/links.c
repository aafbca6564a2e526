/* A parameter and its links form a family, whose places all follow from its anchor: the position of
 * the parameter itself. A link whose offset leaves the record stands with its parameter. The
 * anchors that suit a box are moved to the front of those that suit its parent, as in quicksort. */
#include "rule/fit/boxes/box.h"

static educe_status place_link(educe_job *job, const fit_problem *problem, int64_t offset,
                               uint32_t *places) {
    const educe_data *data = problem->index->data;
    int64_t total = (int64_t)index_positions(problem->index), first = 0, end = 0;
    for (int64_t ordinal = 0; ordinal < total; ordinal++) {
        if (ordinal == end) {
            first = ordinal;
            end = (int64_t)bits_next(problem->record_starts, (size_t)ordinal + 1, (size_t)total);
        }
        int64_t other = ordinal + offset;
        places[sequence_rank_of(data, (uint64_t)ordinal)] = (uint32_t)sequence_rank_of(
            data, (uint64_t)(other >= first && other < end ? other : ordinal));
        if (ordinal % (1 << 20) == 0)
            TRY(job_check(job));
    }
    return EDUCE_OK;
}

educe_status box_links_init(educe_job *job, box_space *space) {
    const link_list *all = &space->machine->links;
    box_links *links = &space->links;
    uint64_t total = index_positions(space->problem->index);
    if (!all->count)
        return EDUCE_OK;
    void *room;
    TRY(spool_zeroed(job, &links->store, 2 * all->count * total * sizeof(uint32_t), &room));
    for (size_t i = 0; i < all->count; i++) {
        links->places[i] = (uint32_t *)room + 2 * i * total;
        TRY(place_link(job, space->problem, all->items[i].offset, links->places[i]));
        uint32_t **anchors = &links->anchors[all->items[i].parameter];
        if (*anchors)
            continue;
        *anchors = links->places[i] + total;
        for (uint32_t position = 0; position < total; position++)
            (*anchors)[position] = position;
    }
    return EDUCE_OK;
}

/* `places` is NULL for the parameter itself. */
static void keep_inside(uint32_t *anchors, span32 *span, const uint32_t *places, const cell *c) {
    uint32_t kept = span->first;
    for (uint32_t i = span->first; i < span->end; i++) {
        uint32_t anchor = anchors[i];
        if ((places ? places[anchor] : anchor) - c->from.position < cell_size(c)) {
            anchors[i] = anchors[kept];
            anchors[kept++] = anchor;
        }
    }
    span->end = kept;
}

bool box_links_narrow(box_space *space, box *b, variable_set moved) {
    const index_machine *machine = space->machine;
    for (size_t i = 0; i < machine->links.count; i++) {
        uint32_t parameter = machine->links.items[i].parameter;
        variable_set own = machine_parameter(machine, parameter), link = machine_link(machine, i);
        uint32_t *anchors = space->links.anchors[parameter];
        span32 *span = &b->anchors[parameter];
        if (moved & own)
            keep_inside(anchors, span, NULL, box_cell_of(b, own));
        if (moved & link)
            keep_inside(anchors, span, space->links.places[i], box_cell_of(b, link));
        if (span->first == span->end)
            return false;
        moved &= ~own;
    }
    return true;
}
