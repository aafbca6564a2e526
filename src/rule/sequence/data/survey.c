#include "rule/sequence/data/survey.h"

enum {
    FIRST_BYTES = 16 << 10,
    USUAL_BYTES = 256 << 10,
    PIPE_BYTES = 1 << 20
};

typedef struct {
    seq_look look;
    void *context;
    bool done, saw_any, missed_some;
    vec_u8 bytes;
    seq_piece piece;
} survey;

static void survey_release(survey *state) {
    free(state->bytes.items);
    seq_piece_release(&state->piece);
}

/* Leaves the piece with the whole positions at `from`, of which there may be none. */
static educe_status look_at(educe_job *job, survey *state, const seq_layout *layout, size_t size,
                            bool is_last, seq_mark *from) {
    seq_piece *piece = &state->piece, *plain;
    unsigned section = from->section;
    memset(state->bytes.items + size, 0, SEQ_SLACK);
    seq_piece_begin(piece, layout, job->kernels, state->bytes.items, size, section);
    if (!is_last)
        TRY(seq_piece_cut(job, piece, &section));
    TRY(seq_piece_check_rest(job, piece, size - piece->size));
    TRY(seq_piece_split(job, piece));
    TRY(seq_piece_plain(job, piece, &plain));
    if (piece->count && state->look)
        TRY(state->look(job, state->context, plain, &state->done));
    state->saw_any |= piece->count > 0;
    from->offset += piece->size;
    from->line += piece->lines;
    from->section = section;
    return EDUCE_OK;
}

/* `is_part`: the content goes on past the source's end. */
static educe_status walk(educe_job *job, survey *state, const seq_file *file, seq_source *source,
                         bool is_part, bool is_own) {
    seq_mark from = {.offset = file->layout.start, .line = file->layout.start_line};
    for (size_t size = FIRST_BYTES, got; !state->done;) {
        TRY(VEC_RESERVE(job, state->bytes, size + SEQ_SLACK));
        TRY(seq_source_read(job, source, from.offset, state->bytes.items, size, &got));
        if (look_at(job, state, &file->layout, got, got < size && !is_part, &from) != EDUCE_OK)
            return seq_piece_locate(job, &state->piece, file->source.name, from.line);
        if (got < size)
            break;
        if (is_own)
            seq_source_forget(source, from.offset);
        size = state->piece.size ? MIN(2 * size, (size_t)USUAL_BYTES)
                                 : MIN(2 * size, (size_t)SEQ_MAX_ITEM_BYTES + 1);
        TRY(job_progress(job, "looking through the data", seq_source_progress(source, from.offset),
                         source->stamp.size));
    }
    return EDUCE_OK;
}

static educe_status survey_file(educe_job *job, survey *state, seq_file *file) {
    seq_source *source = &file->source;
    if (!seq_source_is_stream(source) || seq_source_is_kept(source))
        return walk(job, state, file, source, false, false);
    AUTO(seq_source_release) seq_source own = {.fd = -1};
    if (source->kind == SEQ_SOURCE_ARCHIVE) {
        seq_source_share(source, &own);
        if (source->is_xes)
            TRY(seq_source_read_as_xes(job, &own));
        return walk(job, state, file, &own, false, true);
    }
    AUTO_FREE uint8_t *start = NULL;
    size_t size;
    bool whole;
    TRY(memory_allocate_aligned(job, &start, PIPE_BYTES));
    TRY(seq_source_peek(job, source, 0, start, PIPE_BYTES, &size, &whole));
    seq_source_from_memory(start, size, source->name, &own);
    state->missed_some |= !whole;
    return walk(job, state, file, &own, !whole, false);
}

educe_status seq_await_line(educe_job *job, seq_file *file, uint64_t line, uint64_t *end) {
    AUTO(survey_release) survey state = {0};
    seq_mark from = {.offset = file->layout.start, .line = file->layout.start_line};
    bool ended = false;
    for (size_t size = USUAL_BYTES, got; from.line <= line && !ended;) {
        TRY(VEC_RESERVE(job, state.bytes, size + SEQ_SLACK));
        TRY(seq_source_take(job, &file->source, from.offset, true, state.bytes.items, size, &got,
                            &ended));
        if (look_at(job, &state, &file->layout, got, ended, &from) != EDUCE_OK)
            return seq_piece_locate(job, &state.piece, file->source.name, from.line);
        if (state.piece.size || ended)
            continue;
        if (got == size)
            size = MIN(2 * size, (size_t)SEQ_MAX_ITEM_BYTES + 1);
        else if (file->source.follower)
            break;
        else
            TRY(seq_source_wait(job, &file->source, 1));
    }
    *end = from.offset;
    return EDUCE_OK;
}

educe_status seq_survey(educe_job *job, educe_data *data, seq_look look, void *context,
                        seq_survey_end *end) {
    AUTO(survey_release)
    survey state = {.look = look, .context = context, .missed_some = data->files->source.whole};
    for (size_t i = 0; i < data->file_count && !state.done; i++)
        TRY(survey_file(job, &state, &data->files[i]));
    *end = state.done          ? SEQ_SURVEY_DONE
           : state.missed_some ? SEQ_SURVEY_SAW_PART
           : state.saw_any     ? SEQ_SURVEY_SAW_ALL
                               : SEQ_SURVEY_SAW_NOTHING;
    return EDUCE_OK;
}

educe_status seq_expect(educe_job *job, seq_expectation expectation) {
    seq_survey_end end;
    TRY(seq_survey(job, expectation.data, expectation.look, &expectation, &end));
    if (end == SEQ_SURVEY_SAW_PART)
        return VEC_APPEND(job, expectation.data->pending, &expectation, 1);
    return end == SEQ_SURVEY_SAW_ALL ? expectation.fail(job, &expectation) : EDUCE_OK;
}

educe_status seq_watch_pending(educe_job *job, educe_data *data, seq_piece *piece) {
    for (size_t i = 0; i < data->pending.count && piece->count; i++) {
        seq_expectation *expectation = &data->pending.items[i];
        bool met = atomic_load(&expectation->met);
        if (met)
            continue;
        seq_piece *plain;
        TRY(seq_piece_plain(job, piece, &plain));
        TRY(expectation->look(job, expectation, plain, &met));
        if (met)
            atomic_store(&expectation->met, true);
    }
    return EDUCE_OK;
}

educe_status seq_check_pending(educe_job *job, educe_data *data, bool watched) {
    size_t count = data->pending.count;
    data->pending.count = 0;
    for (size_t i = 0; i < count && !data->files->source.whole; i++) {
        const seq_expectation *expectation = &data->pending.items[i];
        if (!atomic_load(&expectation->met))
            TRY(watched ? expectation->fail(job, expectation) : seq_expect(job, *expectation));
    }
    return EDUCE_OK;
}
