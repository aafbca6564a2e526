#include "grammar/auto/core/reserve.h"

enum {
    RESERVE_EVERY = 5
};

educe_status strings_pick_evenly(educe_job *job, const string_list *all, size_t count,
                                 uint64_t seed, string_list *picked) {
    rng random = {seed};
    for (size_t run = 0; run < count; run++) {
        size_t from = run * all->count / count, to = (run + 1) * all->count / count;
        TRY(VEC_PUSH(job, *picked, all->items[from + rng_below(&random, to - from)]));
    }
    return EDUCE_OK;
}

educe_status reserve_pick(educe_job *job, const string_list *all, uint64_t seed,
                          string_list *reserve) {
    return strings_pick_evenly(job, all, MIN(all->count / RESERVE_EVERY, (size_t)MAX_RESERVE), seed,
                               reserve);
}

educe_status reserve_leave_out(educe_job *job, const string_list *all, const string_list *reserve,
                               string_list *others) {
    for (size_t i = 0, held = 0; i < all->count; i++)
        if (held < reserve->count && !compare_strings(&all->items[i], &reserve->items[held]))
            held++;
        else
            TRY(VEC_PUSH(job, *others, all->items[i]));
    return EDUCE_OK;
}
