/* Splits a program in two. What looks only a short way runs on each span, in parallel. The rest,
 * which is little work at one bit a position, runs as the spans are committed. Automata are much
 * work, so they are run ahead on each span and only checked then. */
#include "rule/stream/stream.h"

#include "rule/stream/foresight.h"

enum {
    LETTER_MARGIN = 1024,
    STEP_PER_NODE = 4, /* each operation has a fixed cost for each span */
    LARGE_SPAN = 256 << 10,
    WORKING_BITS = 256 << 20 /* in one span of all the tapes or outputs together */
};

typedef struct {
    const window_program *windows;
    stream_sink sink;
    value_table *values;
    stream_flow *flow; /* NULL if the windows are the whole program */
    VEC(window_scratch) scratches;
    VEC(stream_foresight) foresights; /* none unless threads can share the automata */
} stream_pass;

void stream_program_init(stream_program *program, formula_store *store, educe_data *data,
                         uint64_t max_states) {
    *program = (stream_program){.windows.graph.job = store->job, .data = data};
    program->lower = (lowering){
        .graph = &program->windows.graph, .store = store, .data = data, .max_states = max_states};
}

void stream_program_release(stream_program *program) {
    window_program_release(&program->windows);
    lowering_release(&program->lower);
    free(program->outputs.items);
    stream_values_release(&program->values);
}

educe_status stream_add(stream_program *program, const formula *added) {
    stream_graph *graph = &program->windows.graph;
    stream_signal signal = lower_formula(&program->lower, added);
    TRY(graph->status);
    return VEC_PUSH(graph->job, program->outputs, signal);
}

static void release_pass(stream_pass *pass) {
    flow_free(pass->flow);
    for (size_t i = 0; i < pass->scratches.count; i++)
        window_scratch_release(&pass->scratches.items[i]);
    free(pass->scratches.items);
    for (size_t i = 0; i < pass->foresights.count; i++)
        foresight_release(&pass->foresights.items[i]);
    free(pass->foresights.items);
}

/* Margins are scanned twice, which is cheap only where a position is a letter. */
static int64_t affordable_margin(educe_unit unit) {
    return unit == EDUCE_UNIT_BYTE || unit == EDUCE_UNIT_CHAR || unit == EDUCE_UNIT_BASE
               ? LETTER_MARGIN
               : 0;
}

/* Flags the nodes that a span and its margins decide. */
static educe_status find_local(educe_job *job, const stream_program *program, bool *local) {
    const stream_graph *graph = &program->windows.graph;
    int64_t margin = affordable_margin(educe_data_get_unit(program->data));
    AUTO_FREE window_range *reaches = NULL;
    TRY(ALLOCATE(job, reaches, graph_size(graph)));
    for (uint32_t number = 0; number < graph_size(graph); number++) {
        const graph_node *node = graph_at(graph, number);
        window_range *reach = &reaches[number];
        local[number] =
            node->operation < NODE_MACHINE && (node->operation != NODE_TALLY || node->horizon);
        for (size_t i = 0; i < node->input_count; i++) {
            window_range read = window_input_range(node, i, reaches[node->inputs[i].node]);
            *reach = (window_range){MIN(reach->low, read.low), MAX(reach->high, read.high)};
            local[number] &= local[node->inputs[i].node];
        }
        local[number] &= -reach->low <= margin && reach->high <= margin;
    }
    return EDUCE_OK;
}

static educe_status split(educe_job *job, stream_program *program, stream_pass *pass) {
    window_program *windows = &program->windows;
    const signal_list *outputs = &program->outputs;
    AUTO_FREE bool *local = NULL;
    TRY(ALLOCATE(job, local, graph_size(&windows->graph)));
    TRY(find_local(job, program, local));
    bool all_local = true;
    for (size_t i = 0; i < outputs->count; i++)
        all_local &= local[outputs->items[i].node] && !outputs->items[i].offset;
    if (all_local)
        TRY(VEC_APPEND(job, windows->outputs, outputs->items, outputs->count));
    else
        TRY(flow_new(job, &windows->graph, outputs, local, &program->values, pass->sink,
                     &windows->outputs, &pass->flow));
    return window_schedule(job, windows);
}

static educe_status work(educe_job *job, void *context, unsigned worker,
                         const sequence_span *span) {
    stream_pass *pass = context;
    const window_program *windows = pass->windows;
    window_scratch *scratch = &pass->scratches.items[worker];
    TRY(window_run(job, windows, span, scratch));
    if (!pass->foresights.count)
        return EDUCE_OK;
    return foresight_run(job, &pass->foresights.items[worker], &windows->graph, &windows->outputs,
                         scratch->planes.items, span->count);
}

