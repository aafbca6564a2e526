#include "rule/automata/diagram.h"

void diagram_store_release(diagram_store *store) {
    node_table_release(&store->table);
    node_table_release(&store->questions);
    free(store->answers.items);
}

size_t diagram_store_bytes(const diagram_store *store) {
    return (store->table.nodes.capacity + store->questions.nodes.capacity) *
               sizeof(automaton_node) +
           (store->table.index.room + store->questions.index.room) * sizeof(table_slot) +
           store->answers.capacity * sizeof *store->answers.items;
}

educe_status diagram_node(diagram_store *store, uint32_t track, uint32_t low, uint32_t high,
                          uint32_t *link) {
    return node_table_link(store->budget, &store->table, (automaton_node){track, low, high}, link);
}

/* AUTOMATON_NONE if the operands must be taken apart. */
static uint32_t plain_answer(diagram_operation operation, uint32_t left, uint32_t right) {
    bool leaves = link_is_leaf(left) && link_is_leaf(right);
    if (operation == DIAGRAM_CONSTRAIN)
        return link_is_leaf(left) || link_is_leaf(right) ? left : AUTOMATON_NONE;
    if (operation == DIAGRAM_APPEND)
        return leaves ? AUTOMATON_LEAF + 2 * link_state(left) + link_state(right) : AUTOMATON_NONE;
    uint32_t neutral = operation == DIAGRAM_AND ? DIAGRAM_TRUE : DIAGRAM_FALSE;
    if (left == neutral || right == neutral)
        return left == neutral ? right : left;
    if (operation == DIAGRAM_XOR)
        return leaves ? DIAGRAM_FALSE : AUTOMATON_NONE;
    return link_is_leaf(left) ? left : link_is_leaf(right) ? right : AUTOMATON_NONE;
}

static educe_status take_apart(diagram_store *store, diagram_operation operation, uint32_t left,
                               uint32_t right, uint32_t *link) {
    const automaton_node *nodes = store->table.nodes.items;
    uint32_t track = MIN(link_track(nodes, left), link_track(nodes, right));
    uint32_t lefts[2], rights[2], results[2];
    for (int bit = 0; bit < 2; bit++) {
        lefts[bit] = link_follow(nodes, left, track, bit);
        rights[bit] = link_follow(nodes, right, track, bit);
    }
    for (int bit = 0; bit < 2; bit++)
        if (operation == DIAGRAM_CONSTRAIN && rights[!bit] == DIAGRAM_FALSE)
            return diagram_apply(store, operation, lefts[bit], rights[bit], link);
    for (int bit = 0; bit < 2; bit++)
        TRY(diagram_apply(store, operation, lefts[bit], rights[bit], &results[bit]));
    return diagram_node(store, track, results[0], results[1], link);
}

educe_status diagram_apply(diagram_store *store, diagram_operation operation, uint32_t left,
                           uint32_t right, uint32_t *link) {
    *link = plain_answer(operation, left, right);
    if (*link != AUTOMATON_NONE)
        return EDUCE_OK;
    uint32_t number;
    TRY(node_table_intern(store->budget, &store->questions,
                          (automaton_node){operation, left, right}, &number));
    if (number == store->answers.count) {
        TRY(BUDGET_PUSH(store->budget, store->answers, 0));
        TRY(take_apart(store, operation, left, right, link));
        store->answers.items[number] = *link;
    }
    *link = store->answers.items[number];
    return EDUCE_OK;
}
