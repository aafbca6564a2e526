/* The constructions on random automata, against tables of all letters. */
#include "base/random.h"
#include "rule/automata/operations.h"
#include "support/testing.h"

enum {
    TRACKS = 3,
    LETTERS = 1 << TRACKS,
    MOST_STATES = 120
};

static uint32_t step(const automaton *machine, uint32_t state, uint64_t letter) {
    return automaton_step(machine, state, &letter);
}

/* Most edges lead to one of a few states, so that refinement takes many rounds. */
static uint32_t random_link(rng *random, automaton *machine, uint32_t state, uint32_t track) {
    while (track < TRACKS && rng_below(random, 3) == 0)
        track++;
    if (track == TRACKS) {
        uint32_t choices[] = {state + 1, state + 1, state, 0, (uint32_t)rng_next(random)};
        size_t kinds = 1 + machine->state_count % COUNT_OF(choices);
        return AUTOMATON_LEAF + choices[rng_below(random, kinds)] % machine->state_count;
    }
    automaton_node node = {.track = track, .low = random_link(random, machine, state, track + 1)};
    node.high = random_link(random, machine, state, track + 1);
    machine->nodes[machine->node_count] = node;
    return machine->node_count++;
}

static automaton random_automaton(educe_job *job, rng *random, uint32_t most_states) {
    automaton machine = {.state_count = 1 + (uint32_t)rng_below(random, most_states)};
    assert_ok(job, ALLOCATE(job, machine.roots, machine.state_count));
    assert_ok(job, ALLOCATE(job, machine.accepting, machine.state_count));
    assert_ok(job, ALLOCATE(job, machine.nodes, machine.state_count * LETTERS));
    uint64_t rarity = 2 + rng_below(random, machine.state_count);
    for (uint32_t state = 0; state < machine.state_count; state++) {
        machine.accepting[state] = rng_below(random, rarity) == 0;
        machine.roots[state] = random_link(random, &machine, state, 0);
    }
    return machine;
}

/* Marks the pairs of states that some word tells apart, until nothing changes. */
static void tell_apart(const automaton *a, const automaton *b, bool apart[][MOST_STATES]) {
    for (uint32_t p = 0; p < a->state_count; p++)
        for (uint32_t q = 0; q < b->state_count; q++)
            apart[p][q] = a->accepting[p] != b->accepting[q];
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t p = a->state_count; p-- > 0;)
            for (uint32_t q = b->state_count; q-- > 0;)
                for (uint64_t letter = 0; letter < LETTERS && !apart[p][q]; letter++)
                    changed |= apart[p][q] = apart[step(a, p, letter)][step(b, q, letter)];
    }
}

static void minimising_keeps_the_language_and_leaves_no_twins(void **state) {
    educe_job *job = *state;
    rng random = {1};
    static bool apart[MOST_STATES][MOST_STATES];
    for (int round = 0; round < 400; round++) {
        automaton_budget budget = budget_for(job, 0);
        AUTO(automaton_release) automaton source = random_automaton(job, &random, MOST_STATES);
        AUTO(automaton_release) automaton minimal = {0}, doubled = {0}, again = {0};
        assert_ok(job, automaton_minimise(&budget, &source, &minimal));
        assert_true(automaton_is_sound(&minimal, TRACKS));
        tell_apart(&source, &minimal, apart);
        assert_false(apart[0][0]);
        tell_apart(&minimal, &minimal, apart);
        for (uint32_t p = 0; p < minimal.state_count; p++)
            for (uint32_t q = 0; q < p; q++)
                assert_true(apart[p][q]);

        assert_ok(job, automaton_product(&budget, &source, &minimal, PRODUCT_AND, &doubled));
        assert_ok(job, automaton_minimise(&budget, &doubled, &again));
        assert_int_equal(automaton_bytes(&again), automaton_bytes(&minimal));
        assert_memory_equal(again.roots, minimal.roots, again.state_count * sizeof *again.roots);
        assert_memory_equal(again.nodes, minimal.nodes, again.node_count * sizeof *again.nodes);
    }
}

static bool accepts(const automaton *machine, const uint64_t *word, size_t length) {
    uint32_t state = 0;
    for (size_t i = 0; i < length; i++)
        state = step(machine, state, word[i]);
    return machine->accepting[state];
}

static bool accepts_somehow(const automaton *machine, uint32_t state, const uint64_t *word,
                            size_t length, uint64_t hidden) {
    if (!length)
        return machine->accepting[state];
    for (uint64_t letter = 0; letter < LETTERS; letter++)
        if (!((letter ^ *word) & ~hidden) &&
            accepts_somehow(machine, step(machine, state, letter), word + 1, length - 1, hidden))
            return true;
    return false;
}

static void constructions_accept_what_they_should(void **state) {
    educe_job *job = *state;
    rng random = {2};
    for (int round = 0; round < 500; round++) {
        automaton_budget budget = budget_for(job, 0);
        AUTO(automaton_release) automaton a = random_automaton(job, &random, 9);
        AUTO(automaton_release) automaton b = random_automaton(job, &random, 9);
        AUTO(automaton_release) automaton both = {0}, alike = {0}, shadow = {0}, once = {0};
        uint64_t hidden = 1 + rng_below(&random, LETTERS - 2);
        assert_ok(job, automaton_product(&budget, &a, &b, PRODUCT_AND, &both));
        assert_ok(job, automaton_product(&budget, &a, &b, PRODUCT_IFF, &alike));
        assert_ok(job, automaton_project(&budget, &a, &hidden, TRACKS, &shadow));
        assert_ok(job, automaton_mark_once(&budget, &a, 2, &once));
        for (size_t trial = 0; trial < 60; trial++) {
            uint64_t word[5], marks[2] = {0};
            size_t length = trial % 6;
            for (size_t i = 0; i < length; i++) {
                word[i] = rng_below(&random, LETTERS);
                marks[0] += word[i] & 1;
                marks[1] += word[i] >> 1 & 1;
            }
            bool in_a = accepts(&a, word, length), in_b = accepts(&b, word, length);
            assert_int_equal(accepts(&both, word, length), in_a && in_b);
            assert_int_equal(accepts(&alike, word, length), in_a == in_b);
            assert_int_equal(accepts(&shadow, word, length),
                             accepts_somehow(&a, 0, word, length, hidden));
            assert_int_equal(accepts(&once, word, length), in_a && marks[0] == 1 && marks[1] == 1);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(minimising_keeps_the_language_and_leaves_no_twins),
        JOB_TEST(constructions_accept_what_they_should),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
