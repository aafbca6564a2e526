#include "index/fixtures.h"

#include "support/testing.h"

static uint32_t decide(automaton *machine, const uint32_t *row, unsigned track, unsigned tracks) {
    if (track == tracks)
        return AUTOMATON_LEAF + *row;
    uint32_t low = decide(machine, row, track + 1, tracks);
    uint32_t high = decide(machine, row + (1U << track), track + 1, tracks);
    machine->nodes[machine->node_count] = (automaton_node){track, low, high};
    return machine->node_count++;
}

void table_monoid_init(educe_job *job, const uint32_t *next, uint32_t states, unsigned parameters,
                       unsigned letters, table_monoid *made) {
    unsigned tracks = parameters + letters;
    automaton *machine = &made->machine;
    *machine = (automaton){.state_count = states};
    assert_ok(job, ALLOCATE(job, machine->roots, states));
    assert_ok(job, ALLOCATE(job, machine->nodes, states << tracks));
    for (uint32_t state = 0; state < states; state++)
        machine->roots[state] = decide(machine, next + (state << tracks), 0, tracks);
    assert_ok(job, monoid_init(job, machine, parameters, (1U << parameters) - 1, &made->m));
}

void table_monoid_random(educe_job *job, rng *random, uint32_t states, unsigned parameters,
                         unsigned letters, table_monoid *made) {
    AUTO_FREE vec_u32 next = {0};
    for (size_t i = 0; i < (size_t)states << (parameters + letters); i++)
        assert_ok(job, VEC_PUSH(job, next, (uint32_t)rng_below(random, states)));
    table_monoid_init(job, next.items, states, parameters, letters, made);
}

void table_monoid_release(table_monoid *fixture) {
    monoid_release(&fixture->m);
    free(fixture->machine.roots);
    free(fixture->machine.nodes);
}
