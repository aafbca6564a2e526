/* The product of two automata: both diagrams are walked together, once for each pair of links.
 *
 * A link of the larger operand usually meets only one link of the other, so that first partner is
 * kept in an array, which is visited almost in order. Only further partners need hashing. A sink
 * that decides the result ends the walk at once. */
#include "rule/automata/draft.h"
#include "rule/automata/operations.h"

typedef struct {
    uint32_t partner; /* the other link + 1, or 0 */
    uint32_t result;
} first_pair;

typedef struct {
    automaton_budget *budget;
    const automaton *sides[2]; /* the larger first */
    product_kind kind;
    uint32_t decisive[2]; /* the leaf that rejects whatever the other side says */
    uint32_t dead;        /* the result's leaf for that */
    first_pair *firsts;
    node_table further;
    vec_u32 further_results;
    vec_u32 pairs; /* two leaves for each state */
    automaton_draft draft;
} product;

static void product_release(product *work) {
    free(work->firsts);
    node_table_release(&work->further);
    free(work->further_results.items);
    free(work->pairs.items);
    draft_release(&work->draft);
}

static educe_status add_state(product *work, uint32_t left, uint32_t right, uint32_t *leaf) {
    unsigned verdicts = 2U * work->sides[0]->accepting[link_state(left)] +
                        work->sides[1]->accepting[link_state(right)];
    TRY(BUDGET_PUSH(work->budget, work->pairs, left));
    TRY(BUDGET_PUSH(work->budget, work->pairs, right));
    return draft_add_state(work->budget, &work->draft, work->kind >> verdicts & 1, leaf);
}

static educe_status combine(product *work, uint32_t left, uint32_t right, uint32_t *link);

static educe_status combine_new(product *work, uint32_t left, uint32_t right, uint32_t *link) {
    const automaton_node *lefts = work->sides[0]->nodes, *rights = work->sides[1]->nodes;
    automaton_node node = {.track = MIN(link_track(lefts, left), link_track(rights, right))};
    if (node.track == AUTOMATON_NONE)
        return add_state(work, left, right, link);
    TRY(combine(work, link_follow(lefts, left, node.track, 0),
                link_follow(rights, right, node.track, 0), &node.low));
    TRY(combine(work, link_follow(lefts, left, node.track, 1),
                link_follow(rights, right, node.track, 1), &node.high));
    return draft_add_node(work->budget, &work->draft, node, link);
}

static educe_status reach_dead(product *work, uint32_t *link) {
    if (work->dead == AUTOMATON_NONE) {
        TRY(BUDGET_PUSH(work->budget, work->pairs, AUTOMATON_NONE));
        TRY(BUDGET_PUSH(work->budget, work->pairs, AUTOMATON_NONE));
        TRY(draft_add_state(work->budget, &work->draft, false, &work->dead));
    }
    *link = work->dead;
    return EDUCE_OK;
}

static educe_status combine(product *work, uint32_t left, uint32_t right, uint32_t *link) {
    if (left == work->decisive[0] || right == work->decisive[1])
        return reach_dead(work, link);
    first_pair *first = &work->firsts[link_index(work->sides[0], left)];
    if (!first->partner) {
        first->partner = right + 1;
        TRY(budget_spend(work->budget, BUDGET_LOOKUP / 2));
        TRY(combine_new(work, left, right, &first->result));
    }
    if (first->partner == right + 1) {
        *link = first->result;
        return EDUCE_OK;
    }
    uint32_t number;
    TRY(node_table_intern(work->budget, &work->further, (automaton_node){0, left, right}, &number));
    if (number == work->further_results.count) {
        TRY(BUDGET_PUSH(work->budget, work->further_results, 0));
        TRY(combine_new(work, left, right, link));
        work->further_results.items[number] = *link;
    }
    *link = work->further_results.items[number];
    return EDUCE_OK;
}

educe_status automaton_product(automaton_budget *budget, const automaton *left,
                               const automaton *right, product_kind kind, automaton *out) {
    bool swap = automaton_bytes(left) < automaton_bytes(right); /* both kinds are symmetric */
    AUTO(product_release) product work = {.budget = budget, .kind = kind, .dead = AUTOMATON_NONE};
    work.sides[swap] = left;
    work.sides[!swap] = right;
    for (int side = 0; side < 2; side++) {
        uint32_t sink =
            kind == PRODUCT_AND ? automaton_sink(work.sides[side], false) : AUTOMATON_NONE;
        work.decisive[side] = AUTOMATON_LEAF | sink;
    }
    TRY(BUDGET_ALLOCATE(budget, work.firsts,
                        (size_t)work.sides[0]->node_count + work.sides[0]->state_count));
    uint32_t root;
    TRY(combine(&work, AUTOMATON_LEAF, AUTOMATON_LEAF, &root));
    while (!draft_is_finished(&work.draft)) {
        const uint32_t *pair = &work.pairs.items[2 * work.draft.roots.count];
        root = work.dead;
        if (pair[0] != AUTOMATON_NONE)
            TRY(combine(&work, work.sides[0]->roots[link_state(pair[0])],
                        work.sides[1]->roots[link_state(pair[1])], &root));
        TRY(BUDGET_PUSH(budget, work.draft.roots, root));
    }
    *out = draft_finish(&work.draft);
    return EDUCE_OK;
}
