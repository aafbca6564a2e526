/* Reduction is Moore's: states are told apart by their labels, and then by where their edges lead,
 * until that parts no more of them. */
#include "grammar/export/lexer/fsm.h"

#include "base/map.h"

enum {
    MOST_UNITED = 100000
};

educe_status fsm_add_state(educe_job *job, fsm *automaton, uint32_t label) {
    TRY(VEC_RESERVE(job, automaton->edges, 1)); /* so that edges always have an address */
    return VEC_PUSH(job, automaton->states, (fsm_state){label, automaton->edges.count, 0});
}

educe_status fsm_add_edge(educe_job *job, fsm *automaton, uint32_t symbol, uint32_t target) {
    TRY(VEC_PUSH(job, automaton->edges, (fsm_edge){symbol, target}));
    automaton->states.items[automaton->states.count - 1].count++;
    return EDUCE_OK;
}

void fsm_release(fsm *automaton) {
    free(automaton->states.items);
    free(automaton->edges.items);
    *automaton = (fsm){0};
}

typedef struct {
    educe_job *job;
    const fsm *automaton;
    const uint32_t *labels;
    uint32_t *classes; /* by state; FSM_NONE if it leads to no accepting one */
    vec_u64 row;       /* of one state: its edges, between classes */
} reducer;

static void reducer_release(reducer *work) {
    free(work->classes);
    free(work->row.items);
}

static uint32_t label_of(const reducer *work, size_t state) {
    return work->labels ? work->labels[state] : fsm_label(work->automaton, state);
}

static bool is_useful(const reducer *work, const fsm_edge *edge) {
    return work->classes[edge->target] != FSM_NONE &&
           (edge_callee(edge) == FSM_NONE || work->classes[edge_callee(edge)] != FSM_NONE);
}

static educe_status find_useful(reducer *work) {
    size_t count = work->automaton->states.count;
    for (size_t state = 0; state < count; state++)
        work->classes[state] = label_of(work, state) ? label_of(work, state) : FSM_NONE;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t state = count; state--;) {
            FSM_EACH (work->automaton, state, edge) {
                if (work->classes[state] != FSM_NONE)
                    break;
                if (is_useful(work, edge))
                    work->classes[state] = 0, changed = true;
            }
        }
        TRY(job_check(work->job));
    }
    return EDUCE_OK;
}

static educe_status find_row(reducer *work, size_t state) {
    work->row.count = 0;
    bool is_sorted = true;
    FSM_EACH (work->automaton, state, edge) {
        if (!is_useful(work, edge))
            continue;
        uint32_t callee = edge_callee(edge);
        uint64_t entry =
            map_pair(callee == FSM_NONE ? edge->symbol : FSM_CALL | work->classes[callee],
                     work->classes[edge->target]);
        is_sorted &= !work->row.count || work->row.items[work->row.count - 1] < entry;
        TRY(VEC_PUSH(work->job, work->row, entry));
    }
    if (!is_sorted)
        vec_u64_sort_unique(&work->row);
    return EDUCE_OK;
}

static educe_status refine(reducer *work, size_t *class_count) {
    size_t count = work->automaton->states.count;
    AUTO(interner_release) interner rows = {0};
    AUTO_FREE uint32_t *finer = NULL;
    TRY(DUPLICATE(work->job, finer, work->classes, count));
    for (size_t state = 0; state < count; state++) {
        if (work->classes[state] == FSM_NONE)
            continue;
        TRY(find_row(work, state));
        TRY(VEC_PUSH(work->job, work->row, (uint64_t)work->classes[state]));
        TRY(intern(work->job, &rows, work->row.items, work->row.count * sizeof *work->row.items,
                   &finer[state]));
    }
    memcpy(work->classes, finer, count * sizeof *finer);
    *class_count = rows.keys.count;
    return job_check(work->job);
}

/* Gives the classes new numbers in breadth-first order, and lists a state of each. */
static educe_status renumber(reducer *work, size_t class_count, vec_u32 *order) {
    AUTO_FREE uint32_t *numbers = NULL;
    TRY(ALLOCATE(work->job, numbers, class_count));
    memset(numbers, 0xff, class_count * sizeof *numbers);
    numbers[work->classes[0]] = 0;
    TRY(VEC_PUSH(work->job, *order, 0));
    for (size_t i = 0; i < order->count; i++) {
        FSM_EACH (work->automaton, order->items[i], edge) {
            uint32_t reached[] = {edge->target, edge_callee(edge)};
            for (size_t k = 0; k < COUNT_OF(reached) && is_useful(work, edge); k++) {
                if (reached[k] == FSM_NONE || numbers[work->classes[reached[k]]] != FSM_NONE)
                    continue;
                numbers[work->classes[reached[k]]] = order->count;
                TRY(VEC_PUSH(work->job, *order, reached[k]));
            }
        }
    }
    for (size_t state = 0; state < work->automaton->states.count; state++)
        if (work->classes[state] != FSM_NONE)
            work->classes[state] = numbers[work->classes[state]];
    return EDUCE_OK;
}

