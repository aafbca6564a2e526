/* Builds nodes, folding constants, and says what each kind of node computes. */
#include "rule/stream/program/graph.h"

enum {
    PIECE_WORDS = 512 /* of a tally, whose operands are copied to the stack */
};

void graph_release(stream_graph *graph) {
    interner_release(&graph->nodes);
    free(graph->tests.items);
    arena_release(&graph->pool);
    map_release(&graph->test_numbers);
    for (size_t i = 0; i < graph->machines.count; i++)
        automaton_release(&graph->machines.items[i]);
    free(graph->machines.items);
    free(graph->valued.items);
}

const graph_node *graph_at(const stream_graph *graph, uint32_t node) {
    static const graph_node constant = {.operation = NODE_FALSE};
    return node ? graph->nodes.keys.items[node - 1].bytes : &constant;
}

bool graph_note(stream_graph *graph, educe_status status) {
    if (graph->status == EDUCE_OK)
        graph->status = status;
    return graph->status == EDUCE_OK;
}

static educe_status intern_node(stream_graph *graph, const graph_node *head,
                                const stream_signal *inputs, uint32_t *number) {
    if (graph_size(graph) > GRAPH_MAX_NODES)
        return job_fail(graph->job, EDUCE_LIMIT,
                        "the rule needs more than %d operations on bit streams", GRAPH_MAX_NODES);
    TRY(job_check(graph->job));
    AUTO_FREE vec_u8 key = {0};
    TRY(VEC_APPEND(graph->job, key, head, sizeof *head));
    if (inputs)
        TRY(VEC_APPEND(graph->job, key, inputs, head->input_count * sizeof *inputs));
    return intern(graph->job, &graph->nodes, key.items, key.count, number);
}

static stream_signal add(stream_graph *graph, const graph_node *head, const stream_signal *inputs) {
    uint32_t number = 0;
    if (graph->status != EDUCE_OK || !graph_note(graph, intern_node(graph, head, inputs, &number)))
        return SIGNAL_FALSE;
    return (stream_signal){.node = number + 1};
}

stream_signal graph_test(stream_graph *graph, const letter_test *test) {
    uint32_t number = map_get(&graph->test_numbers, (uintptr_t)test);
    if (number == MAP_NONE && graph->status == EDUCE_OK) {
        number = (uint32_t)graph->tests.count;
        if (graph_note(graph, VEC_PUSH(graph->job, graph->tests, *test)))
            graph_note(graph, map_put(graph->job, &graph->test_numbers, (uintptr_t)test, number));
    }
    return add(graph, &(graph_node){.operation = NODE_TEST, .number = number}, NULL);
}

stream_signal graph_continues(stream_graph *graph) {
    stream_signal exists = add(graph, &(graph_node){.operation = NODE_EXISTS}, NULL);
    stream_signal starts = add(graph, &(graph_node){.operation = NODE_STARTS}, NULL);
    return graph_and(graph, exists, signal_not(starts));
}

stream_signal graph_phase(stream_graph *graph, uint32_t modulus, uint32_t residue) {
    graph_node phase = {.operation = NODE_PHASE, .number = residue, .modulus = modulus};
    return modulus == 1 ? SIGNAL_TRUE : add(graph, &phase, NULL);
}

static stream_signal add_commutative(stream_graph *graph, graph_operation operation,
                                     stream_signal a, stream_signal b) {
    bool ordered = a.node != b.node ? a.node < b.node : a.offset < b.offset;
    stream_signal inputs[] = {ordered ? a : b, ordered ? b : a};
    return add(graph, &(graph_node){.operation = operation, .input_count = 2}, inputs);
}

stream_signal graph_and(stream_graph *graph, stream_signal a, stream_signal b) {
    if (!a.node || !b.node)
        return a.node ? (b.negated ? a : b) : (a.negated ? b : a);
    if (a.node == b.node && a.offset == b.offset)
        return a.negated == b.negated ? a : SIGNAL_FALSE;
    return add_commutative(graph, NODE_AND, a, b);
}

stream_signal graph_or(stream_graph *graph, stream_signal a, stream_signal b) {
    return signal_not(graph_and(graph, signal_not(a), signal_not(b)));
}

stream_signal graph_xor(stream_graph *graph, stream_signal a, stream_signal b) {
    bool negated = a.negated != b.negated;
    a.negated = b.negated = false;
    stream_signal result = signal_equal(a, b) ? SIGNAL_FALSE
                           : !a.node          ? b
                           : !b.node          ? a
                                              : add_commutative(graph, NODE_XOR, a, b);
    return negated ? signal_not(result) : result;
}

stream_signal graph_choose(stream_graph *graph, stream_signal condition, stream_signal then,
                           stream_signal otherwise) {
    stream_signal taken = graph_and(graph, condition, then);
    return graph_or(graph, taken, graph_and(graph, signal_not(condition), otherwise));
}

static stream_signal add_tally(stream_graph *graph, graph_node *tally, tally_goal goal,
                               stream_signal event, stream_signal keep) {
    if (signal_equal(event, SIGNAL_FALSE))
        return signal_constant(goal.number == 0);
    tally->operation = NODE_TALLY;
    tally->number = (uint32_t)goal.number;
    tally->modulus = (uint32_t)goal.modulus;
    tally->input_count = 2;
    return add(graph, tally, (stream_signal[]){event, keep});
}

