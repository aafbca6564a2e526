/* Reading a forest. It may come from a file, so every number is checked before it is followed. */
#include "rule/index/forest.h"

educe_status forest_get(educe_job *job, const forest *f, uint32_t number, forest_node *node) {
    const forest_node *stored;
    TRY(region_get(job, &f->nodes, (uint64_t)number * sizeof *stored, sizeof *stored, &stored));
    *node = *stored;
    if (node->children == 1 || (node->children && (uint64_t)node->first + node->children > number))
        return region_fail(job, &f->nodes);
    return EDUCE_OK;
}

educe_status forest_leaf(educe_job *job, const forest *f, uint32_t leaf, uint32_t *number) {
    const uint32_t *stored;
    TRY(region_get(job, &f->leaves, (uint64_t)leaf * sizeof *stored, sizeof *stored, &stored));
    *number = *stored;
    return EDUCE_OK;
}

/* One end of the range on its way up. */
typedef struct {
    uint32_t number, parent;
    bool whole; /* the node lies wholly in the range, and is not in the cover yet */
    forest_run runs[FOREST_MAX_HEIGHT];
    size_t count, climbed;
} climber;

static educe_status start_climbing(educe_job *job, const forest *f, uint32_t leaf, climber *end) {
    forest_node node;
    TRY(forest_leaf(job, f, leaf, &end->number));
    TRY(forest_get(job, f, end->number, &node));
    end->parent = node.parent;
    end->whole = true;
    end->count = end->climbed = 0;
    return EDUCE_OK;
}

/* Moves to the parent, and collects the siblings that lie inside the range. */
static educe_status climb(educe_job *job, const forest *f, climber *end, bool is_left) {
    forest_node parent;
    TRY(forest_get(job, f, end->parent, &parent));
    uint32_t before = end->number - parent.first;
    if (before >= parent.children || end->climbed++ == FOREST_MAX_HEIGHT)
        return region_fail(job, &f->nodes);
    forest_run inside =
        is_left ? (forest_run){end->number + !end->whole, parent.children - before - !end->whole}
                : (forest_run){parent.first, before + end->whole};
    end->whole = inside.count == parent.children;
    if (inside.count && !end->whole)
        end->runs[end->count++] = inside;
    end->number = end->parent;
    end->parent = parent.parent;
    return EDUCE_OK;
}

educe_status forest_cover_leaves(educe_job *job, const forest *f, uint32_t first, uint32_t last,
                                 forest_cover *cover) {
    climber left, right;
    TRY(start_climbing(job, f, first, &left));
    TRY(start_climbing(job, f, last, &right));
    /* Parents come after their children, so the lower one is not yet the common ancestor. */
    while (left.parent != right.parent) {
        bool is_left = left.parent < right.parent;
        TRY(climb(job, f, is_left ? &left : &right, is_left));
    }
    memcpy(cover->items, left.runs, left.count * sizeof *left.runs);
    cover->count = left.count;

    forest_run middle = {left.number + !left.whole, 0};
    uint32_t end = right.number + right.whole;
    if (end < middle.first)
        return region_fail(job, &f->nodes);
    middle.count = end - middle.first;
    if (middle.count == 2 && left.whole && right.whole) {
        /* They may be the two different children of a binary node. */
        cover->items[cover->count++] = (forest_run){middle.first++, 1};
        middle.count = 1;
    }
    if (middle.count)
        cover->items[cover->count++] = middle;
    while (right.count)
        cover->items[cover->count++] = right.runs[--right.count];
    return EDUCE_OK;
}