educe_status fsm_reduce(educe_job *job, const fsm *automaton, const uint32_t *labels, fsm *out,
                        uint32_t *numbers) {
    size_t count = automaton->states.count, class_count = 0;
    if (!count)
        return EDUCE_OK;
    AUTO(reducer_release) reducer work = {job, automaton, .labels = labels};
    AUTO_FREE vec_u32 order = {0};
    TRY(ALLOCATE(job, work.classes, count));
    TRY(find_useful(&work));
    for (size_t before = SIZE_MAX; before != class_count;) {
        before = class_count;
        TRY(refine(&work, &class_count));
    }
    if (work.classes[0] != FSM_NONE)
        TRY(renumber(&work, class_count, &order));
    else
        memset(work.classes, 0xff, count * sizeof *work.classes);
    for (size_t i = 0; i < order.count; i++) {
        TRY(fsm_add_state(job, out, label_of(&work, order.items[i])));
        TRY(find_row(&work, order.items[i]));
        for (size_t k = 0; k < work.row.count; k++)
            TRY(fsm_add_edge(job, out, work.row.items[k] >> 32, (uint32_t)work.row.items[k]));
    }
    if (numbers)
        memcpy(numbers, work.classes, count * sizeof *numbers);
    return EDUCE_OK;
}

educe_status fsm_list_by_target(educe_job *job, const fsm *automaton, size_t state,
                                vec_u64 *edges) {
    edges->count = 0;
    FSM_EACH (automaton, state, edge)
        TRY(VEC_PUSH(job, *edges, map_pair(edge->target, edge->symbol)));
    VEC_SORT(*edges, compare_u64);
    return EDUCE_OK;
}

size_t fsm_end_of_target(const vec_u64 *edges, size_t first) {
    size_t end = first;
    while (end < edges->count && edges->items[end] >> 32 == edges->items[first] >> 32)
        end++;
    return end;
}

uint32_t fsm_step(const fsm *automaton, uint32_t state, uint32_t symbol) {
    const fsm_edge *edges = fsm_edges(automaton, state);
    for (size_t low = 0, high = automaton->states.items[state].count; low < high;) {
        size_t middle = (low + high) / 2;
        if (edges[middle].symbol == symbol)
            return edges[middle].target;
        if (edges[middle].symbol < symbol)
            low = middle + 1;
        else
            high = middle;
    }
    return FSM_NONE;
}

typedef struct {
    uint32_t symbol, part, state;
} part_move;

static int compare_moves(const void *a, const void *b) {
    const part_move *left = a, *right = b;
    return COMPARE(map_pair(left->symbol, left->part), map_pair(right->symbol, right->part));
}

/* A subset has pairs of a part and its state. */
static educe_status add_subset(educe_job *job, const fsm *parts, interner *subsets,
                               interner *owners, fsm *out) {
    interned subset = subsets->keys.items[out->states.count];
    const uint64_t *members = subset.bytes;
    AUTO_FREE VEC(part_move) moves = {0};
    AUTO_FREE vec_u32 accepting = {0};
    AUTO_FREE vec_u64 next = {0};
    for (size_t i = 0; i < subset.size / sizeof *members; i++) {
        uint32_t part = members[i] >> 32, state = (uint32_t)members[i];
        if (fsm_label(&parts[part], state))
            TRY(VEC_PUSH(job, accepting, part));
        FSM_EACH (&parts[part], state, edge)
            TRY(VEC_PUSH(job, moves, (part_move){edge->symbol, part, edge->target}));
    }
    uint32_t number = 0;
    if (owners && accepting.count)
        TRY(intern(job, owners, accepting.items, accepting.count * sizeof number, &number));
    TRY(fsm_add_state(job, out, accepting.count ? number + 1 : 0));
    VEC_SORT(moves, compare_moves);
    for (size_t i = 0; i < moves.count; i++) {
        TRY(VEC_PUSH(job, next, map_pair(moves.items[i].part, moves.items[i].state)));
        if (i + 1 < moves.count && moves.items[i + 1].symbol == moves.items[i].symbol)
            continue;
        TRY(intern(job, subsets, next.items, next.count * sizeof *next.items, &number));
        TRY(fsm_add_edge(job, out, moves.items[i].symbol, number));
        next.count = 0;
    }
    return job_check(job);
}

educe_status fsm_unite(educe_job *job, const fsm *parts, size_t count, interner *owners, fsm *out) {
    AUTO(interner_release) interner subsets = {0};
    AUTO_FREE uint64_t *starts = NULL;
    TRY(ALLOCATE(job, starts, count + 1));
    for (size_t i = 0; i < count; i++)
        starts[i] = map_pair(i, 0);
    TRY(intern(job, &subsets, starts, count * sizeof *starts, &(uint32_t){0}));
    while (out->states.count < subsets.keys.count && subsets.keys.count <= MOST_UNITED)
        TRY(add_subset(job, parts, &subsets, owners, out));
    if (subsets.keys.count > MOST_UNITED)
        fsm_release(out);
    return EDUCE_OK;
}

bool fsm_equal(const fsm *first, const fsm *second) {
    if (first->states.count != second->states.count || first->edges.count != second->edges.count)
        return false;
    return !first->states.count || (!memcmp(first->states.items, second->states.items,
                                            first->states.count * sizeof(fsm_state)) &&
                                    !memcmp(first->edges.items, second->edges.items,
                                            first->edges.count * sizeof(fsm_edge)));
}

bool fsm_is_chain(const fsm *automaton) {
    for (size_t state = 0; state < automaton->states.count; state++) {
        if (fsm_label(automaton, state) && automaton->states.items[state].count)
            return false;
        FSM_EACH (automaton, state, edge)
            if (edge->target != state + 1)
                return false;
    }
    return true;
}
