/* Turns pieces into spans. The planes of each piece are appended to a pending buffer, until one
 * completes a span and its margins. Its worker then joins the two in a buffer of its own, which so
 * stays in one core's cache, and leaves pending only the part that later spans still need. */
#include "rule/sequence/access/file_scan.h"

#include "rule/sequence/access/reader_state.h"
#include "rule/sequence/data/survey.h"
#include "rule/sequence/kernels/bit_ranges.h"
#include "rule/sequence/values/block.h"

typedef struct {
    _Alignas(64) seq_evaluator evaluator;
    seq_buffer batch;
    uint64_t first, end; /* of the batch's spans */
    uint64_t known;      /* the end of the positions in it */
    bool last;
    seq_block block;
    uint64_t block_first;
    seq_buffer provisional; /* what was pending at a pause, from the ordinal `paused_at` */
    uint64_t paused_at;
    bool rushed;
} scan_worker;

typedef struct {
    const sequence_scan_request *request;
    const sequence_tests *tests;
    const seq_stages *watcher;
    size_t lead, trail;
    scan_worker *workers;
    unsigned worker_count;
    seq_buffer pending;
    uint64_t next;  /* where the next span starts */
    uint64_t known; /* the positions gathered */
    seq_clock_hand hand;
} scan_state;

static void scan_release(scan_state *scan) {
    for (unsigned i = 0; i < scan->worker_count; i++) {
        seq_evaluator_release(&scan->workers[i].evaluator);
        seq_buffer_release(&scan->workers[i].batch);
        seq_buffer_release(&scan->workers[i].provisional);
        seq_block_release(&scan->workers[i].block);
    }
    free(scan->workers);
    seq_buffer_release(&scan->pending);
}

static educe_status examine(educe_job *job, void *context, unsigned worker, const seq_file *file,
                            seq_piece *piece) {
    scan_state *scan = context;
    if (scan->watcher)
        TRY(scan->watcher->examine(job, scan->watcher->context, worker, file, piece));
    seq_evaluator *evaluator = &scan->workers[worker].evaluator;
    TRY(seq_watch_pending(job, scan->tests->data, piece));
    TRY(seq_evaluate(job, scan->tests, piece, evaluator));
    if (!piece->count || (!scan->request->examine_block && !scan->request->commit_block))
        return EDUCE_OK;
    seq_block *block = &scan->workers[worker].block;
    TRY(seq_block_begin(job, block, scan->tests->data, piece));
    block->shown.planes = scan->tests->count ? seq_buffer_plane(&evaluator->planes, 0) : NULL;
    block->shown.stride = evaluator->planes.stride;
    sequence_block_fn examine_block = scan->request->examine_block;
    return examine_block ? examine_block(job, scan->request->context, worker, &block->shown)
                         : EDUCE_OK;
}

static educe_status append_piece(educe_job *job, scan_state *scan, const scan_worker *worker,
                                 const seq_piece *piece, seq_buffer *to) {
    int64_t at = (int64_t)scan->known - to->base;
    size_t skipped = at < 0 ? MIN(piece->count, (size_t)-at) : 0;
    scan->known += piece->count;
    if (skipped == piece->count)
        return EDUCE_OK;
    TRY(seq_buffer_reserve(job, to, scan->tests->count, (size_t)at + piece->count));
    seq_evaluator_copy(&worker->evaluator, scan->tests, piece, skipped, piece->count - skipped, to,
                       (size_t)at + skipped);
    return EDUCE_OK;
}

/* Copies what is known from the margin before the next span on. */
static educe_status copy_known(educe_job *job, const scan_state *scan, const seq_buffer *from,
                               seq_buffer *to) {
    to->base = (int64_t)scan->next - (int64_t)scan->lead;
    size_t bits = (size_t)MAX((int64_t)scan->known - to->base, 0);
    TRY(seq_buffer_reserve(job, to, scan->tests->count, bits));
    for (size_t p = 0; p <= scan->tests->count && from->words; p++)
        memcpy(seq_buffer_plane(to, p), seq_buffer_plane(from, p) + (to->base - from->base) / 64,
               bits_words(bits) * sizeof(uint64_t));
    return EDUCE_OK;
}

