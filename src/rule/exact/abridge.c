#include "rule/exact/abridge.h"

typedef struct {
    postings all;
    const term_list *letters;
    vec_u64 *kept;
} abridger;

/* `depth` is 2 for a whole stretch, and 1 between its landmarks. */
static educe_status keep_stretch(educe_job *job, const abridger *a, uint64_t begin, uint64_t end,
                                 unsigned depth) {
    if (begin >= end || !depth)
        return EDUCE_OK;
    if (a->kept->count > EDUCE_EXACT_MAX_POSITIONS)
        return job_fail(job, EDUCE_LIMIT,
                        "with quantifiers, the exact search takes at most %d positions",
                        EDUCE_EXACT_MAX_POSITIONS);
    AUTO_FREE vec_u64 landmarks = {0};
    bool is_short = end - begin <= 2 * a->letters->count;
    for (uint64_t ordinal = begin; is_short && ordinal < end; ordinal++)
        TRY(VEC_PUSH(job, landmarks, ordinal));
    for (size_t i = 0; !is_short && i < a->letters->count; i++) {
        uint64_t ends[2];
        TRY(postings_ends(job, &a->all, &a->letters->items[i]->list, begin, end, ends));
        TRY(VEC_APPEND(job, landmarks, ends, ends[0] == POSTINGS_NONE ? 0 : 2));
    }
    vec_u64_sort_unique(&landmarks);
    for (size_t i = 0; i < landmarks.count; begin = landmarks.items[i++] + 1) {
        TRY(keep_stretch(job, a, begin, landmarks.items[i], depth - 1));
        TRY(VEC_PUSH(job, *a->kept, landmarks.items[i]));
    }
    return job_check(job);
}

educe_status abridge(educe_job *job, const educe_learn_index *index, const term_list *letters,
                     const vec_u64 *points, vec_u64 *kept, vec_u64 *record_starts) {
    abridger a = {learn_index_postings(index), letters, kept};
    uint64_t total = sequence_count(index->data);
    for (size_t next = 0, done = 0; done < total;) {
        uint64_t first = total, end = total;
        if (next < points->count)
            TRY(learn_index_record(job, index, points->items[next], &first, &end));
        if (done < first) {
            TRY(VEC_PUSH(job, *record_starts, kept->count));
            TRY(VEC_PUSH(job, *kept, done));
        }
        if (first < end)
            TRY(VEC_PUSH(job, *record_starts, kept->count));
        for (; next < points->count && points->items[next] < end;
             first = points->items[next++] + 1) {
            TRY(keep_stretch(job, &a, first, points->items[next], 2));
            TRY(VEC_PUSH(job, *kept, points->items[next]));
        }
        TRY(keep_stretch(job, &a, first, end, 2));
        done = end;
    }
    return EDUCE_OK;
}
