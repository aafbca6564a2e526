/* Complete deterministic automata whose letters are rows of bits, one bit on each track.
 *
 * A state's transitions are a decision diagram over the tracks, and all states share their nodes.
 * A link is a node's index, or AUTOMATON_LEAF plus a state. Tracks ascend along every path, and a
 * node links only to nodes before it. State 0 is the start. The arrays hold no pointers, so they
 * can be stored as they are. */
#ifndef AUTOMATA_AUTOMATON_H
#define AUTOMATA_AUTOMATON_H

#include "base/bits.h"
#include "base/memory.h"

#define AUTOMATON_LEAF UINT32_C(0x80000000)
#define AUTOMATON_NONE UINT32_MAX

typedef struct {
    uint32_t track;
    uint32_t low, high; /* the links for a 0 and for a 1 */
} automaton_node;

/* {0} may be released. */
typedef struct {
    uint32_t state_count, node_count;
    uint32_t *roots;    /* a link for each state */
    uint8_t *accepting; /* 0 or 1 for each state */
    automaton_node *nodes;
} automaton;

void automaton_release(automaton *machine);
MUST_USE educe_status automaton_copy(educe_job *job, const automaton *original, automaton *out);
void automaton_complement(automaton *machine);
size_t automaton_bytes(const automaton *machine);

/* Like TAKE. */
static inline automaton automaton_take(automaton *machine) {
    automaton taken = *machine;
    *machine = (automaton){0};
    return taken;
}

static inline bool link_is_leaf(uint32_t link) {
    return link >= AUTOMATON_LEAF;
}

static inline uint32_t link_state(uint32_t link) {
    return link - AUTOMATON_LEAF;
}

/* AUTOMATON_NONE for a leaf, which so comes after every track. */
static inline uint32_t link_track(const automaton_node *nodes, uint32_t link) {
    return link_is_leaf(link) ? AUTOMATON_NONE : nodes[link].track;
}

/* Where a link leads once `track`, which is not after the link's own, has the given bit. */
static inline uint32_t link_follow(const automaton_node *nodes, uint32_t link, uint32_t track,
                                   bool bit) {
    if (link_is_leaf(link) || nodes[link].track != track)
        return link;
    return bit ? nodes[link].high : nodes[link].low;
}

/* Numbers the nodes and then the leaves, for arrays of node_count + state_count items. */
static inline uint32_t link_index(const automaton *machine, uint32_t link) {
    return link_is_leaf(link) ? machine->node_count + link_state(link) : link;
}

/* `bits` is a bit set of tracks. */
static inline uint32_t automaton_step(const automaton *machine, uint32_t state,
                                      const uint64_t *bits) {
    uint32_t link = machine->roots[state];
    while (!link_is_leaf(link)) {
        const automaton_node *node = &machine->nodes[link];
        link = bits_get(bits, node->track) ? node->high : node->low;
    }
    return link_state(link);
}

/* In a minimal automaton, the state that accepts everything (or nothing), or AUTOMATON_NONE. */
uint32_t automaton_sink(const automaton *machine, bool accepting);

/* Whether arrays that were read from a file keep the invariants above. */
bool automaton_is_sound(const automaton *machine, uint32_t track_count);

#endif
