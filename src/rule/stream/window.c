/* Runs the nodes in order, each over the span and as much of the margins as its readers need.
 *
 * Most spans hold no record boundary. The planes that guard each shift are then known to be
 * constant, so the guards cost nothing, and a guarded shift is just another view of its input. */
#include "rule/stream/window.h"

#include "rule/stream/lower.h"

#define NO_BUFFER UINT32_MAX

typedef struct window_value {
    plane_view view; /* at the span's first position */
    bool constant;   /* then the view is of zeros, and its `flip` is the value */
    uint32_t buffer;
} window_value;

typedef struct window_buffer {
    uint64_t *words;
    uint32_t users;
} window_buffer;

typedef struct {
    educe_job *job;
    const window_program *program;
    const sequence_span *span;
    window_scratch *scratch;
    const stream_kernels *kernels;
    size_t origin, buffer_words; /* where in a buffer the span starts, and the buffer's size */
} window_pass;

window_range window_input_range(const graph_node *node, size_t input, window_range range) {
    int64_t offset = node->inputs[input].offset;
    return (window_range){range.low + offset - (node->ahead ? 0 : node->horizon),
                          range.high + offset + (node->ahead ? node->horizon : 0)};
}

static void widen(window_range *range, window_range by) {
    *range = (window_range){MIN(range->low, by.low), MAX(range->high, by.high)};
}

static educe_status add_step(educe_job *job, window_program *program, uint32_t number,
                             window_range range) {
    const graph_node *node = graph_at(&program->graph, number);
    if (node->operation >= NODE_TEST && node->operation <= NODE_STARTS) {
        program->before = MAX(program->before, (size_t)MAX(-range.low, 0));
        program->after = MAX(program->after, (size_t)MAX(range.high, 0));
    }
    /* A tally warms up over its horizon. */
    range.low -= node->ahead ? 0 : node->horizon;
    range.high += node->ahead ? node->horizon : 0;
    widen(&program->extent, range);
    return VEC_PUSH(job, program->steps, (window_step){node, number, range});
}

educe_status window_schedule(educe_job *job, window_program *program) {
    size_t size = graph_size(&program->graph);
    AUTO_FREE window_range *ranges = NULL;
    TRY(ALLOCATE(job, ranges, size));
    TRY(ALLOCATE(job, program->last_reader, size));
    for (size_t number = 0; number < size; number++)
        ranges[number] = (window_range){INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < program->outputs.count; i++) {
        stream_signal output = program->outputs.items[i];
        widen(&ranges[output.node], (window_range){output.offset, output.offset});
        program->last_reader[output.node] = UINT32_MAX;
    }
    for (uint32_t number = (uint32_t)size; number-- > 0;) {
        const graph_node *node = graph_at(&program->graph, number);
        for (size_t i = 0; i < node->input_count && program->last_reader[number]; i++) {
            uint32_t input = node->inputs[i].node;
            widen(&ranges[input], window_input_range(node, i, ranges[number]));
            program->last_reader[input] = MAX(program->last_reader[input], number);
        }
    }
    for (uint32_t number = 0; number < size; number++)
        if (program->last_reader[number])
            TRY(add_step(job, program, number, ranges[number]));
    program->tests = program->graph.tests.items;
    program->test_count = program->graph.tests.count;
    if (MAX(program->before, program->after) > SEQUENCE_MAX_MARGIN)
        return job_fail(job, EDUCE_LIMIT,
                        "the rule's offsets and windows add up to %zu positions; the limit is %d",
                        MAX(program->before, program->after), SEQUENCE_MAX_MARGIN);
    return EDUCE_OK;
}

educe_status window_compile(educe_job *job, const formula *const *formulas, size_t count,
                            window_program *program) {
    program->graph.job = job;
    AUTO(lowering_release) lowering lower = {.graph = &program->graph};
    for (size_t i = 0; i < count; i++) {
        if (formulas[i]->valued)
            return job_fail(job, EDUCE_BAD_INPUT, "times and compared fields are no windows");
        TRY(VEC_PUSH(job, program->outputs, lower_formula(&lower, formulas[i])));
    }
    TRY(program->graph.status);
    return window_schedule(job, program);
}

