/* Each node writes to a tape, as far as the tapes of its inputs allow.
 *
 * A node that looks back carries its state along. One that looks ahead waits for a place where the
 * future no longer matters, such as a stop or the end of a record, and works backwards from there.
 * Such places are usually near, and tapes stay short. If not, they grow into temporary files, at
 * one bit a position, and the data is still read only once. */
#include "rule/stream/stages.h"

enum {
    MOST_STATE_MEBIBYTES = 256, /* tapes double as they grow, and so stay within a gigabyte */
    WORDS_BETWEEN_RESTS = 256 << 10,
    /* A rush is taken for a file, whose windows only its end closes. It may also never end, so
     * that lasts only as long as temporary files and a user's patience allow. */
    LONGEST_RUSH = 4 << 20,
    LONGEST_RUSH_SECONDS = 5,
    ROUND_WORDS = 8 << 10 /* when much is decided at once, it moves on in pieces of this size */
};

/* Readers may look before the first position and past the last one, and find zeros there. */
static void note_readers(stream_flow *flow, const stream_signal *signals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        stage *read = stage_of(flow, signals[i]);
        read->output.begin = MIN(read->output.begin, signals[i].offset >> 6);
        read->reach = MAX(read->reach, (signals[i].offset + 63) >> 6);
    }
}

static educe_status add_stages(educe_job *job, stream_flow *flow, const stream_graph *graph,
                               const bool *given, signal_list *sources) {
    uint32_t size = (uint32_t)graph_size(graph);
    AUTO_FREE bool *wanted = NULL;
    TRY(ALLOCATE(job, wanted, size));
    TRY(ALLOCATE(job, flow->stage_of, size));
    for (size_t i = 0; i < flow->outputs->count; i++)
        wanted[flow->outputs->items[i].node] = true;
    for (uint32_t number = size; number-- > 0;) {
        const graph_node *node = graph_at(graph, number);
        for (size_t i = 0; i < node->input_count && wanted[number] && !given[number]; i++)
            wanted[node->inputs[i].node] = true;
    }
    for (uint32_t number = 0; number < size; number++) {
        if (!wanted[number])
            continue;
        flow->stage_of[number] = (uint32_t)flow->stages.count;
        TRY(VEC_PUSH(job, flow->stages,
                     (stage){.node = given[number] ? NULL : graph_at(graph, number)}));
        if (given[number])
            TRY(VEC_PUSH(job, *sources, (stream_signal){.node = number}));
    }
    return EDUCE_OK;
}

/* What the stages must remember whatever the data: the bits that readers look back or ahead for,
 * and a counter for each residue of a step. */
static educe_status check_memory(educe_job *job, const stream_flow *flow) {
    size_t words = 0;
    for (const stage *each = flow->stages.items; each < flow->stages.items + flow->stages.count;
         each++) {
        const graph_node *node = each->node;
        words += (size_t)(each->reach - each->output.begin);
        if (node && node->stride)
            words += bits_words(node->stride) *
                     (size_t)(32 - __builtin_clz(node->number | node->modulus));
    }
    if (words * sizeof(uint64_t) >> 20 < MOST_STATE_MEBIBYTES)
        return EDUCE_OK;
    return job_fail(job, EDUCE_LIMIT, "the rule's offsets, windows and steps need more than %d MiB",
                    MOST_STATE_MEBIBYTES);
}

educe_status flow_new(educe_job *job, const stream_graph *graph, const signal_list *outputs,
                      const bool *given, stream_values *values, stream_sink sink,
                      signal_list *sources, stream_flow **out) {
    TRY(ALLOCATE(job, *out, 1));
    stream_flow *flow = *out;
    *flow = (stream_flow){.outputs = outputs, .sink = sink, .values = values};
    TRY(add_stages(job, flow, graph, given, sources));
    TRY(VEC_RESIZE(job, flow->planes, outputs->count));
    note_readers(flow, outputs->items, outputs->count);
    for (size_t i = 0; i < flow->stages.count; i++)
        if (flow->stages.items[i].node)
            note_readers(flow, flow->stages.items[i].node->inputs,
                         flow->stages.items[i].node->input_count);
    TRY(check_memory(job, flow));
    for (size_t i = 0; i < flow->stages.count; i++) {
        stage *each = &flow->stages.items[i];
        const graph_node *node = each->node;
        each->output.end = each->output.begin;
        each->output.memory_words = tape_share(flow->stages.count);
        TRY(tape_append(job, &each->output, NULL, (size_t)-each->output.begin));
        if (node && node->operation == NODE_TALLY)
            TRY(graph_restart_tally(job, node, &each->tally));
        if (node && node->operation == NODE_MACHINE)
            TRY(machine_runner_new(job, &graph->machines.items[node->number], node->input_count,
                                   &each->runner));
        if (node && node->operation >= NODE_COMPARE)
            TRY(stream_values_add(job, values, node, &each->valued));
    }
    return EDUCE_OK;
}