static void take_spans(scan_state *scan, scan_worker *worker, uint64_t size) {
    worker->first = scan->next;
    worker->known = scan->known;
    worker->end = scan->next += size;
}

/* How many positions can be handed out as spans, once this many are known. */
static uint64_t count_ready(const scan_state *scan, uint64_t known) {
    /* One position beyond the margin proves that a span is not the last. */
    uint64_t usable = known - MIN(known, scan->next + scan->trail + 1);
    size_t step = scan->request->span_step;
    return usable - usable % (step ? step : scan->request->span_size);
}

static educe_status gather_planes(educe_job *job, scan_state *scan, scan_worker *worker,
                                  const seq_piece *piece) {
    uint64_t ready = count_ready(scan, scan->known + piece->count);
    worker->first = worker->end = 0;
    if (!ready)
        return append_piece(job, scan, worker, piece, &scan->pending);
    TRY(copy_known(job, scan, &scan->pending, &worker->batch));
    TRY(append_piece(job, scan, worker, piece, &worker->batch));
    take_spans(scan, worker, ready);
    return copy_known(job, scan, &worker->batch, &scan->pending);
}

static educe_status gather(educe_job *job, void *context, unsigned number, const seq_file *file,
                           seq_piece *piece) {
    scan_state *scan = context;
    scan_worker *worker = &scan->workers[number];
    if (scan->watcher)
        TRY(scan->watcher->gather(job, scan->watcher->context, number, file, piece));
    worker->block_first = scan->known;
    worker->rushed = piece->rushed;
    TRY(gather_planes(job, scan, worker, piece));
    if (!piece->paused)
        return EDUCE_OK;
    worker->paused_at = scan->next;
    worker->known = scan->known;
    return copy_known(job, scan, &scan->pending, &worker->provisional);
}

static size_t batch_bits(const scan_state *scan, const scan_worker *worker) {
    return scan->lead + bits_words(worker->end - worker->first) * 64 + scan->trail;
}

static educe_status deliver(educe_job *job, const scan_state *scan, unsigned number, uint64_t first,
                            sequence_span_fn receive) {
    const scan_worker *worker = &scan->workers[number];
    size_t count = MIN(scan->request->span_size, worker->end - first);
    sequence_span span = seq_buffer_span(&worker->batch, scan->tests->count, first, count);
    span.last = worker->last && first + count == worker->end;
    span.rushed = worker->rushed || worker->last;
    return receive ? receive(job, scan->request->context, number, &span) : EDUCE_OK;
}

static educe_status work(educe_job *job, void *context, unsigned number, const seq_file *file,
                         seq_piece *piece) {
    (void)file, (void)piece;
    const scan_state *scan = context;
    const scan_worker *worker = &scan->workers[number];
    if (worker->first == worker->end)
        return EDUCE_OK;
    seq_buffer_finish(&worker->batch, scan->tests, batch_bits(scan, worker), worker->known, false);
    return deliver(job, scan, number, worker->first, scan->request->work);
}

/* A batch seldom has more than one span. */
static educe_status commit_spans(educe_job *job, const scan_state *scan, unsigned number) {
    const scan_worker *worker = &scan->workers[number];
    for (uint64_t first = worker->first; first < worker->end; first += scan->request->span_size) {
        if (first != worker->first)
            TRY(deliver(job, scan, number, first, scan->request->work));
        TRY(deliver(job, scan, number, first, scan->request->commit));
    }
    return EDUCE_OK;
}

static educe_status announce_pause(educe_job *job, const scan_state *scan, unsigned number) {
    scan_worker *worker = &scan->workers[number];
    size_t count = worker->known - MIN(worker->known, worker->paused_at);
    size_t bits = scan->lead + bits_words(count) * 64 + scan->trail;
    TRY(seq_buffer_reserve(job, &worker->provisional, scan->tests->count, bits));
    seq_buffer_finish(&worker->provisional, scan->tests, bits, worker->known, false);
    sequence_span span =
        seq_buffer_span(&worker->provisional, scan->tests->count, worker->paused_at, count);
    span.rushed = worker->rushed;
    return scan->request->pause(job, scan->request->context, number, &span);
}