void window_program_release(window_program *program) {
    graph_release(&program->graph);
    free(program->outputs.items);
    free(program->steps.items);
    free(program->last_reader);
    *program = (window_program){0};
}

void window_scratch_release(window_scratch *scratch) {
    for (size_t i = 0; i < scratch->buffers.count; i++)
        free(scratch->buffers.items[i].words);
    free(scratch->buffers.items);
    free(scratch->planes.items);
    free(scratch->values);
    free(scratch->unused.items);
    free(scratch->zeros);
    *scratch = (window_scratch){0};
}

static educe_status new_words(window_pass *pass, uint64_t **words) {
    TRY(memory_allocate_aligned(pass->job, words, pass->buffer_words * sizeof **words));
    memset(*words, 0, pass->buffer_words * sizeof **words);
    return EDUCE_OK;
}

static educe_status begin_pass(window_pass *pass) {
    const window_program *program = pass->program;
    window_scratch *scratch = pass->scratch;
    size_t words = bits_words(pass->span->count);
    if (words > scratch->words) {
        window_scratch_release(scratch);
        scratch->words = words + words / 8; /* spans vary a little */
    }
    pass->origin = (bits_words((size_t)-program->extent.low) / 8 + 2) * 8;
    pass->buffer_words = pass->origin + scratch->words + bits_words((size_t)program->extent.high) +
                         SEQUENCE_PADDING_WORDS;
    if (!scratch->zeros)
        TRY(new_words(pass, &scratch->zeros));
    if (!scratch->values)
        TRY(ALLOCATE(pass->job, scratch->values, graph_size(&program->graph)));
    scratch->planes.count = scratch->unused.count = 0;
    for (uint32_t i = (uint32_t)scratch->buffers.count; i-- > 0;)
        scratch->unused.items[scratch->unused.count++] = i;
    return EDUCE_OK;
}

/* Makes a value of an unused buffer. `words` is where the span starts in it. */
static educe_status take_buffer(window_pass *pass, window_value *value, uint64_t **words) {
    window_scratch *scratch = pass->scratch;
    if (!scratch->unused.count) {
        size_t count = scratch->buffers.count;
        TRY(VEC_RESERVE(pass->job, scratch->unused, count + 1));
        TRY(VEC_RESERVE(pass->job, scratch->buffers, count + 1));
        TRY(new_words(pass, &scratch->buffers.items[count].words));
        scratch->unused.items[scratch->unused.count++] = (uint32_t)scratch->buffers.count++;
    }
    uint32_t buffer = scratch->unused.items[--scratch->unused.count];
    scratch->buffers.items[buffer].users = 0;
    *words = scratch->buffers.items[buffer].words + pass->origin;
    *value = (window_value){.view = {.words = *words}, .buffer = buffer};
    return EDUCE_OK;
}

static window_value constant(const window_pass *pass, uint64_t bits) {
    return (window_value){{pass->scratch->zeros + pass->origin, 0, bits}, true, NO_BUFFER};
}

static window_value value_of(const window_pass *pass, stream_signal signal) {
    window_value value = pass->scratch->values[signal.node];
    value.view = signal_view(signal, value.view);
    return value;
}

/* A plane of the span, which is constant if it is `usual` throughout the range. */
static window_value plane_value(const window_pass *pass, const uint64_t *plane, uint64_t usual,
                                window_range range) {
    int64_t first = range.low >> 6, last = (range.high + 63) >> 6;
    last += (int64_t)bits_words(pass->span->count) - 1;
    /* The outer words may reach past the margins, where anything may stand. */
    uint64_t outer = (plane[first] ^ usual) >> (range.low & 63) | (plane[last] ^ usual)
                                                                      << (-range.high & 63);
    if (!outer &&
        pass->kernels->all_equal(plane + first + 1, usual, (size_t)MAX(last - first - 1, 0)))
        return constant(pass, usual);
    return (window_value){.view = {.words = plane}, .buffer = NO_BUFFER};
}