void flow_free(stream_flow *flow) {
    if (!flow)
        return;
    for (size_t i = 0; i < flow->stages.count; i++) {
        tape_release(&flow->stages.items[i].output);
        strided_release(&flow->stages.items[i].tally.strided);
        machine_runner_free(flow->stages.items[i].runner);
    }
    for (size_t i = 0; i < flow->spares.count; i++)
        tape_release(&flow->spares.items[i]);
    free(flow->spares.items);
    free(flow->stages.items);
    free(flow->stage_of);
    free(flow->views.items);
    free(flow->planes.items);
    free(flow->copies.items);
    free(flow->possible.items);
    free(flow);
}

size_t flow_stage_count(const stream_flow *flow) {
    return flow->stages.count;
}

static int64_t fed_words(const stream_flow *flow) {
    return (int64_t)bits_words(flow->positions);
}

/* Finds how many words of all these signals are known from word `from` on, and views them. */
static educe_status look(educe_job *job, stream_flow *flow, const stream_signal *signals,
                         size_t count, int64_t from, size_t *words) {
    int64_t end = fed_words(flow);
    for (size_t i = 0; i < count; i++)
        end = MIN(end, stage_of(flow, signals[i])->output.end - ((signals[i].offset + 63) >> 6));
    *words = (size_t)MAX(end - from, 0);
    TRY(VEC_RESIZE(job, flow->views, count));
    for (size_t i = 0; i < count && *words; i++) {
        int64_t offset = signals[i].offset;
        const tape *read = &stage_of(flow, signals[i])->output;
        flow->views.items[i] = (plane_view){tape_at(read, from + (offset >> 6)), offset & 63,
                                            signals[i].negated ? UINT64_MAX : 0};
    }
    return EDUCE_OK;
}

static void keep(stream_flow *flow, const stream_signal *signals, size_t count, int64_t from) {
    for (size_t i = 0; i < count; i++) {
        stage *read = stage_of(flow, signals[i]);
        read->needed = MIN(read->needed, from + (signals[i].offset >> 6));
    }
}

/* Keeps small the resident part of the tapes that are in files. */
static void touch(stream_flow *flow, size_t words) {
    flow->touched += words;
    if (flow->touched < WORDS_BETWEEN_RESTS)
        return;
    flow->touched = 0;
    for (size_t i = 0; i < flow->stages.count; i++)
        tape_rest(&flow->stages.items[i].output);
    if (!flow->values->table.rearranged)
        tape_rest(&flow->values->table.rows);
}

/* The words before the last reset, or before enough events that more could make no difference. */
static size_t settle_tally(stream_flow *flow, const graph_node *node, size_t words) {
    const plane_view *inputs = flow->views.items;
    for (uint64_t events = 0; words-- > 0;) {
        if (words % ROUND_WORDS == 0)
            touch(flow, ROUND_WORDS);
        uint64_t word = node->modulus ? 0 : plane_view_word(inputs[0], words);
        events += word ? (uint64_t)__builtin_popcountll(word) : 0;
        if (~plane_view_word(inputs[1], words) || (!node->modulus && events >= node->number))
            return words;
    }
    return 0;
}

/* Reduces `words` to those that are decided. After a failure, the next try waits until twice as
 * many are pending, so that the tries take linear time in all. */
static educe_status settle(educe_job *job, stream_flow *flow, stage *step, size_t *words) {
    bool ended = flow->ended && step->output.end + (int64_t)*words == fed_words(flow);
    size_t pending = *words;
    if (!ended && pending < 2 * step->undecided) {
        *words = 0;
        return EDUCE_OK;
    }
    if (step->runner)
        TRY(machine_settle(job, step->runner, flow->views.items, ended, words));
    else if (!ended && step->node->stride)
        TRY(strided_settle(job, &step->tally.strided, flow->views.items[0], flow->views.items[1],
                           words));
    else if (!ended)
        *words = settle_tally(flow, step->node, pending);
    step->undecided = pending - *words;
    return EDUCE_OK;
}