stream_signal graph_tally(stream_graph *graph, stream_signal event, stream_signal keep,
                          tally_goal goal, bool ahead, uint32_t horizon) {
    return add_tally(graph, &(graph_node){.ahead = ahead, .horizon = horizon}, goal, event, keep);
}

stream_signal graph_strided_tally(stream_graph *graph, stream_signal event, stream_signal keep,
                                  tally_goal goal, bool ahead, uint32_t stride) {
    return add_tally(graph, &(graph_node){.ahead = ahead, .stride = stride > 1 ? stride : 0}, goal,
                     event, keep);
}

stream_signal graph_slide(stream_graph *graph, stream_signal event, int32_t low, int32_t high,
                          uint32_t number) {
    if (!event.node)
        return signal_constant((event.negated ? high - low + 1 : 0) >= (int64_t)number);
    stream_signal inputs[] = {signal_moved(event, high), signal_moved(event, low - 1)};
    return add(graph, &(graph_node){.operation = NODE_SLIDE, .number = number, .input_count = 2},
               inputs);
}

stream_signal graph_machine(stream_graph *graph, automaton *machine, const stream_signal *inputs,
                            size_t count) {
    if (machine->state_count == 1) {
        automaton_release(machine);
        *machine = (automaton){0};
        return SIGNAL_FALSE;
    }
    graph_node node = {.operation = NODE_MACHINE,
                       .number = (uint32_t)graph->machines.count,
                       .input_count = (uint32_t)count};
    if (graph->status != EDUCE_OK ||
        !graph_note(graph, VEC_PUSH(graph->job, graph->machines, *machine)))
        automaton_release(machine);
    *machine = (automaton){0};
    return add(graph, &node, inputs);
}

stream_signal graph_valued(stream_graph *graph, const formula *valued,
                           const stream_signal *inputs) {
    bool keyed = valued->kind == FORMULA_KEYED;
    graph_node node = {.operation = keyed ? NODE_KEYED : NODE_COMPARE,
                       .number = (uint32_t)graph->valued.count,
                       .ahead = keyed && valued->count.direction != COUNT_BACK,
                       .input_count = keyed ? KEYED_INPUTS : 0};
    if (graph->status == EDUCE_OK)
        graph_note(graph, VEC_PUSH(graph->job, graph->valued, valued));
    return add(graph, &node, inputs);
}

/* The view's words as a plain array, mirrored for a tally that looks ahead. */
static const uint64_t *operand(const stream_kernels *kernels, plane_view view, size_t words,
                               bool mirrored, uint64_t *room, uint64_t *spare) {
    const uint64_t *plain = view.words;
    if (view.shift || view.flip) {
        kernels->copy(mirrored ? spare : room, view, words);
        plain = mirrored ? spare : room;
    }
    if (mirrored)
        kernels->mirror(room, plain, words);
    return mirrored ? room : plain;
}

educe_status graph_restart_tally(educe_job *job, const graph_node *node, tally_state *state) {
    state->count = 0;
    tally_goal goal = {node->number, node->modulus};
    return node->stride ? strided_restart(job, &state->strided, goal, node->stride) : EDUCE_OK;
}

static void apply_tally(const stream_kernels *kernels, const graph_node *node, uint64_t *out,
                        const plane_view inputs[2], size_t words, tally_state *state) {
    _Alignas(64) uint64_t rooms[2][PIECE_WORDS], spare[PIECE_WORDS];
    tally_goal goal = {node->number, node->modulus};
    for (size_t done = 0; done < words; done += PIECE_WORDS) {
        size_t size = MIN(words - done, (size_t)PIECE_WORDS);
        size_t at = node->ahead ? words - done - size : done;
        const uint64_t *plain[2];
        for (size_t i = 0; i < 2; i++)
            plain[i] = operand(kernels, plane_view_moved(inputs[i], 64 * (int64_t)at), size,
                               node->ahead, rooms[i], spare);
        uint64_t *result = node->ahead ? spare : out + at;
        if (node->stride)
            strided_run(&state->strided, result, plain[0], plain[1], size);
        else if (goal.number == 1 && !goal.modulus)
            state->count = kernels->latch(result, plain[0], plain[1], size, state->count);
        else
            state->count = kernels->tally(result, plain[0], plain[1], size, goal, state->count);
        if (node->ahead)
            kernels->mirror(out + at, result, size);
    }
}

static uint64_t count_bits(const stream_kernels *kernels, plane_view view, size_t bits) {
    size_t end = view.shift + bits;
    uint64_t set = kernels->count(view.words, end / 64) +
                   (uint64_t)__builtin_popcountll(view.words[end / 64] & bits_low(end % 64)) -
                   (uint64_t)__builtin_popcountll(view.words[0] & bits_low(view.shift));
    return view.flip ? bits - set : set;
}

void graph_apply(const stream_kernels *kernels, const graph_node *node, uint64_t *out,
                 const plane_view inputs[2], size_t words, tally_state *state) {
    if (node->operation == NODE_TALLY) {
        apply_tally(kernels, node, out, inputs, words, state);
    } else if (node->operation == NODE_SLIDE) {
        size_t width = (size_t)(node->inputs[0].offset - node->inputs[1].offset);
        int64_t level = (int64_t)count_bits(kernels, inputs[1], width) - node->number;
        kernels->slide(out, inputs[0], inputs[1], words, level);
    } else {
        (node->operation == NODE_AND ? kernels->both : kernels->differ)(out, inputs[0], inputs[1],
                                                                        words);
    }
}
