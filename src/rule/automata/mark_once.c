/* Restricts an automaton to the words in which each variable is marked exactly once.
 *
 * This is the product with the automaton that remembers the set of variables seen, but that one has
 * 2^n states and is never built: a rule that orders its variables reaches few of them. */
#include "rule/automata/draft.h"
#include "rule/automata/operations.h"

/* A link of the source, before the decision on `track`. */
typedef struct {
    uint64_t seen;
    uint32_t link, track;
} cursor;

typedef struct {
    automaton_budget *budget;
    const automaton *source;
    uint32_t track_count;
    uint32_t dead; /* the source's leaf for its rejecting sink */
    node_table cursors;
    vec_u32 results; /* a link for each cursor */
    VEC(cursor) states;
    automaton_draft draft;
} restriction;

static void restriction_release(restriction *work) {
    node_table_release(&work->cursors);
    free(work->results.items);
    free(work->states.items);
    draft_release(&work->draft);
}

static educe_status visit(restriction *work, cursor at, uint32_t *link);

static educe_status visit_new(restriction *work, cursor at, uint32_t *link) {
    const automaton_node *nodes = work->source->nodes;
    bool on_variable = at.track < work->track_count;
    if (!on_variable && link_is_leaf(at.link)) {
        bool accepting = at.link != work->dead && at.seen == bits_low(work->track_count) &&
                         work->source->accepting[link_state(at.link)];
        TRY(BUDGET_PUSH(work->budget, work->states, at));
        return draft_add_state(work->budget, &work->draft, accepting, link);
    }
    automaton_node node = {.track = on_variable ? at.track : nodes[at.link].track};
    cursor low = {at.seen, link_follow(nodes, at.link, node.track, 0), at.track + on_variable};
    cursor high = {at.seen, link_follow(nodes, at.link, node.track, 1), low.track};
    if (on_variable && (at.seen >> at.track & 1))
        high.link = work->dead;
    else if (on_variable)
        high.seen |= UINT64_C(1) << at.track;
    TRY(visit(work, low, &node.low));
    TRY(visit(work, high, &node.high));
    return draft_add_node(work->budget, &work->draft, node, link);
}

static educe_status visit(restriction *work, cursor at, uint32_t *link) {
    if (at.link == work->dead)
        at = (cursor){0, work->dead, work->track_count};
    uint64_t packed = at.seen | (uint64_t)at.track << MARK_ONCE_MAX_TRACKS;
    uint32_t number;
    TRY(node_table_intern(work->budget, &work->cursors,
                          (automaton_node){at.link, (uint32_t)packed, packed >> 32}, &number));
    if (number == work->results.count) {
        TRY(BUDGET_PUSH(work->budget, work->results, 0));
        TRY(visit_new(work, at, link));
        work->results.items[number] = *link;
    }
    *link = work->results.items[number];
    return EDUCE_OK;
}

educe_status automaton_mark_once(automaton_budget *budget, const automaton *source,
                                 uint32_t track_count, automaton *out) {
    AUTO(restriction_release)
    restriction work = {.budget = budget,
                        .source = source,
                        .track_count = track_count,
                        .dead = AUTOMATON_LEAF | automaton_sink(source, false)};
    if (track_count > MARK_ONCE_MAX_TRACKS)
        return job_fail(budget->job, EDUCE_LIMIT, "an automaton has at most %d variables",
                        MARK_ONCE_MAX_TRACKS);
    uint32_t root;
    TRY(visit(&work, (cursor){0, AUTOMATON_LEAF, track_count}, &root));
    while (!draft_is_finished(&work.draft)) {
        cursor state = work.states.items[work.draft.roots.count];
        if (state.link != work.dead)
            state = (cursor){state.seen, source->roots[link_state(state.link)], 0};
        TRY(visit(&work, state, &root));
        TRY(BUDGET_PUSH(budget, work.draft.roots, root));
    }
    *out = draft_finish(&work.draft);
    return EDUCE_OK;
}
