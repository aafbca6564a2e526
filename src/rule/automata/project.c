/* Projection, by the subset construction carried through the decision diagrams.
 *
 * A node of the result stands for a set of links of the source. A link on a hidden track is
 * replaced by both of its children, so any number of tracks go in one pass, and a set of leaves
 * alone is a state. The rejecting sink is left out of every set, and the accepting sink absorbs it.
 *
 * Sets are never sorted. Their hash is a sum, and the members of the set in hand carry a stamp,
 * which both drops repeats and tests a stored set for equality. */
#include "rule/automata/draft.h"
#include "rule/automata/operations.h"

typedef struct {
    automaton_budget *budget;
    const automaton *source;
    const uint64_t *hidden;
    uint32_t track_count;
    uint32_t dead, sure; /* the source's leaves for its sinks */

    uint32_t *stamps, stamp;
    uint32_t *members, size; /* the set in hand */
    uint32_t top_track;
    uint64_t hash;

    tuple_table sets;
    vec_u32 results; /* a link for each set */
    vec_u32 set_of_state;
    automaton_draft draft;
} projection;

static void projection_release(projection *work) {
    free(work->stamps);
    free(work->members);
    tuple_table_release(&work->sets);
    free(work->results.items);
    free(work->set_of_state.items);
    draft_release(&work->draft);
}

static void begin_set(projection *work) {
    if (++work->stamp == 0) {
        memset(work->stamps, 0,
               (work->source->node_count + work->source->state_count) * sizeof *work->stamps);
        work->stamp = 1;
    }
    work->size = 0;
    work->hash = 0;
    work->top_track = AUTOMATON_NONE;
}

static bool is_member(const projection *work, uint32_t link) {
    return work->stamps[link_index(work->source, link)] == work->stamp;
}

static void include_both(projection *work, const automaton_node *node);

static inline void include(projection *work, uint32_t link) {
    if (link == work->dead || is_member(work, link))
        return;
    work->stamps[link_index(work->source, link)] = work->stamp;
    uint32_t track = link_track(work->source->nodes, link);
    if (track < work->track_count && bits_get(work->hidden, track)) {
        include_both(work, &work->source->nodes[link]);
        return;
    }
    work->members[work->size++] = link;
    work->hash += table_mix(table_mix(0, link), 0);
    work->top_track = MIN(work->top_track, track);
}

static void include_both(projection *work, const automaton_node *node) {
    work->budget->steps += 2;
    include(work, node->low);
    include(work, node->high);
}

static bool is_in_hand(const projection *work, uint32_t number) {
    uint32_t size;
    const uint32_t *links = tuple_table_get(&work->sets, number, &size);
    if (size != work->size)
        return false;
    for (uint32_t i = 0; i < size; i++)
        if (!is_member(work, links[i]))
            return false;
    return true;
}

static educe_status intern_set(projection *work, uint32_t *number) {
    tuple_table *sets = &work->sets;
    work->budget->steps += 4 * work->size;
    TRY(table_index_prepare(work->budget, &sets->index, sets->ends.count));
    uint32_t hash = (uint32_t)work->hash;
    for (size_t at = hash;; at++) {
        table_slot *slot = &sets->index.slots[at & (sets->index.size - 1)];
        if (!slot->stored)
            TRY(tuple_table_add(work->budget, sets, slot, hash, work->members, work->size));
        else if (slot->hash != hash || !is_in_hand(work, slot->stored - 1))
            continue;
        *number = slot->stored - 1;
        return EDUCE_OK;
    }
}

static educe_status add_state(projection *work, uint32_t set, uint32_t *leaf) {
    bool accepting = false;
    for (uint32_t i = 0; i < work->size; i++)
        accepting |= work->source->accepting[link_state(work->members[i])];
    TRY(BUDGET_PUSH(work->budget, work->set_of_state, set));
    return draft_add_state(work->budget, &work->draft, accepting, leaf);
}

static educe_status resolve(projection *work, uint32_t *link);

static educe_status add_decision(projection *work, uint32_t set, uint32_t *link) {
    uint32_t track = work->top_track, children[2];
    for (int bit = 0; bit < 2; bit++) {
        uint32_t size;
        const uint32_t *links = tuple_table_get(&work->sets, set, &size);
        begin_set(work);
        for (uint32_t i = 0; i < size; i++)
            include(work, link_follow(work->source->nodes, links[i], track, bit));
        TRY(resolve(work, &children[bit]));
    }
    return draft_add_node(work->budget, &work->draft,
                          (automaton_node){track, children[0], children[1]}, link);
}

/* The result's link for the set in hand. */
static educe_status resolve(projection *work, uint32_t *link) {
    if (work->sure != AUTOMATON_NONE && is_member(work, work->sure)) {
        begin_set(work);
        include(work, work->sure);
    }
    uint32_t set;
    TRY(intern_set(work, &set));
    if (set == work->results.count) {
        TRY(BUDGET_PUSH(work->budget, work->results, 0));
        TRY(work->top_track == AUTOMATON_NONE ? add_state(work, set, link)
                                              : add_decision(work, set, link));
        work->results.items[set] = *link;
    }
    *link = work->results.items[set];
    return EDUCE_OK;
}

educe_status automaton_project(automaton_budget *budget, const automaton *source,
                               const uint64_t *hidden, uint32_t track_count, automaton *out) {
    AUTO(projection_release)
    projection work = {.budget = budget,
                       .source = source,
                       .hidden = hidden,
                       .track_count = track_count,
                       .dead = AUTOMATON_LEAF | automaton_sink(source, false),
                       .sure = AUTOMATON_LEAF | automaton_sink(source, true)};
    size_t links = (size_t)source->node_count + source->state_count;
    TRY(BUDGET_ALLOCATE(budget, work.stamps, links));
    TRY(BUDGET_ALLOCATE(budget, work.members, links));
    uint32_t root;
    begin_set(&work);
    include(&work, AUTOMATON_LEAF);
    TRY(resolve(&work, &root));
    while (!draft_is_finished(&work.draft)) {
        uint32_t size, set = work.set_of_state.items[work.draft.roots.count];
        const uint32_t *leaves = tuple_table_get(&work.sets, set, &size);
        begin_set(&work);
        for (uint32_t i = 0; i < size; i++)
            include(&work, source->roots[link_state(leaves[i])]);
        TRY(resolve(&work, &root));
        TRY(BUDGET_PUSH(budget, work.draft.roots, root));
    }
    *out = draft_finish(&work.draft);
    return EDUCE_OK;
}
