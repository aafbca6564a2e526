#include "rule/sequence/data/pass.h"

#include "base/parallel.h"
#include "rule/sequence/data/turn.h"

enum {
    READ_GATE, /* only for streams */
    CUT_GATE,
    GATHER_GATE,
    COMMIT_GATE
};

enum {
    HEADROOM = 4096 /* before a chunk, for the usual carry */
};

/* How long input may lie before a pause is called, in seconds. A pipe that is fed as fast as it is
 * read runs dry all the time, so pausing at once would make small pieces. */
static const double PAUSE_DELAY = 0.015;

/* Input that comes faster than this many bytes a second is more likely read from a file than
 * written as things happen. Such a rush is over after a lull, which with the next pause still lets
 * an answer come within 100 ms. */
static const double RUSH_RATE = 1e6, LULL = 0.03;

typedef struct {
    seq_turns turns;
    const seq_pass *pass;
    educe_data *data;
    seq_file *file;
    size_t chunk_bytes;
    uint64_t first_chunk, start, total_bytes, bytes_before;
    bool records_marks, collects_names, hashes, forgets;
    _Atomic uint64_t next_ticket, last_ticket;

    /* Behind the read gate. */
    uint64_t next_offset;
    double pause_due;  /* 0 if nothing has come since the last pause */
    double paid_until; /* when input at the RUSH_RATE would have caught up with what has come */

    /* Behind the cut gate. */
    vec_u8 carry;
    size_t next_attempt; /* at cutting a long carry: doubling keeps the work linear */
    unsigned section;

    bool start_pending; /* behind the gather gate */

    /* Behind the commit gate. */
    seq_mark reached;
    uint64_t name_mark; /* whose block has the last header seen */
    seq_fingerprint fingerprint;
} pass_state;

typedef struct {
    pass_state *state;
    unsigned number;
    uint64_t ticket;
    uint64_t offset; /* of its chunk */
    size_t size;
    bool at_end, paused, rushed;
    uint8_t *buffer;
    vec_u8 long_piece;
    seq_piece piece;
    seq_fingerprint fingerprint; /* of the chunk */
    bool finished;
} pass_worker;

static void worker_release(pass_worker *worker) {
    free(worker->buffer);
    free(worker->long_piece.items);
    seq_piece_release(&worker->piece);
}

/* The first chunk is one page, so that the others end just past a multiple of their size. A span of
 * bytes is then complete, margin and all, with little left over to copy. */
static size_t chunk_shift(const pass_state *state) {
    return state->chunk_bytes - MIN(state->chunk_bytes, SEQ_HASH_PAGE);
}

static void take_chunk(pass_worker *worker) {
    pass_state *state = worker->state;
    worker->ticket = atomic_fetch_add(&state->next_ticket, 1);
    uint64_t end =
        (state->first_chunk + worker->ticket + 1) * state->chunk_bytes - chunk_shift(state);
    worker->size = MIN(end, state->chunk_bytes);
    worker->offset = end - worker->size;
}

static bool take_turn(educe_job *job, pass_worker *worker, int gate) {
    worker->finished = !seq_turn_wait(job, &worker->state->turns, gate, worker->ticket);
    return !worker->finished;
}

static void note_pace(pass_worker *worker, size_t bytes) {
    pass_state *state = worker->state;
    double now = clock_seconds();
    if (bytes && !state->pause_due)
        state->pause_due = now + PAUSE_DELAY;
    state->paid_until =
        MIN(MAX(state->paid_until, now) + (double)bytes / RUSH_RATE, now + PAUSE_DELAY + LULL);
    worker->rushed = state->paid_until > now + PAUSE_DELAY;
}

/* A stream is decoded by one worker at a time, while the others work on their chunks. A chunk that
 * a pause cuts short leaves the rest to the next. */
static educe_status read_stream(educe_job *job, pass_worker *worker, uint8_t *bytes, size_t *got) {
    pass_state *state = worker->state;
    seq_source *source = &state->file->source;
    worker->offset = state->next_offset;
    worker->size = state->chunk_bytes - (worker->offset + chunk_shift(state)) % state->chunk_bytes;
    while (!atomic_load(&state->turns.stopped)) {
        size_t more;
        TRY(seq_source_take(job, source, worker->offset + *got, !state->forgets, bytes + *got,
                            worker->size - *got, &more, &worker->at_end));
        *got += more;
        if (state->pass->pauses)
            note_pace(worker, more);
        if (*got == worker->size || worker->at_end)
            break;
        double patience = state->pause_due ? state->pause_due - clock_seconds() : 1;
        worker->paused = patience <= 0;
        if (worker->paused) {
            state->pause_due = worker->rushed ? clock_seconds() + PAUSE_DELAY : 0;
            break;
        }
        TRY(seq_source_wait(job, source, patience));
    }
    state->next_offset += *got;
    return EDUCE_OK;
}

