/* Minimisation by partition refinement, on the decision diagrams themselves.
 *
 * The signature of a link names the function from letters to blocks that it computes, and each
 * round splits the blocks by their states' signatures, as Moore's algorithm does. When a block
 * splits, its largest part keeps its number, as in Hopcroft's. So a state moves at most log n
 * times, and a round looks only at the nodes above the states that moved: a counter with n states
 * takes n rounds of constant cost.
 *
 * Such a stale node leads to a new block and no other node does, so stale nodes need comparing only
 * with each other, and the table of signatures starts empty in each round. */
#include "rule/automata/draft.h"
#include "rule/automata/operations.h"

typedef struct {
    uint32_t start, end; /* in `members` */
    uint32_t touched;    /* in this round; they are at the start */
    uint32_t largest;    /* its largest group in this round */
} block;

/* The touched states of one block that have one signature. */
typedef struct {
    uint32_t start, size;
} group;

typedef struct {
    automaton_budget *budget;
    const automaton *source;

    uint32_t *block_of, *members, *place_of;
    VEC(block) blocks;
    vec_u32 moved; /* the states whose block changed in the last round */

    uint8_t *stale;       /* for each node */
    uint32_t *signatures; /* for each node; a leaf's is its block as a leaf */
    uint32_t first_signature;
    node_table fresh;

    /* For each link, the nodes and then the states that lead straight to it, by link_index. */
    uint32_t *user_starts, *users;
    vec_u32 pending;

    vec_u32 touched, group_of, touched_blocks;
    node_table group_keys;
    VEC(group) groups;
} refinement;

static void release_rounds(refinement *work) {
    void *arrays[] = {TAKE(work->members),       TAKE(work->place_of),
                      TAKE(work->moved.items),   TAKE(work->user_starts),
                      TAKE(work->users),         TAKE(work->pending.items),
                      TAKE(work->touched.items), TAKE(work->group_of.items),
                      TAKE(work->groups.items),  TAKE(work->touched_blocks.items)};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    node_table_release(&work->group_keys);
}

static void refinement_release(refinement *work) {
    release_rounds(work);
    free(work->block_of);
    free(work->blocks.items);
    free(work->stale);
    free(work->signatures);
    node_table_release(&work->fresh);
}

static void put_member(refinement *work, uint32_t state, uint32_t place) {
    work->members[place] = state;
    work->place_of[state] = place;
}

static educe_status lay_out_blocks(refinement *work, uint32_t count) {
    const automaton *source = work->source;
    TRY(BUDGET_ALLOCATE(work->budget, work->members, source->state_count));
    TRY(BUDGET_ALLOCATE(work->budget, work->place_of, source->state_count));
    TRY(BUDGET_RESERVE(work->budget, work->blocks, count));
    TRY(VEC_RESIZE(work->budget->job, work->blocks, count));
    block *blocks = work->blocks.items;
    for (uint32_t state = 0; state < source->state_count; state++)
        blocks[work->block_of[state]].end++;
    for (uint32_t i = 0, placed = 0; i < count; i++)
        blocks[i].start = blocks[i].end = placed += blocks[i].end;
    for (uint32_t state = 0; state < source->state_count; state++)
        put_member(work, state, --blocks[work->block_of[state]].start);
    return EDUCE_OK;
}

static educe_status list_users(refinement *work) {
    const automaton *source = work->source;
    uint32_t nodes = source->node_count, links = nodes + source->state_count;
    TRY(BUDGET_ALLOCATE(work->budget, work->user_starts, (size_t)links + 1));
    TRY(BUDGET_ALLOCATE(work->budget, work->users, (size_t)links + nodes));
    uint32_t *starts = work->user_starts;
    for (uint32_t i = 0; i < nodes; i++) {
        starts[link_index(source, source->nodes[i].low)]++;
        starts[link_index(source, source->nodes[i].high)]++;
    }
    for (uint32_t state = 0; state < source->state_count; state++)
        starts[link_index(source, source->roots[state])]++;
    for (uint32_t i = 0; i < links; i++)
        starts[i + 1] += starts[i];
    for (uint32_t i = 0; i < nodes; i++) {
        work->users[--starts[link_index(source, source->nodes[i].low)]] = i;
        work->users[--starts[link_index(source, source->nodes[i].high)]] = i;
    }
    for (uint32_t state = 0; state < source->state_count; state++)
        work->users[--starts[link_index(source, source->roots[state])]] = nodes + state;
    return EDUCE_OK;
}

/* A state that is alone in its block needs no signature ever again. The nodes that only such states
 * use then stay stale, which also keeps later rounds from visiting them. */
static educe_status touch(refinement *work, uint32_t state) {
    const block *home = &work->blocks.items[work->block_of[state]];
    return home->end - home->start > 1 ? BUDGET_PUSH(work->budget, work->touched, state) : EDUCE_OK;
}