/* Whether a constant input makes a Boolean node a constant, or a view of its other input. */
static bool fold(const graph_node *node, const window_value inputs[2], window_value *value) {
    bool boolean = node->operation == NODE_AND || node->operation == NODE_XOR;
    if (!boolean || !(inputs[0].constant || inputs[1].constant))
        return false;
    window_value fixed = inputs[!inputs[0].constant];
    *value = inputs[inputs[0].constant];
    if (node->operation == NODE_XOR)
        value->view.flip ^= fixed.view.flip;
    else if (!fixed.view.flip)
        *value = fixed;
    return true;
}

static educe_status compute(window_pass *pass, const window_step *step, window_value *value) {
    const graph_node *node = step->node;
    int64_t first = step->range.low >> 6;
    size_t words = bits_words(pass->span->count) + (size_t)(((step->range.high + 63) >> 6) - first);
    uint64_t *out;
    if (node->operation == NODE_PHASE) {
        TRY(take_buffer(pass, value, &out));
        stream_fill_phase(out + first, words, (int64_t)pass->span->first + 64 * first,
                          node->modulus, node->number);
        return EDUCE_OK;
    }
    window_value inputs[] = {value_of(pass, node->inputs[0]), value_of(pass, node->inputs[1])};
    if (fold(node, inputs, value))
        return EDUCE_OK;
    TRY(take_buffer(pass, value, &out));
    plane_view views[] = {plane_view_moved(inputs[0].view, 64 * first),
                          plane_view_moved(inputs[1].view, 64 * first)};
    graph_apply(pass->kernels, node, out + first, views, words, &(tally_state){0});
    return EDUCE_OK;
}

static educe_status evaluate(window_pass *pass, const window_step *step, window_value *value) {
    const sequence_span *span = pass->span;
    switch (step->node->operation) {
    case NODE_FALSE:
        *value = constant(pass, 0);
        return EDUCE_OK;
    case NODE_TEST:
        *value = (window_value){.view = {.words = sequence_plane(span, step->node->number)},
                                .buffer = NO_BUFFER};
        return EDUCE_OK;
    case NODE_EXISTS:
        *value = plane_value(pass, span->exists, UINT64_MAX, step->range);
        return EDUCE_OK;
    case NODE_STARTS:
        *value = plane_value(pass, span->starts, 0, step->range);
        return EDUCE_OK;
    default:
        return compute(pass, step, value);
    }
}

static educe_status run_step(window_pass *pass, const window_step *step) {
    window_scratch *scratch = pass->scratch;
    const graph_node *node = step->node;
    window_value *value = &scratch->values[step->number];
    TRY(evaluate(pass, step, value));
    if (value->buffer != NO_BUFFER)
        scratch->buffers.items[value->buffer].users++;
    for (size_t i = 0; i < node->input_count; i++) {
        uint32_t input = node->inputs[i].node, buffer = scratch->values[input].buffer;
        if (pass->program->last_reader[input] != step->number || buffer == NO_BUFFER)
            continue;
        scratch->values[input].buffer = NO_BUFFER;
        if (--scratch->buffers.items[buffer].users == 0)
            scratch->unused.items[scratch->unused.count++] = buffer;
    }
    return EDUCE_OK;
}

educe_status window_run(educe_job *job, const window_program *program, const sequence_span *span,
                        window_scratch *scratch) {
    window_pass pass = {job, program, span, scratch, stream_kernels_for(job->kernels), 0, 0};
    TRY(begin_pass(&pass));
    for (size_t i = 0; i < program->steps.count; i++)
        TRY(run_step(&pass, &program->steps.items[i]));
    for (size_t i = 0; i < program->outputs.count; i++) {
        window_value output = value_of(&pass, program->outputs.items[i]);
        plane_view view = output.view;
        if (view.shift || view.flip) {
            uint64_t *copy;
            TRY(take_buffer(&pass, &output, &copy));
            pass.kernels->copy(copy, view, bits_words(span->count));
        }
        TRY(VEC_PUSH(job, scratch->planes, output.view.words));
    }
    return EDUCE_OK;
}
