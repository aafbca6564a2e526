#include "rule/automata/automaton.h"

void automaton_release(automaton *machine) {
    free(machine->roots);
    free(machine->accepting);
    free(machine->nodes);
    *machine = (automaton){0};
}

educe_status automaton_copy(educe_job *job, const automaton *original, automaton *out) {
    AUTO(automaton_release) automaton copy = {original->state_count, original->node_count, 0, 0, 0};
    TRY(DUPLICATE(job, copy.roots, original->roots, copy.state_count));
    TRY(DUPLICATE(job, copy.accepting, original->accepting, copy.state_count));
    if (copy.node_count)
        TRY(DUPLICATE(job, copy.nodes, original->nodes, copy.node_count));
    *out = automaton_take(&copy);
    return EDUCE_OK;
}

void automaton_complement(automaton *machine) {
    for (uint32_t state = 0; state < machine->state_count; state++)
        machine->accepting[state] ^= 1;
}

size_t automaton_bytes(const automaton *machine) {
    return machine->state_count * (sizeof *machine->roots + sizeof *machine->accepting) +
           machine->node_count * sizeof *machine->nodes;
}

uint32_t automaton_sink(const automaton *machine, bool accepting) {
    for (uint32_t state = 0; state < machine->state_count; state++)
        if (machine->roots[state] == AUTOMATON_LEAF + state &&
            machine->accepting[state] == accepting)
            return state;
    return AUTOMATON_NONE;
}

static bool link_is_sound(const automaton *machine, uint32_t link, uint32_t nodes_before,
                          uint32_t least_track) {
    if (link_is_leaf(link))
        return link_state(link) < machine->state_count;
    return link < nodes_before && machine->nodes[link].track >= least_track;
}

bool automaton_is_sound(const automaton *machine, uint32_t track_count) {
    for (uint32_t i = 0; i < machine->node_count; i++) {
        automaton_node node = machine->nodes[i];
        if (node.track >= track_count || !link_is_sound(machine, node.low, i, node.track + 1) ||
            !link_is_sound(machine, node.high, i, node.track + 1))
            return false;
    }
    for (uint32_t state = 0; state < machine->state_count; state++)
        if (machine->accepting[state] > 1 ||
            !link_is_sound(machine, machine->roots[state], machine->node_count, 0))
            return false;
    return machine->state_count > 0;
}
