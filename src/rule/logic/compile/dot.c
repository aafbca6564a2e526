/* Draws a rule's automaton. Each path through a state's diagram is one line of an edge's label. */
#include "rule/logic/print.h"
#include "rule/logic/rule_automaton.h"

enum {
    MAX_TRANSITIONS = 100000,
    MAX_LABEL_BYTES = 32 << 20
};

typedef struct {
    uint32_t track;
    bool bit;
} decision;

typedef struct {
    uint32_t target;
    size_t start, end; /* of its label in `labels` */
} transition;

typedef struct {
    educe_job *job;
    const educe_automaton *drawn;
    const automaton *machine;
    uint32_t dead; /* its leaf */
    VEC(decision) path;
    VEC(transition) transitions; /* of the state in hand */
    text_buffer labels, joined;
    size_t label_bytes;
} drawing;

static void drawing_release(drawing *work) {
    free(work->path.items);
    free(work->transitions.items);
    free(work->labels.bytes);
    free(work->joined.bytes);
}

static educe_status check_size(const drawing *work) {
    const automaton *machine = work->machine;
    AUTO_FREE uint32_t *paths = NULL;
    TRY(ALLOCATE(work->job, paths, (size_t)machine->node_count + machine->state_count));
    for (uint32_t state = 0; state < machine->state_count; state++)
        paths[machine->node_count + state] = AUTOMATON_LEAF + state != work->dead;
    for (uint32_t i = 0; i < machine->node_count; i++)
        paths[i] = MIN(paths[link_index(machine, machine->nodes[i].low)] +
                           paths[link_index(machine, machine->nodes[i].high)],
                       MAX_TRANSITIONS + 1);
    uint64_t total = 0;
    for (uint32_t state = 0; state < machine->state_count; state++)
        total += paths[link_index(machine, machine->roots[state])];
    if (total > MAX_TRANSITIONS)
        return job_fail(work->job, EDUCE_LIMIT,
                        "the automaton has %u states and over %d transitions, too many to draw",
                        machine->state_count, MAX_TRANSITIONS);
    return EDUCE_OK;
}

/* NULL on the track of a variable or a window. */
static const letter_test *test_on(const drawing *work, uint32_t track) {
    const compiled_formula *compiled = &work->drawn->compiled;
    if (track < compiled->variable_count)
        return NULL;
    return automaton_plain_test(compiled->letters.items[track - compiled->variable_count]);
}

static bool same_column(const letter_test *a, const letter_test *b) {
    return a->column && b->column ? strcmp(a->column, b->column) == 0 : a->column == b->column;
}

/* "not 'a'" goes without saying before 'b', and so does an unmarked variable. */
static bool goes_without_saying(const drawing *work, size_t index) {
    const letter_test *test = test_on(work, work->path.items[index].track);
    if (work->path.items[index].bit || !test)
        return !work->path.items[index].bit &&
               work->path.items[index].track < work->drawn->compiled.variable_count;
    for (size_t i = work->path.count; i-- > index;) {
        const letter_test *later = test_on(work, work->path.items[i].track);
        if (work->path.items[i].bit && later && later->kind == LETTER_TEXT &&
            same_column(test, later))
            return true;
    }
    return false;
}

static educe_status add_transition(drawing *work, uint32_t target) {
    text_buffer *labels = &work->labels;
    size_t start = labels->size;
    for (size_t i = 0; i < work->path.count; i++) {
        decision step = work->path.items[i];
        const letter_test *test = test_on(work, step.track);
        if (goes_without_saying(work, i))
            continue;
        text_add_string(labels, labels->size > start ? ", " : "");
        text_add_string(labels, step.bit ? "" : "not ");
        uint32_t variables = work->drawn->compiled.variable_count;
        if (step.track < variables) {
            text_format(labels, "@%s", work->drawn->variable_names[step.track]);
        } else if (!test) {
            text_format(labels, "W%u", step.track - variables + 1);
        } else if (!print_literal(labels, test)) {
            text_add_string(labels, "it");
            print_test(labels, test, false);
        }
    }
    if (labels->size == start)
        text_add_string(labels, "any");
    TRY(text_finish(work->job, labels));
    work->label_bytes += labels->size - start;
    if (work->label_bytes > MAX_LABEL_BYTES)
        return job_fail(work->job, EDUCE_LIMIT, "the automaton's labels are too long to draw");
    return VEC_PUSH(work->job, work->transitions, (transition){target, start, labels->size});
}