static educe_status read_chunk(educe_job *job, pass_worker *worker, size_t *got) {
    pass_state *state = worker->state;
    seq_file *file = state->file;
    if (!worker->buffer)
        TRY(memory_allocate_aligned(job, &worker->buffer,
                                    HEADROOM + state->chunk_bytes + SEQ_SLACK));
    uint8_t *bytes = worker->buffer + HEADROOM;
    uint64_t offset = worker->offset;
    *got = 0;
    worker->at_end = worker->paused = false;
    if (!seq_source_is_stream(&file->source)) {
        TRY(seq_source_read(job, &file->source, offset, bytes, worker->size, got));
        worker->at_end = *got < worker->size;
    } else if (take_turn(job, worker, READ_GATE)) {
        TRY(read_stream(job, worker, bytes, got));
        seq_turn_pass(&state->turns, READ_GATE);
    }
    worker->size = *got;
    memset(bytes + *got, 0, SEQ_SLACK);
    worker->fingerprint = (seq_fingerprint){0};
    if (state->hashes && offset + *got > file->hashed_pages) {
        size_t known = offset < file->hashed_pages ? file->hashed_pages - offset : 0;
        seq_fingerprint_add(&worker->fingerprint, seq_hash_page(state->data, file), offset + known,
                            bytes + known, *got - known);
    }
    return EDUCE_OK;
}

/* Puts the carry before the chunk's bytes. A long carry takes the bytes instead, and gives none
 * back until it is worth trying to cut it. */
static educe_status join_carry(educe_job *job, pass_worker *worker, uint8_t **bytes, size_t *size) {
    pass_state *state = worker->state;
    vec_u8 *carry = &state->carry;
    if (carry->count <= HEADROOM) {
        *bytes -= carry->count;
        *size += carry->count;
        if (carry->count)
            memcpy(*bytes, carry->items, carry->count);
        carry->count = 0;
        return EDUCE_OK;
    }
    TRY(VEC_RESERVE(job, *carry, carry->count + *size + SEQ_SLACK));
    memcpy(carry->items + carry->count, *bytes, *size + SEQ_SLACK);
    carry->count += *size;
    *size = 0;
    if (worker->at_end || worker->paused || carry->count >= state->next_attempt) {
        vec_u8 spare = {worker->long_piece.items, 0, worker->long_piece.capacity};
        worker->long_piece = *carry;
        *carry = spare;
        *bytes = worker->long_piece.items;
        *size = worker->long_piece.count;
    }
    return EDUCE_OK;
}

static educe_status cut_piece(educe_job *job, pass_worker *worker, size_t got) {
    pass_state *state = worker->state;
    seq_piece *piece = &worker->piece;
    uint64_t offset = worker->offset;
    size_t skipped = offset < state->start ? MIN(got, state->start - offset) : 0,
           size = got - skipped;
    uint8_t *bytes = worker->buffer + HEADROOM + skipped;
    TRY(join_carry(job, worker, &bytes, &size));
    seq_piece_begin(piece, &state->file->layout, job->kernels, bytes, size, state->section);
    piece->sieve = state->pass->sieve;
    piece->paused = worker->paused;
    piece->rushed = worker->rushed || worker->at_end;
    if (worker->at_end)
        atomic_store(&state->last_ticket, worker->ticket);
    if (worker->at_end || !size)
        return EDUCE_OK;
    piece->size -= MIN(size, state->pass->lookahead);
    TRY(seq_piece_cut(job, piece, &state->section));
    size_t left = piece->lookahead = size - piece->size;
    TRY(seq_piece_check_rest(job, piece, left));
    state->next_attempt = MIN(2 * left, SEQ_MAX_ITEM_BYTES + 1);
    if (piece->size || bytes != worker->long_piece.items)
        return VEC_APPEND(job, state->carry, bytes + piece->size, left);
    vec_u8 spare = state->carry;
    state->carry = worker->long_piece;
    worker->long_piece = spare;
    piece->bytes = worker->buffer + HEADROOM;
    return EDUCE_OK;
}

