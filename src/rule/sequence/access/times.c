/* The times of all positions, for random access. */
#include "rule/sequence/access/file_scan.h"
#include "rule/sequence/values.h"
#include "rule/sequence/values/clock.h"

static educe_status read_times(educe_job *job, void *context, unsigned worker,
                               sequence_block *block) {
    (void)context, (void)worker;
    return sequence_block_read_times(job, block, NULL);
}

static educe_status store_times(educe_job *job, void *context, unsigned worker,
                                sequence_block *block) {
    (void)worker;
    return spool_append(job, context, block->times, block->count * sizeof *block->times);
}

educe_status sequence_times(educe_job *job, educe_data *data, const int64_t **times,
                            size_t *column) {
    *times = NULL;
    *column = SEQUENCE_NO_COLUMN;
    bool exists;
    TRY(sequence_prepare(job, data));
    TRY(seq_clock_find(job, data, &exists));
    if (!exists)
        return EDUCE_OK;
    seq_clock *clock = data->clock;
    if (!clock->stored_times) {
        AUTO(sequence_tests_release) sequence_tests *none = NULL;
        TRY(sequence_tests_new(job, data, NULL, 0, &none));
        spool_release(&clock->times);
        sequence_scan_request request = {.tests = none,
                                         .span_size = sequence_span_size(none, 0, 0, 64),
                                         .examine_block = read_times,
                                         .commit_block = store_times,
                                         .context = &clock->times,
                                         .stage = "reading times",
                                         .map = true};
        TRY(seq_scan_files(job, data, &request, NULL, &(uint64_t){0}));
        void *view;
        TRY(spool_view(job, &clock->times, &view));
        clock->stored_times = view;
    }
    *times = clock->stored_times;
    if (clock->plan.key)
        *column = clock->plan.key->parts.items[0].column;
    return EDUCE_OK;
}