static educe_status follow_paths(drawing *work, uint32_t link) {
    if (link_is_leaf(link))
        return link == work->dead ? EDUCE_OK : add_transition(work, link_state(link));
    automaton_node node = work->machine->nodes[link];
    for (int bit = 0; bit < 2; bit++) {
        TRY(VEC_PUSH(work->job, work->path, (decision){node.track, bit}));
        TRY(follow_paths(work, bit ? node.high : node.low));
        work->path.count--;
    }
    return EDUCE_OK;
}

static int by_target(const void *a, const void *b) {
    const transition *first = a, *second = b;
    return first->target != second->target ? COMPARE(first->target, second->target)
                                           : COMPARE(first->start, second->start);
}

static educe_status list_edges_from(drawing *work, uint32_t state, automaton_edges *list) {
    text_buffer *joined = &work->joined;
    work->transitions.count = work->labels.size = 0;
    TRY(follow_paths(work, work->machine->roots[state]));
    VEC_SORT(work->transitions, by_target);
    for (size_t i = 0; i < work->transitions.count; i++) {
        const transition *line = &work->transitions.items[i];
        educe_write_printable(text_writer(joined), work->labels.bytes + line->start,
                              line->end - line->start);
        if (i + 1 < work->transitions.count && line[1].target == line->target) {
            text_add_char(joined, '\n');
            continue;
        }
        automaton_edge edge = {.from = state, .to = line->target};
        TRY(text_finish(work->job, joined));
        TRY(ARENA_DUPLICATE(work->job, &list->labels, edge.label, joined->bytes, joined->size));
        TRY(VEC_PUSH(work->job, list->edges, edge));
        joined->size = 0;
    }
    return job_check(work->job);
}

educe_status automaton_edges_list(educe_job *job, const educe_automaton *drawn,
                                  automaton_edges *list) {
    const automaton *machine = &drawn->compiled.machine;
    AUTO(drawing_release) drawing work = {.job = job, .drawn = drawn, .machine = machine};
    work.dead = AUTOMATON_LEAF | automaton_sink(machine, false);
    TRY(check_size(&work));
    for (uint32_t state = 0; state < machine->state_count; state++)
        TRY(list_edges_from(&work, state, list));
    return EDUCE_OK;
}

void automaton_edges_release(automaton_edges *list) {
    free(list->edges.items);
    arena_release(&list->labels);
}

/* Graphviz gives meaning to backslashes and to entities. */
static void add_dot_label(text_buffer *text, const char *label) {
    for (const char *at = label; *at; at++) {
        if (*at == '"' || *at == '\\' || *at == '\n')
            text_add_char(text, '\\');
        text_add_char(text, *at == '\n' ? 'n' : *at);
        if (*at == '&')
            text_add_string(text, "amp;");
    }
}

educe_status educe_automaton_write_dot(educe_job *job, const educe_automaton *drawn,
                                       educe_writer writer) {
    const automaton *machine = &drawn->compiled.machine;
    AUTO(automaton_edges_release) automaton_edges list = {0};
    AUTO_FREE text_buffer text = {0};
    TRY(automaton_edges_list(job, drawn, &list));
    text_add_string(&text, "digraph rule {\n  rankdir=LR;\n  node [shape=circle];\n"
                           "  start [shape=point];\n  start -> 0;\n");
    for (uint32_t state = 0; state < machine->state_count; state++)
        if (machine->accepting[state])
            text_format(&text, "  %u [shape=doublecircle];\n", state);
    for (size_t i = 0; i < list.edges.count; i++) {
        const automaton_edge *edge = &list.edges.items[i];
        text_format(&text, "  %u -> %u [label=\"", edge->from, edge->to);
        add_dot_label(&text, edge->label);
        text_add_string(&text, "\"];\n");
    }
    text_add_string(&text, "}\n");
    TRY(text_finish(job, &text));
    return job_write(job, writer, text.bytes, text.size);
}
