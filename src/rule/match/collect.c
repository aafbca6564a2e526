/* Gathers all the batches of a match into one set of arrays. */
#include "base/arena.h"

#include <educe/match.h>

typedef struct {
    educe_matches visible; /* first, so that the two share an address */
    educe_job job;         /* for the callback, which may run on a worker thread */
    vec_u64 numbers;
    VEC(educe_match_run) runs;
    VEC(educe_match_hit) hits;
    arena names;
} match_collection;

static bool continues_run(const educe_match_run *last, const educe_match_run *next) {
    return last->file == next->file &&
           (last->record && next->record ? strcmp(last->record, next->record) == 0
                                         : last->record == next->record);
}

static educe_status append_batch(match_collection *all, const educe_match_batch *batch) {
    educe_job *job = &all->job;
    for (size_t i = 0; i < batch->run_count; i++) {
        educe_match_run run = batch->runs[i];
        run.end += all->numbers.count;
        if (all->runs.count && continues_run(&all->runs.items[all->runs.count - 1], &run)) {
            all->runs.items[all->runs.count - 1].end = run.end;
            continue;
        }
        if (run.record)
            TRY(ARENA_DUPLICATE(job, &all->names, run.record, run.record, strlen(run.record)));
        TRY(VEC_PUSH(job, all->runs, run));
    }
    if (batch->hits)
        TRY(VEC_APPEND(job, all->hits, batch->hits, batch->count));
    all->visible.count += batch->count;
    return VEC_APPEND(job, all->numbers, batch->numbers, batch->count * batch->arity);
}

static bool receive(void *all, const educe_match_batch *batch) {
    return append_batch(all, batch) == EDUCE_OK;
}

educe_status educe_match_collect(educe_job *job, const educe_rule *rule, educe_data *data,
                                 const educe_match_options *options, educe_matches **out) {
    match_collection *all;
    TRY(ALLOCATE(job, all, 1));
    job_init_worker(&all->job, job);
    educe_status status = educe_match_positions(job, rule, data, options, receive, all);
    if (all->job.error.status != EDUCE_OK)
        status = job_no_memory(job);
    if (status != EDUCE_OK) {
        educe_matches_free(&all->visible);
        return status;
    }
    all->visible.arity = MAX(educe_rule_instance_count(rule), 1);
    all->visible.numbers = all->numbers.items;
    all->visible.runs = all->runs.items;
    all->visible.run_count = all->runs.count;
    all->visible.hits = all->hits.items;
    *out = &all->visible;
    return EDUCE_OK;
}

void educe_matches_free(educe_matches *matches) {
    match_collection *all = (match_collection *)matches;
    if (!all)
        return;
    free(all->numbers.items);
    free(all->runs.items);
    free(all->hits.items);
    arena_release(&all->names);
    free(all);
}
