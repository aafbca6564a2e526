/* Scans and preparation. Rearranged data is read in file order first, and its spans are then put
 * together from the stored planes. */
#include "base/bits.h"
#include "base/parallel.h"
#include "rule/sequence/access/arranged.h"
#include "rule/sequence/access/file_scan.h"
#include "rule/sequence/data/survey.h"
#include "rule/sequence/data/turn.h"
#include "rule/sequence/planes/tests.h"

static educe_status prepare_file(educe_job *job, educe_data *data, seq_file *file) {
    uint64_t size;
    if (!file->marks.complete && !file->marks.computed)
        return seq_pass_run(job, data, file,
                            &(seq_pass){.title = "reading", .marks = true, .names = true});
    TRY(seq_source_keep_all(job, &file->source, &size));
    if (!file->marks.complete)
        file->marks.end = (seq_mark){.offset = size, .place = size};
    file->marks.complete = true;
    return EDUCE_OK;
}

educe_status sequence_prepare(educe_job *job, educe_data *data) {
    if (data->prepared)
        return EDUCE_OK;
    TRY(seq_refuse_endless(job, data));
    if (sequence_is_rearranged(data))
        TRY(seq_arrange(job, data, NULL, NULL));
    uint64_t count = 0;
    for (seq_file *file = data->files; file < data->files + data->file_count; file++) {
        TRY(prepare_file(job, data, file));
        file->first = count;
        count += file->marks.end.place;
    }
    TRY(seq_check_pending(job, data, false));
    data->count = count;
    data->prepared = true;
    return EDUCE_OK;
}

typedef struct {
    seq_turns turns;
    const sequence_scan_request *request;
    uint64_t count;
    seq_buffer *buffers;
} rearranged_scan;

static educe_status work_on_span(educe_job *job, const rearranged_scan *scan, unsigned worker,
                                 uint64_t first, sequence_span *span) {
    const sequence_scan_request *request = scan->request;
    size_t count = MIN(request->span_size, scan->count - first),
           lead = seq_lead_bits(request->before);
    seq_buffer *buffer = &scan->buffers[worker];
    buffer->base = (int64_t)first - (int64_t)lead;
    TRY(seq_arranged_planes(job, request->tests, buffer,
                            lead + bits_words(count) * 64 + request->after));
    *span = seq_buffer_span(buffer, request->tests->count, first, count);
    span->last = first + count == scan->count;
    TRY(job_progress(job, request->stage ? request->stage : "reading", first, scan->count));
    return request->work ? request->work(job, request->context, worker, span) : EDUCE_OK;
}

static educe_status scan_span(educe_job *job, void *context, unsigned worker, size_t task) {
    rearranged_scan *scan = context;
    const sequence_scan_request *request = scan->request;
    sequence_span span;
    educe_status status = work_on_span(job, scan, worker, task * request->span_size, &span);
    if (!seq_turn_wait(job, &scan->turns, 0, task))
        return EDUCE_OK;
    if (status == EDUCE_OK && request->commit)
        status = request->commit(job, request->context, worker, &span);
    if (status != EDUCE_OK)
        seq_turns_stop(&scan->turns);
    seq_turn_pass(&scan->turns, 0);
    return status;
}

static educe_status scan_rearranged(educe_job *job, educe_data *data,
                                    const sequence_scan_request *request, uint64_t *count) {
    TRY(seq_arrange(job, data, request->tests, request));
    TRY(sequence_prepare(job, data));
    rearranged_scan scan = {SEQ_TURNS_INITIALIZER, request, data->count, NULL};
    TRY(ALLOCATE(job, scan.buffers, job->threads));
    size_t spans = (scan.count + request->span_size - 1) / request->span_size;
    educe_status status = parallel_for(job, spans, scan_span, &scan);
    for (unsigned i = 0; i < job->threads; i++)
        seq_buffer_release(&scan.buffers[i]);
    free(scan.buffers);
    *count = scan.count;
    return status;
}

educe_status sequence_scan(educe_job *job, educe_data *data, const sequence_scan_request *request,
                           uint64_t *count) {
    uint64_t unused;
    count = count ? count : &unused;
    if (MAX(request->before, request->after) > SEQUENCE_MAX_MARGIN)
        return job_fail(job, EDUCE_LIMIT, "a rule can reach at most %d positions to each side",
                        SEQUENCE_MAX_MARGIN);
    if (sequence_is_rearranged(data))
        return scan_rearranged(job, data, request, count);
    TRY(seq_scan_files(job, data, request, NULL, count));
    bool all_mapped =
        (request->map || request->stamp) && (!request->one_part || data->file_count == 1);
    return all_mapped ? sequence_prepare(job, data) : EDUCE_OK;
}