static educe_status touch_everything(refinement *work) {
    memset(work->stale, 1, work->source->node_count);
    work->first_signature = 0;
    for (uint32_t state = 0; state < work->source->state_count; state++)
        TRY(touch(work, state));
    return budget_spend(work->budget, work->source->state_count + work->source->node_count / 16);
}

static educe_status touch_above_moved(refinement *work) {
    uint32_t nodes = work->source->node_count;
    if (!work->users)
        TRY(list_users(work));
    work->pending.count = 0;
    for (size_t i = 0; i < work->moved.count; i++)
        TRY(BUDGET_PUSH(work->budget, work->pending, nodes + work->moved.items[i]));
    while (work->pending.count) {
        uint32_t link = work->pending.items[--work->pending.count];
        uint32_t start = work->user_starts[link], end = work->user_starts[link + 1];
        TRY(budget_spend(work->budget, 2 + end - start));
        for (const uint32_t *user = work->users + start; user < work->users + end; user++) {
            if (*user >= nodes) {
                TRY(touch(work, *user - nodes));
            } else if (!work->stale[*user]) {
                work->stale[*user] = 1;
                TRY(BUDGET_PUSH(work->budget, work->pending, *user));
            }
        }
    }
    return EDUCE_OK;
}

static educe_status refresh(refinement *work, uint32_t index);

static inline educe_status signature_of(refinement *work, uint32_t link, uint32_t *signature) {
    if (link_is_leaf(link)) {
        *signature = AUTOMATON_LEAF + work->block_of[link_state(link)];
        return EDUCE_OK;
    }
    if (work->stale[link])
        TRY(refresh(work, link));
    *signature = work->signatures[link];
    return EDUCE_OK;
}

static educe_status refresh(refinement *work, uint32_t index) {
    automaton_node node = work->source->nodes[index];
    TRY(signature_of(work, node.low, &node.low));
    TRY(signature_of(work, node.high, &node.high));
    uint32_t signature;
    TRY(node_table_link(work->budget, &work->fresh, node, &signature));
    work->signatures[index] = signature + (node.low == node.high ? 0 : work->first_signature);
    work->stale[index] = 0;
    return EDUCE_OK;
}

/* Also gathers the touched states at the start of their blocks. */
static educe_status form_groups(refinement *work) {
    automaton_budget *budget = work->budget;
    node_table_clear(&work->fresh);
    node_table_clear(&work->group_keys);
    work->groups.count = work->touched_blocks.count = 0;
    TRY(BUDGET_RESERVE(budget, work->group_of, work->touched.count));
    for (size_t i = 0; i < work->touched.count; i++) {
        uint32_t state = work->touched.items[i], number;
        automaton_node key = {.low = work->block_of[state]};
        TRY(signature_of(work, work->source->roots[state], &key.high));
        TRY(node_table_intern(budget, &work->group_keys, key, &number));
        if (number == work->groups.count)
            TRY(BUDGET_PUSH(budget, work->groups, (group){0}));
        work->group_of.items[i] = number;
        block *home = &work->blocks.items[key.low];
        if (!home->touched) {
            TRY(BUDGET_PUSH(budget, work->touched_blocks, key.low));
            home->largest = number;
        }
        if (++work->groups.items[number].size > work->groups.items[home->largest].size)
            home->largest = number;
        uint32_t front = home->start + home->touched++;
        put_member(work, work->members[front], work->place_of[state]);
        put_member(work, state, front);
    }
    work->first_signature += (uint32_t)work->fresh.nodes.count;
    return EDUCE_OK;
}

static block *block_of_group(refinement *work, size_t number) {
    return &work->blocks.items[work->group_keys.nodes.items[number].low];
}

/* Makes each group a stretch of `members`, and leaves each block with its untouched states. */
static void lay_out_groups(refinement *work) {
    for (size_t number = 0; number < work->groups.count; number++) {
        block *home = block_of_group(work, number);
        home->start += work->groups.items[number].size;
        work->groups.items[number].start = home->start;
    }
    for (size_t i = 0; i < work->touched.count; i++)
        put_member(work, work->touched.items[i],
                   --work->groups.items[work->group_of.items[i]].start);
}

static educe_status move_to_new_block(refinement *work, uint32_t start, uint32_t end) {
    if (start == end)
        return EDUCE_OK;
    TRY(BUDGET_RESERVE(work->budget, work->moved, work->moved.count + end - start));
    for (uint32_t place = start; place < end; place++) {
        work->block_of[work->members[place]] = (uint32_t)work->blocks.count;
        work->moved.items[work->moved.count++] = work->members[place];
    }
    return BUDGET_PUSH(work->budget, work->blocks, (block){.start = start, .end = end});
}