static educe_status record_marks(educe_job *job, pass_state *state, const seq_piece *piece) {
    seq_file *file = state->file;
    const seq_mark *base = &state->reached;
    seq_mark mark = {.section = base->section, .starts_record = bits_get(piece->starts.items, 0)};
    for (bool more = true; more;) {
        seq_mark placed = mark;
        placed.offset += base->offset;
        placed.place += base->place;
        placed.line += base->line;
        placed.headers += base->headers;
        TRY(seq_backlog_append(job, &file->marks.recorded, &placed, sizeof placed));
        size_t next = mark.offset + state->data->mark_bytes;
        more = next + state->data->mark_bytes / 2 < piece->size &&
               seq_piece_next_mark(piece, next, &mark);
    }
    return EDUCE_OK;
}

static educe_status collect_names(educe_job *job, pass_state *state, const seq_piece *piece) {
    seq_file *file = state->file;
    for (size_t i = 0; i < piece->headers.count; i++) {
        uint64_t offset = state->reached.offset + piece->headers.items[i].begin;
        for (seq_mark next; state->name_mark + 1 < seq_marks_count(&file->marks);
             state->name_mark++) {
            TRY(seq_marks_get(job, &file->marks, state->name_mark + 1, &next));
            if (next.offset > offset)
                break;
        }
        TRY(seq_names_collect(job, &file->names, seq_header_name(piece, i), state->name_mark));
    }
    return EDUCE_OK;
}

static educe_status advance(educe_job *job, pass_worker *worker) {
    pass_state *state = worker->state;
    seq_file *file = state->file;
    seq_piece *piece = &worker->piece;
    piece->from = state->reached;
    if (state->records_marks && piece->size && !file->marks.computed)
        TRY(record_marks(job, state, piece));
    if (state->collects_names)
        TRY(collect_names(job, state, piece));
    state->reached.offset += piece->size;
    state->reached.place += piece->count;
    state->reached.line += piece->lines;
    state->reached.headers += piece->headers.count;
    state->reached.section = piece->section;
    piece->to = state->reached;
    if (state->records_marks)
        file->marks.end = state->reached;
    if (state->forgets)
        seq_source_forget(&file->source, worker->offset + worker->size);
    state->fingerprint.pages += worker->fingerprint.pages;
    state->fingerprint.tail += worker->fingerprint.tail;
    return EDUCE_OK;
}

static educe_status run_stage(educe_job *job, pass_worker *worker, seq_stage stage) {
    pass_state *state = worker->state;
    return stage ? stage(job, state->pass->stages.context, worker->number, state->file,
                         &worker->piece)
                 : EDUCE_OK;
}

static educe_status process_chunk(educe_job *job, pass_worker *worker) {
    pass_state *state = worker->state;
    const seq_stages *stages = &state->pass->stages;
    seq_piece *piece = &worker->piece;
    size_t got;
    piece->fault_line = 0;
    TRY(read_chunk(job, worker, &got));
    if (!take_turn(job, worker, CUT_GATE) || worker->ticket > atomic_load(&state->last_ticket))
        return EDUCE_OK;
    TRY(cut_piece(job, worker, got));
    seq_turn_pass(&state->turns, CUT_GATE);

    TRY(seq_piece_split(job, piece));
    TRY(run_stage(job, worker, stages->examine));
    if (!take_turn(job, worker, GATHER_GATE))
        return EDUCE_OK;
    piece->starts.items[0] |= state->start_pending;
    state->start_pending = bits_get(piece->starts.items, piece->count);
    TRY(run_stage(job, worker, stages->gather));
    seq_turn_pass(&state->turns, GATHER_GATE);

    TRY(run_stage(job, worker, stages->work));
    TRY(job_progress(job, state->pass->title,
                     state->bytes_before +
                         seq_source_progress(&state->file->source, worker->offset),
                     state->total_bytes));
    if (!take_turn(job, worker, COMMIT_GATE))
        return EDUCE_OK;
    TRY(advance(job, worker));
    TRY(run_stage(job, worker, stages->commit));
    if (worker->at_end)
        seq_turns_stop(&state->turns);
    seq_turn_pass(&state->turns, COMMIT_GATE);
    return EDUCE_OK;
}