static educe_status commit(educe_job *job, void *context, unsigned number, const seq_file *file,
                           seq_piece *piece) {
    scan_state *scan = context;
    scan_worker *worker = &scan->workers[number];
    if (scan->request->commit_block && piece->count) {
        TRY(seq_block_place(job, &worker->block, &scan->hand, worker->block_first));
        TRY(scan->request->commit_block(job, scan->request->context, number, &worker->block.shown));
    }
    bool paused = piece->paused;
    sequence_reader *reader = scan->request->reader;
    if (reader)
        seq_lend_piece(reader, file, piece);
    educe_status status = commit_spans(job, scan, number);
    if (status == EDUCE_OK && paused)
        status = announce_pause(job, scan, number);
    if (reader)
        seq_end_loan(reader);
    return status;
}

static educe_status flush(educe_job *job, scan_state *scan) {
    if (scan->known <= scan->next)
        return EDUCE_OK;
    scan_worker *worker = &scan->workers[0];
    worker->last = true;
    TRY(copy_known(job, scan, &scan->pending, &worker->batch));
    take_spans(scan, worker, scan->known - scan->next);
    TRY(seq_buffer_reserve(job, &worker->batch, scan->tests->count, batch_bits(scan, worker)));
    TRY(work(job, scan, 0, NULL, NULL));
    return commit_spans(job, scan, 0);
}

static educe_status find_resume(educe_job *job, scan_state *scan, const seq_file *file,
                                uint64_t *resume) {
    if (scan->pending.base <= 0)
        return EDUCE_OK;
    seq_mark mark;
    TRY(seq_marks_find(job, &file->marks, SEQ_BY_PLACE, (uint64_t)scan->pending.base, resume));
    TRY(seq_marks_get(job, &file->marks, *resume, &mark));
    scan->known = *resume ? mark.place : 0;
    return scan->known <= (uint64_t)scan->pending.base ? EDUCE_OK
                                                       : region_fail(job, &file->marks.stored);
}

educe_status seq_scan_files(educe_job *job, educe_data *data, const sequence_scan_request *request,
                            const seq_stages *watcher, uint64_t *count) {
    AUTO(scan_release)
    scan_state scan = {.request = request,
                       .tests = request->tests,
                       .watcher = watcher,
                       .lead = seq_lead_bits(request->before),
                       .trail = request->after,
                       .next = request->start};
    scan.pending.base = (int64_t)scan.next - (int64_t)scan.lead;
    TRY(memory_allocate_aligned(job, &scan.workers, job->threads * sizeof *scan.workers));
    for (; scan.worker_count < job->threads; scan.worker_count++)
        scan.workers[scan.worker_count] = (scan_worker){0};

    bool maps = request->map || request->stamp;
    seq_pass pass = {.stages = {examine, gather, work, commit, &scan},
                     .title = request->stage ? request->stage : "reading",
                     .chunk_bytes = seq_chunk_bytes(scan.tests),
                     .sieve = scan.tests->first_sieve,
                     .lookahead = scan.tests->lookahead,
                     .marks = maps || request->reader,
                     .pauses = request->pause,
                     .names = maps,
                     .stamp = request->stamp};
    size_t first = request->one_part ? request->part : 0;
    TRY(find_resume(job, &scan, &data->files[first], &pass.resume));
    for (size_t i = first; i < (request->one_part ? first + 1 : data->file_count); i++) {
        if (!request->one_part)
            data->files[i].first = scan.known;
        TRY(seq_pass_run(job, data, &data->files[i], &pass));
    }
    *count = scan.known;
    if (scan.known && !request->one_part)
        TRY(seq_check_pending(job, data, true));
    return flush(job, &scan);
}