static educe_status tally_backwards(educe_job *job, stream_flow *flow, stage *step, uint64_t *out,
                                    size_t words) {
    TRY(graph_restart_tally(job, step->node, &step->tally));
    while (words > 0) {
        size_t size = MIN(words, (size_t)ROUND_WORDS);
        words -= size;
        plane_view inputs[] = {plane_view_moved(flow->views.items[0], 64 * (int64_t)words),
                               plane_view_moved(flow->views.items[1], 64 * (int64_t)words)};
        graph_apply(stream_kernels_for(job->kernels), step->node, out + words, inputs, size,
                    &step->tally);
        touch(flow, size);
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

/* A count that looks ahead is tried as seldom as `settle` tries, and in a file only at its end. */
static educe_status advance_valued(educe_job *job, stream_flow *flow, stage *step, size_t *words) {
    uint64_t first = 64 * (uint64_t)step->output.end;
    bool ended = flow->ended && step->output.end + (int64_t)*words == fed_words(flow);
    keyed_stretch stretch = {flow->views.items, first, MIN(64 * *words, flow->positions - first),
                             ended};
    bool waits = step->node->ahead && !ended;
    size_t pending = *words;
    if (waits && (!flow->values->live || flow->like_a_file || pending < 2 * step->undecided)) {
        *words = 0;
        return EDUCE_OK;
    }
    TRY(tape_reserve(job, &step->output, pending));
    TRY(VEC_RESERVE(job, flow->possible, waits ? pending : 0));
    uint64_t *sure = tape_at(&step->output, step->output.end);
    TRY(stream_values_run(job, flow->values, step->valued, &stretch, sure,
                          waits ? flow->possible.items : sure));
    if (waits)
        for (*words = 0; *words < pending && sure[*words] == flow->possible.items[*words];)
            ++*words;
    step->undecided = pending - *words;
    return EDUCE_OK;
}

/* Of the `known` words of its inputs, `words` are decided. */
static educe_status compute(educe_job *job, stream_flow *flow, stage *step, size_t known,
                            size_t words) {
    TRY(tape_reserve(job, &step->output, known));
    uint64_t *out = tape_at(&step->output, step->output.end);
    if (step->runner)
        return machine_run(job, step->runner, flow->views.items, words, out);
    if (step->node->ahead)
        return tally_backwards(job, flow, step, out, known);
    graph_apply(stream_kernels_for(job->kernels), step->node, out, flow->views.items, known,
                &step->tally);
    return EDUCE_OK;
}

static educe_status advance(educe_job *job, stream_flow *flow, stage *step, bool *moved) {
    const graph_node *node = step->node;
    size_t known;
    TRY(look(job, flow, node->inputs, node->input_count, step->output.end, &known));
    bool ahead = step->runner ? machine_looks_ahead(step->runner) : node->ahead;
    if (!ahead)
        known = MIN(known, (size_t)ROUND_WORDS);
    size_t words = known;
    if (step->valued && known)
        TRY(advance_valued(job, flow, step, &words));
    else if (ahead && known)
        TRY(settle(job, flow, step, &words));
    if (!words)
        return EDUCE_OK;
    if (!step->valued)
        TRY(compute(job, flow, step, known, words));
    step->output.end += (int64_t)words;
    *moved = true;
    return EDUCE_OK;
}

static educe_status deliver(educe_job *job, stream_flow *flow, bool *moved) {
    const signal_list *outputs = flow->outputs;
    size_t words;
    TRY(look(job, flow, outputs->items, outputs->count, flow->delivered, &words));
    words = MIN(words, (size_t)ROUND_WORDS);
    if (!words)
        return EDUCE_OK;
    TRY(VEC_RESERVE(job, flow->copies, outputs->count * words));
    for (size_t i = 0; i < outputs->count; i++) {
        plane_view view = flow->views.items[i];
        flow->planes.items[i] = view.words;
        if (view.shift || view.flip) {
            flow->planes.items[i] = flow->copies.items + i * words;
            stream_kernels_for(job->kernels)->copy(flow->copies.items + i * words, view, words);
        }
    }
    uint64_t first = 64 * (uint64_t)flow->delivered;
    flow->delivered += (int64_t)words;
    *moved = true;
    return flow->sink.take(job, flow->sink.context, first, MIN(64 * words, flow->positions - first),
                           flow->planes.items);
}

static void drop_what_was_read(stream_flow *flow) {
    for (size_t i = 0; i < flow->stages.count; i++)
        flow->stages.items[i].needed = INT64_MAX;
    keep(flow, flow->outputs->items, flow->outputs->count, flow->delivered);
    uint64_t first_row = flow->positions;
    for (size_t i = flow->stages.count; i-- > 0;) {
        stage *step = &flow->stages.items[i];
        if (step->node && !step->complete)
            keep(flow, step->node->inputs, step->node->input_count, step->output.end);
        if (step->valued)
            first_row =
                MIN(first_row, stream_values_leave(step->valued, 64 * (uint64_t)step->output.end));
        tape_drop(&step->output, step->needed);
    }
    value_table_drop(&flow->values->table, first_row);
}

static educe_status run_rounds(educe_job *job, stream_flow *flow) {
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < flow->stages.count; i++) {
            stage *step = &flow->stages.items[i];
            if (step->node && !step->complete)
                TRY(advance(job, flow, step, &moved));
            if (flow->ended && !step->complete && step->output.end == fed_words(flow)) {
                step->complete = true;
                TRY(tape_append(job, &step->output, NULL, (size_t)step->reach));
            }
        }
        TRY(deliver(job, flow, &moved));
        drop_what_was_read(flow);
        touch(flow, ROUND_WORDS);
        TRY(job_check(job));
    }
    return EDUCE_OK;
}

