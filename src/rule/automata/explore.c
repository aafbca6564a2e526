/* Runs a program on every input from every state that it reaches. Each state gets a copy of the
 * program's diagram, with its own successors at the leaves. */
#include "base/map.h"
#include "rule/automata/draft.h"
#include "rule/automata/operations.h"

typedef struct {
    automaton_budget *budget;
    const automaton_program *program;
    VEC(automaton_node) pattern; /* the reachable part of the program's diagram */
    map64 pattern_links;
    uint32_t inputs; /* a bit for each that can occur */
    uint32_t successors[EXPLORE_INPUTS];
    uint32_t *copies; /* a link for each node of the pattern */
    tuple_table states;
    vec_u32 state;
    automaton_draft draft;
} exploration;

static void exploration_release(exploration *work) {
    free(work->pattern.items);
    map_release(&work->pattern_links);
    free(work->copies);
    tuple_table_release(&work->states);
    free(work->state.items);
    draft_release(&work->draft);
}

static educe_status extract_pattern(exploration *work, uint32_t link, uint32_t *copy) {
    if (link_is_leaf(link))
        work->inputs |= UINT32_C(1) << link_state(link);
    *copy = link_is_leaf(link) ? link : map_get(&work->pattern_links, link);
    if (*copy != MAP_NONE)
        return EDUCE_OK;
    automaton_node node = work->program->nodes[link];
    TRY(extract_pattern(work, node.low, &node.low));
    TRY(extract_pattern(work, node.high, &node.high));
    *copy = (uint32_t)work->pattern.count;
    TRY(BUDGET_PUSH(work->budget, work->pattern, node));
    return map_put(work->budget->job, &work->pattern_links, link, *copy);
}

static educe_status reach(exploration *work, uint32_t *leaf) {
    const automaton_program *program = work->program;
    uint32_t number;
    TRY(tuple_table_intern(work->budget, &work->states, work->state.items,
                           (uint32_t)work->state.count, &number));
    *leaf = AUTOMATON_LEAF + number;
    if (number < work->draft.accepting.count)
        return EDUCE_OK;
    return draft_add_state(work->budget, &work->draft,
                           program->accepts(program->context, &work->state), leaf);
}

static educe_status find_successors(exploration *work, uint32_t state) {
    for (uint32_t left = work->inputs; left; left &= left - 1) {
        uint32_t input = (uint32_t)__builtin_ctz(left), size;
        const uint32_t *words = tuple_table_get(&work->states, state, &size);
        TRY(BUDGET_RESERVE(work->budget, work->state, size + EXPLORE_GROWTH));
        memcpy(work->state.items, words, size * sizeof *words);
        work->state.count = size;
        work->program->step(work->program->context, &work->state, input);
        TRY(reach(work, &work->successors[input]));
    }
    return EDUCE_OK;
}

static uint32_t copy_of(const exploration *work, uint32_t link) {
    return link_is_leaf(link) ? work->successors[link_state(link)] : work->copies[link];
}

educe_status automaton_explore(automaton_budget *budget, const automaton_program *program,
                               automaton *out) {
    AUTO(exploration_release) exploration work = {.budget = budget, .program = program};
    uint32_t root, start;
    TRY(extract_pattern(&work, program->root, &root));
    TRY(BUDGET_ALLOCATE(budget, work.copies, work.pattern.count + 1));
    TRY(BUDGET_RESERVE(budget, work.state, EXPLORE_GROWTH));
    TRY(reach(&work, &start));
    while (!draft_is_finished(&work.draft)) {
        TRY(find_successors(&work, (uint32_t)work.draft.roots.count));
        for (size_t i = 0; i < work.pattern.count; i++) {
            automaton_node node = work.pattern.items[i];
            node =
                (automaton_node){node.track, copy_of(&work, node.low), copy_of(&work, node.high)};
            TRY(draft_add_node(budget, &work.draft, node, &work.copies[i]));
        }
        TRY(budget_spend(budget, work.pattern.count));
        TRY(BUDGET_PUSH(budget, work.draft.roots, copy_of(&work, root)));
    }
    *out = draft_finish(&work.draft);
    return EDUCE_OK;
}