static educe_status run_worker(educe_job *job, void *context, unsigned number, size_t task) {
    (void)task;
    pass_state *state = context;
    AUTO(worker_release) pass_worker worker = {.state = state, .number = number};
    while (!worker.finished && !atomic_load(&state->turns.stopped)) {
        take_chunk(&worker);
        if (worker.ticket > atomic_load(&state->last_ticket))
            break;
        /* A failure waits its turn too: the first in the file is reported, and knows its line. */
        if (process_chunk(job, &worker) != EDUCE_OK && take_turn(job, &worker, COMMIT_GATE)) {
            seq_turns_stop(&state->turns);
            return seq_piece_locate(job, &worker.piece, state->file->source.name,
                                    state->reached.line);
        }
    }
    return EDUCE_OK;
}

static educe_status find_start(educe_job *job, pass_state *state) {
    seq_marks *marks = &state->file->marks;
    const seq_layout *layout = &state->file->layout;
    uint64_t resume = state->pass->resume;
    state->reached = (seq_mark){.offset = layout->start,
                                .line = marks->computed ? 0 : layout->start_line,
                                .starts_record = layout->shape == SEQ_CONLL};
    if (resume)
        TRY(seq_marks_get(job, marks, resume, &state->reached));
    if (state->records_marks) {
        region kept = marks->stored;
        kept.size = marks->computed ? 0 : resume * sizeof(seq_mark);
        seq_marks_release(marks);
        marks->stored = kept;
        marks->end = state->reached;
    }
    state->start = state->reached.offset;
    state->section = state->reached.section;
    state->start_pending = state->reached.starts_record;
    uint64_t first = state->hashes ? MIN(state->start, state->file->hashed_pages) : state->start;
    state->first_chunk = (first + chunk_shift(state)) / state->chunk_bytes;
    state->next_offset = first;
    return EDUCE_OK;
}

static void measure(pass_state *state) {
    bool known = true;
    for (const seq_file *file = state->data->files;
         file < state->data->files + state->data->file_count; file++) {
        known &= file->source.kind != SEQ_SOURCE_PIPE;
        state->total_bytes += file->source.stamp.size;
        state->bytes_before += file < state->file ? file->source.stamp.size : 0;
    }
    state->total_bytes = known ? state->total_bytes : 0;
}

static size_t useful_workers(const educe_job *job, const pass_state *state) {
    const seq_source *source = &state->file->source;
    if (seq_source_is_stream(source) && !source->ended)
        return job->threads;
    uint64_t size = seq_source_is_stream(source) ? source->backlog.size : source->stamp.size;
    return MIN(job->threads, size / state->chunk_bytes / 2 + 1);
}

educe_status seq_pass_run(educe_job *job, educe_data *data, seq_file *file, const seq_pass *pass) {
    seq_source *source = &file->source;
    bool stamps = pass->stamp && !file->identity.known, stream = seq_source_is_stream(source);
    bool names = pass->names && seq_has_bases(&file->layout) && !pass->resume &&
                 !file->names.all_collected && !file->names.table.size;
    pass_state state = {.turns = SEQ_TURNS_INITIALIZER,
                        .pass = pass,
                        .data = data,
                        .file = file,
                        .chunk_bytes = pass->chunk_bytes ? pass->chunk_bytes : data->chunk_bytes,
                        .records_marks = pass->marks && !file->marks.complete,
                        .collects_names = names,
                        .hashes = stamps && !stream,
                        .forgets = !pass->marks && !file->marks.complete,
                        .last_ticket = UINT64_MAX,
                        .fingerprint.pages = file->identity.fingerprint.pages};
    if (names)
        seq_names_release(&file->names);
    bool settled = stamps && source->stamp.inode && seq_stamp_settle(&source->stamp) &&
                   (!file->hashed_pages || file->prefix_trusted);
    if (stamps)
        seq_source_rest(source); /* what was decoded before the stamp settled does not count */
    TRY(seq_source_restart(job, source));
    TRY(find_start(job, &state));
    measure(&state);
    educe_status status = parallel_for(job, useful_workers(job, &state), run_worker, &state);
    free(state.carry.items);
    TRY(status);

    file->marks.complete |= state.records_marks;
    file->names.all_collected |= state.collects_names;
    if (stamps && source->resumed)
        TRY(seq_fingerprint_file(job, source->fd, source->name, source->stamp.size, SEQ_HASH_PAGE,
                                 &source->fingerprint));
    if (stamps)
        file->identity = (seq_identity){
            .known = true,
            .stamp_trusted = settled && seq_stamp_is_current(&source->stamp, source->fd),
            .fingerprint = stream ? source->fingerprint : state.fingerprint};
    return data->file_count > 1 ? seq_source_settle(job, source) : EDUCE_OK;
}