educe_status flow_note_pace(educe_job *job, stream_flow *flow, bool rushed) {
    if (!flow->values->live)
        return EDUCE_OK;
    double now = clock_seconds();
    if (!flow->rushed) {
        flow->rush_time = now;
        flow->rush_position = flow->positions;
    }
    bool was_like_a_file = flow->like_a_file;
    flow->rushed = rushed;
    flow->like_a_file = rushed && flow->positions - flow->rush_position < LONGEST_RUSH &&
                        now - flow->rush_time < LONGEST_RUSH_SECONDS;
    return was_like_a_file && !flow->like_a_file ? run_rounds(job, flow) : EDUCE_OK;
}

/* Writing to memory that another core wrote last costs more than the operations do. */
static educe_status change_worker(educe_job *job, stream_flow *flow, unsigned worker) {
    size_t count = flow->stages.count;
    TRY(VEC_RESIZE(job, flow->spares, MAX(flow->spares.count, (worker + 1) * count)));
    for (size_t i = 0; i < count; i++)
        TRY(tape_rehouse(job, &flow->stages.items[i].output,
                         &flow->spares.items[worker * count + i],
                         &flow->spares.items[flow->worker * count + i]));
    flow->worker = worker;
    return EDUCE_OK;
}

/* `start` is the word from which the guess counts. */
static educe_status meet_guess(educe_job *job, stream_flow *flow, stage *step, int64_t start,
                               machine_guess *guess) {
    size_t known, words = (size_t)(start - step->output.end) + guess->first;
    TRY(look(job, flow, step->node->inputs, step->node->input_count, step->output.end, &known));
    TRY(tape_reserve(job, &step->output, known));
    TRY(machine_meet_guess(job, step->runner, flow->views.items, guess, &words,
                           tape_at(&step->output, step->output.end)));
    step->output.end += (int64_t)words;
    step->undecided = 0;
    return EDUCE_OK;
}

educe_status flow_feed(educe_job *job, stream_flow *flow, unsigned worker,
                       const uint64_t *const *planes, size_t count, machine_guess *guesses) {
    if (worker != flow->worker)
        TRY(change_worker(job, flow, worker));
    for (size_t i = 0; i < flow->stages.count; i++)
        if (!flow->stages.items[i].node)
            TRY(tape_append(job, &flow->stages.items[i].output, *planes++, bits_words(count)));
    int64_t start = fed_words(flow);
    flow->positions += count;
    for (size_t i = 0; i < flow->stages.count && guesses; i++) {
        stage *step = &flow->stages.items[i];
        if (step->runner && guesses[step->node->number].verdicts.count)
            TRY(meet_guess(job, flow, step, start, &guesses[step->node->number]));
    }
    return run_rounds(job, flow);
}

educe_status flow_finish(educe_job *job, stream_flow *flow) {
    flow->ended = true;
    return run_rounds(job, flow);
}