static educe_status split_blocks(refinement *work) {
    work->moved.count = 0;
    for (size_t i = 0; i < work->touched_blocks.count; i++) {
        block *home = &work->blocks.items[work->touched_blocks.items[i]];
        group *largest = &work->groups.items[home->largest];
        group untouched = {home->start, home->end - home->start};
        home->touched = 0;
        if (largest->size > untouched.size) {
            home->start = largest->start;
            home->end = largest->start + largest->size;
            *largest = untouched;
        }
    }
    for (size_t number = 0; number < work->groups.count; number++) {
        group part = work->groups.items[number];
        TRY(move_to_new_block(work, part.start, part.start + part.size));
    }
    return EDUCE_OK;
}

static educe_status refine(refinement *work) {
    const automaton *source = work->source;
    /* Tracing what moved costs more than starting afresh when much did, or when all is small. */
    enum {
        SMALL = 100
    };
    bool everything = true;
    do {
        work->touched.count = 0;
        TRY(everything ? touch_everything(work) : touch_above_moved(work));
        TRY(form_groups(work));
        lay_out_groups(work);
        TRY(split_blocks(work));
        bool signatures_run_out = work->first_signature >= AUTOMATON_LEAF - source->node_count;
        everything = work->moved.count > source->state_count / 8 ||
                     source->node_count + source->state_count < SMALL || signatures_run_out;
    } while (work->moved.count && work->blocks.count < source->state_count);
    return EDUCE_OK;
}

/* Blocks become states in the order in which a walk from the start meets them. */
typedef struct {
    refinement *work;
    vec_u32 representatives;
    uint32_t *leaf_of_block; /* 0 until it is met */
    automaton_draft draft;
} quotient;

static void quotient_release(quotient *result) {
    free(result->representatives.items);
    free(result->leaf_of_block);
    draft_release(&result->draft);
}

static educe_status copy_link(quotient *result, uint32_t link, uint32_t *copy) {
    refinement *work = result->work;
    if (link_is_leaf(link)) {
        uint32_t state = link_state(link), *leaf = &result->leaf_of_block[work->block_of[state]];
        if (!*leaf) {
            TRY(BUDGET_PUSH(work->budget, result->representatives, state));
            TRY(draft_add_state(work->budget, &result->draft, work->source->accepting[state],
                                leaf));
        }
        *copy = *leaf;
        return EDUCE_OK;
    }
    if (work->stale[link]) {
        automaton_node node = work->source->nodes[link];
        TRY(copy_link(result, node.low, &node.low));
        TRY(copy_link(result, node.high, &node.high));
        TRY(node_table_link(work->budget, &work->fresh, node, &work->signatures[link]));
        work->stale[link] = 0;
    }
    *copy = work->signatures[link];
    return EDUCE_OK;
}

static educe_status build_quotient(refinement *work, size_t block_count, automaton *out) {
    AUTO(quotient_release) quotient result = {.work = work};
    TRY(BUDGET_ALLOCATE(work->budget, result.leaf_of_block, block_count));
    memset(work->stale, 1, work->source->node_count);
    node_table_clear(&work->fresh);
    uint64_t likely_nodes =
        (uint64_t)work->source->node_count * block_count / work->source->state_count;
    TRY(table_index_reserve(work->budget, &work->fresh.index, likely_nodes));
    uint32_t root;
    TRY(copy_link(&result, AUTOMATON_LEAF, &root));
    while (!draft_is_finished(&result.draft)) {
        uint32_t state = result.representatives.items[result.draft.roots.count];
        TRY(copy_link(&result, work->source->roots[state], &root));
        TRY(BUDGET_PUSH(work->budget, result.draft.roots, root));
    }
    *out = draft_finish(&result.draft);
    out->node_count = (uint32_t)work->fresh.nodes.count;
    out->nodes = TAKE(work->fresh.nodes.items);
    return EDUCE_OK;
}

educe_status automaton_minimise(automaton_budget *budget, const automaton *source, automaton *out) {
    AUTO(refinement_release) refinement work = {.budget = budget, .source = source};
    TRY(BUDGET_ALLOCATE(budget, work.block_of, source->state_count));
    uint32_t count;
    TRY(automaton_fingerprint(budget, source, work.block_of, &count));
    TRY(BUDGET_ALLOCATE(budget, work.stale, (size_t)source->node_count + 1));
    TRY(BUDGET_ALLOCATE(budget, work.signatures, (size_t)source->node_count + 1));
    if (count < source->state_count) {
        TRY(lay_out_blocks(&work, count));
        TRY(refine(&work));
        release_rounds(&work);
    }
    return build_quotient(&work, MAX(count, work.blocks.count), out);
}