static educe_status commit(educe_job *job, void *context, unsigned worker,
                           const sequence_span *span) {
    stream_pass *pass = context;
    const uint64_t *const *planes = pass->scratches.items[worker].planes.items;
    machine_guess *guesses = pass->foresights.count ? pass->foresights.items[worker].guesses : NULL;
    if (pass->flow)
        TRY(flow_note_pace(job, pass->flow, span->rushed));
    return pass->flow ? flow_feed(job, pass->flow, worker, planes, span->count, guesses)
                      : pass->sink.take(job, pass->sink.context, span->first, span->count, planes);
}

static educe_status preview(educe_job *job, void *context, unsigned worker,
                            const sequence_span *span) {
    stream_pass *pass = context;
    window_scratch *scratch = &pass->scratches.items[worker];
    if (span->count)
        TRY(window_run(job, pass->windows, span, scratch));
    const uint64_t *const *planes = scratch->planes.items;
    if (pass->flow)
        TRY(flow_note_pace(job, pass->flow, span->rushed));
    return pass->flow ? flow_preview(job, pass->flow, planes, span->count)
                      : pass->sink.preview(job, pass->sink.context, span->first, span->count,
                                           span->count, planes);
}

static educe_status examine_block(educe_job *job, void *context, unsigned worker,
                                  sequence_block *block) {
    return value_table_examine(job, ((stream_pass *)context)->values, worker, block);
}

static educe_status commit_block(educe_job *job, void *context, unsigned worker,
                                 sequence_block *block) {
    return value_table_commit(job, ((stream_pass *)context)->values, worker, block);
}

bool stream_is_live(const educe_data *data) {
    return sequence_is_live(data) && !sequence_is_rearranged(data) &&
           !affordable_margin(educe_data_get_unit(data));
}

/* A span is usually all that a worker has read, unless the program has too many planes for that. */
static void choose_span_sizes(const stream_pass *pass, sequence_scan_request *scan) {
    size_t usual = sequence_span_size(scan->tests, scan->before, scan->after, 512);
    size_t planes = pass->flow ? flow_stage_count(pass->flow) : pass->windows->outputs.count;
    scan->span_size = MAX(2 * usual, (size_t)LARGE_SPAN);
    while (scan->span_size > 512 && scan->span_size * planes > WORKING_BITS)
        scan->span_size /= 2;
    /* A reader has the text at hand only for the positions that are not left over for later. */
    size_t worthwhile =
        scan->reader ? STEP_PER_NODE * graph_size(&pass->windows->graph) : usual / 4;
    scan->span_step = 64;
    while (scan->span_step <
           MIN(scan->span_size, MAX(MIN(worthwhile, usual / 4), scan->before + scan->after)))
        scan->span_step *= 2;
}

educe_status stream_run(educe_job *job, stream_program *program, const stream_request *request) {
    const window_program *windows = &program->windows;
    TRY(windows->graph.status);
    AUTO(release_pass)
    stream_pass pass = {
        .windows = windows, .sink = request->sink, .values = &program->values.table};
    program->values = (stream_values){.table = {.data = program->data, .graph = &windows->graph},
                                      .live = request->clocked && stream_is_live(program->data),
                                      .explains = program->lower.explains};
    TRY(split(job, program, &pass));
    TRY(VEC_RESIZE(job, pass.scratches, job->threads));
    if (job->threads > 1 && pass.flow && windows->graph.machines.count)
        TRY(VEC_RESIZE(job, pass.foresights, job->threads));
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    TRY(sequence_tests_new(job, program->data, windows->tests, windows->test_count, &tests));
    sequence_scan_request scan = {.tests = tests,
                                  .before = windows->before,
                                  .after = windows->after,
                                  .span_size = request->span_size,
                                  .work = work,
                                  .commit = commit,
                                  .context = &pass,
                                  .stage = "matching",
                                  .reader = request->reader,
                                  .map = request->map};
    if (request->sink.preview && stream_is_live(program->data))
        scan.pause = preview;
    if (pass.values->width) {
        TRY(value_table_begin(job, pass.values, tests));
        scan.examine_block = examine_block;
        scan.commit_block = commit_block;
    }
    if (!scan.span_size)
        choose_span_sizes(&pass, &scan);
    TRY(sequence_scan(job, program->data, &scan, NULL));
    return pass.flow ? flow_finish(job, pass.flow) : EDUCE_OK;
}
