/* A first partition for minimising, from Moore's rounds with hashes in place of exact signatures.
 *
 * Such a round is one pass over the arrays with no table to look in, and costs a tenth of an exact
 * one. Equivalent states always get the same hash. A collision only leaves two classes together,
 * for the exact rounds to part. Hashing goes on while the classes multiply. */
#include "base/hash.h"
#include "rule/automata/operations.h"

typedef struct {
    uint64_t *hashes; /* by link_index */
    uint64_t *seen;   /* a bit set, to estimate how many hashes there are */
    size_t seen_bits;
} fingerprints;

static void fingerprints_release(fingerprints *work) {
    free(work->hashes);
    free(work->seen);
}

static uint64_t hash_pair(uint64_t first, uint64_t second) {
    return hash_u64(first + 0x9e3779b97f4a7c15U * (second << 31 | second >> 33));
}

/* Returns a little less than the number of classes. */
static size_t hash_round(fingerprints *work, const automaton *source) {
    uint64_t *hashes = work->hashes, *of_states = hashes + source->node_count;
    for (uint32_t i = 0; i < source->node_count; i++) {
        automaton_node node = source->nodes[i];
        uint64_t low = hashes[link_index(source, node.low)];
        uint64_t high = hashes[link_index(source, node.high)];
        hashes[i] = low == high ? low : hash_pair(low + node.track, high);
    }
    /* A root may be a leaf, so the states' old hashes are needed to the end. */
    uint64_t *next = of_states + source->state_count;
    memset(work->seen, 0, work->seen_bits / 8);
    for (uint32_t state = 0; state < source->state_count; state++) {
        next[state] = hash_pair(of_states[state], hashes[link_index(source, source->roots[state])]);
        bits_set(work->seen, next[state] & (work->seen_bits - 1));
    }
    memcpy(of_states, next, source->state_count * sizeof *next);
    return bits_count(work->seen, work->seen_bits / 64);
}

educe_status automaton_fingerprint(automaton_budget *budget, const automaton *source,
                                   uint32_t *class_of, uint32_t *class_count) {
    uint64_t bytes = budget->bytes;
    size_t states = source->state_count, links = source->node_count + states;
    AUTO(fingerprints_release) fingerprints work = {.seen_bits = 256};
    while (work.seen_bits < 8 * states)
        work.seen_bits *= 2;
    TRY(BUDGET_ALLOCATE(budget, work.hashes, links + states));
    TRY(BUDGET_ALLOCATE(budget, work.seen, work.seen_bits / 64));
    uint64_t *of_states = work.hashes + source->node_count;
    for (size_t state = 0; state < states; state++)
        of_states[state] = hash_u64(1 + source->accepting[state]);
    for (size_t before = 0, classes = 1; classes > before + before / 8 && classes < states;) {
        before = classes;
        classes = hash_round(&work, source);
        TRY(budget_spend(budget, 4 * links));
    }

    AUTO(node_table_release) node_table classes = {0};
    for (size_t state = 0; state < states; state++) {
        automaton_node key = {source->accepting[state], (uint32_t)of_states[state],
                              of_states[state] >> 32};
        TRY(node_table_intern(budget, &classes, key, &class_of[state]));
    }
    *class_count = (uint32_t)classes.nodes.count;
    budget->bytes = bytes;
    return EDUCE_OK;
}
