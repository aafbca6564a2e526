/* People label a few screens of a file, not a random sample of it. A rule must get no credit for
 * merely finding those screens, so it is judged against the stretches that were looked at. They end
 * where the gap between two labels is far longer than chance would make it. */
#include "rule/learn/excerpt/excerpt.h"

#include <math.h>

enum {
    FEWEST_FOR_A_GAP = 8
};

/* The mean gap between ascending ranks, judged from the lower three quarters of the gaps so that
 * the jumps between stretches do not count. */
static educe_status typical_gap(educe_job *job, const vec_u64 *ranks, double *gap) {
    AUTO_FREE vec_u64 gaps = {0};
    for (size_t i = 1; i < ranks->count; i++)
        TRY(VEC_PUSH(job, gaps, ranks->items[i] - ranks->items[i - 1]));
    VEC_SORT(gaps, compare_u64);
    size_t quartile = gaps.count * 3 / 4;
    *gap = gaps.count ? (double)gaps.items[quartile] / log(4) : 0;
    return EDUCE_OK;
}

/* The ranks of the labels of one class, or of all for a negative `category`. */
static educe_status list_ranks(educe_job *job, const educe_data *data, const label_set *labels,
                               const vec_u32 *examples, int category, vec_u64 *ranks) {
    ranks->count = 0;
    for (size_t i = 0; i < examples->count; i++) {
        uint32_t example = examples->items[i];
        if (category < 0 || labels->marks.items[example].category == category)
            TRY(VEC_PUSH(job, *ranks, sequence_rank_of(data, labels->ordinals.items[example])));
    }
    VEC_SORT(*ranks, compare_u64);
    return EDUCE_OK;
}

educe_status learn_region_find(educe_job *job, const educe_data *data, const label_set *labels,
                               const vec_u32 *examples, learn_region *region) {
    /* A rare class comes in bursts, so the sparsest class sets the pace. */
    AUTO_FREE vec_u64 ranks = {0};
    double pace = 0;
    for (int category = 0; category < (int)MAX(labels->class_names.keys.count, 2); category++) {
        double gap;
        TRY(list_ranks(job, data, labels, examples, category, &ranks));
        TRY(typical_gap(job, &ranks, &gap));
        if (ranks.count >= FEWEST_FOR_A_GAP)
            pace = MAX(pace, gap);
    }
    TRY(list_ranks(job, data, labels, examples, -1, &ranks));
    uint64_t total = sequence_count(data);
    if (!ranks.count)
        TRY(VEC_PUSH(job, region->stretches, (learn_stretch){0, total}));
    if (pace == 0)
        TRY(typical_gap(job, &ranks, &pace));
    pace = ranks.count > 2 ? pace : (double)total;
    uint64_t longest = (uint64_t)(pace * (log((double)MAX(ranks.count, 1)) + 3));
    for (size_t first = 0, last = 0; first < ranks.count; first = ++last) {
        const uint64_t *rank = ranks.items;
        while (last + 1 < ranks.count && rank[last + 1] - rank[last] <= longest)
            last++;
        /* Where labels lie close, so does the edge: a stretch may cut a run of yeses short. */
        uint64_t before = (uint64_t)(pace / 2), after = before;
        if (last - first > 1) {
            before = MIN(before, (rank[first + 1] - rank[first]) / 2);
            after = MIN(after, (rank[last] - rank[last - 1]) / 2);
        }
        TRY(VEC_PUSH(job, region->stretches,
                     (learn_stretch){rank[first] - MIN(rank[first], before),
                                     MIN(rank[last] + after + 1, total)}));
    }
    for (size_t i = 0; i < region->stretches.count; i++)
        region->size += region->stretches.items[i].end - region->stretches.items[i].begin;
    return EDUCE_OK;
}

static int compare_with_stretch(const void *rank, const void *stretch) {
    uint64_t wanted = *(const uint64_t *)rank;
    const learn_stretch *within = stretch;
    return (wanted >= within->end) - (wanted < within->begin);
}

bool learn_region_holds(const learn_region *region, uint64_t rank) {
    return bsearch(&rank, region->stretches.items, region->stretches.count, sizeof(learn_stretch),
                   compare_with_stretch) != NULL;
}
