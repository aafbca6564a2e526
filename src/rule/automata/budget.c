#include "rule/automata/budget.h"

enum {
    SLACK = 3, /* an automaton may shrink this much when it is minimised */
    BYTES_PER_STATE = 850,
    STEPS_PER_STATE = 3000,
    SMALLEST_SCALE = 50000, /* a small answer may still take some finding */
    LARGEST_SCALE = 500000000,
    STEPS_BETWEEN_CHECKS = 1 << 20
};

automaton_budget budget_for(educe_job *job, uint64_t states) {
    uint64_t scale = MIN(MAX(states, SMALLEST_SCALE), LARGEST_SCALE);
    return (automaton_budget){.job = job,
                              .max_states = scale * SLACK,
                              .max_bytes = scale * BYTES_PER_STATE,
                              .max_steps = scale * STEPS_PER_STATE,
                              .next_check = STEPS_BETWEEN_CHECKS};
}

educe_status budget_fail(automaton_budget *budget, const char *exceeded) {
    budget->exceeded = exceeded;
    return job_fail(budget->job, EDUCE_LIMIT, "an automaton passed its budget of %s", exceeded);
}

educe_status budget_check(automaton_budget *budget) {
    if (budget->steps > budget->max_steps)
        return budget_fail(budget, "work");
    budget->next_check = budget->steps + STEPS_BETWEEN_CHECKS;
    return job_progress(budget->job, "compiling", budget->steps, 0);
}

educe_status budget_charge(automaton_budget *budget, uint64_t bytes) {
    budget->bytes += bytes;
    return budget->bytes <= budget->max_bytes ? EDUCE_OK : budget_fail(budget, "memory");
}

educe_status budget_grow(automaton_budget *budget, void *slot, size_t *capacity, size_t wanted,
                         size_t size) {
    size_t grown = MAX(MAX(wanted, 64), *capacity + *capacity / 2);
    /* Links have 31 bits. */
    if (grown > INT32_MAX)
        return budget_fail(budget, "memory");
    TRY(budget_charge(budget, (grown - *capacity) * size));
    TRY(memory_resize(budget->job, slot, grown, size));
    *capacity = grown;
    return EDUCE_OK;
}

educe_status budget_allocate(automaton_budget *budget, void *slot, size_t count, size_t size) {
    TRY(budget_charge(budget, count * size));
    return memory_allocate(budget->job, slot, count, size);
}
