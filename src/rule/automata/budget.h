/* What building automata may cost. Passing a bound is EDUCE_LIMIT with `exceeded` set, and the
 * caller, who knows what was being built, writes the message. */
#ifndef AUTOMATA_BUDGET_H
#define AUTOMATA_BUDGET_H

#include "base/memory.h"

/* A step is about a nanosecond or two of work; a look-up in a table counts as several. */
enum {
    BUDGET_LOOKUP = 12
};

typedef struct {
    educe_job *job;
    uint64_t max_states; /* of an automaton that is not yet minimal */
    uint64_t max_bytes, bytes;
    uint64_t max_steps, steps, next_check;
    const char *exceeded; /* "states", "memory" or "work" */
} automaton_budget;

/* Room to reach a minimal automaton of `states` states. */
automaton_budget budget_for(educe_job *job, uint64_t states);

educe_status budget_fail(automaton_budget *budget, const char *exceeded);

/* Also reports progress, and notices cancellation. */
MUST_USE educe_status budget_check(automaton_budget *budget);

static inline MUST_USE educe_status budget_spend(automaton_budget *budget, uint64_t steps) {
    budget->steps += steps;
    return budget->steps < budget->next_check ? EDUCE_OK : budget_check(budget);
}

/* Memory is only ever charged. Whoever releases it lowers `bytes` again. */
MUST_USE educe_status budget_charge(automaton_budget *budget, uint64_t bytes);
MUST_USE educe_status budget_grow(automaton_budget *budget, void *slot, size_t *capacity,
                                  size_t wanted, size_t size);
MUST_USE educe_status budget_allocate(automaton_budget *budget, void *slot, size_t count,
                                      size_t size);

/* Like their namesakes in base/memory.h. */
#define BUDGET_ALLOCATE(budget, pointer, count)                                                    \
    budget_allocate(budget, &(pointer), count, sizeof *(pointer))

#define BUDGET_RESERVE(budget, vec, wanted)                                                        \
    ((size_t)(wanted) <= (vec).capacity                                                            \
         ? EDUCE_OK                                                                                \
         : budget_grow(budget, &(vec).items, &(vec).capacity, wanted, sizeof *(vec).items))

#define BUDGET_PUSH(budget, vec, ...)                                                              \
    __extension__({                                                                                \
        educe_status grown_ = BUDGET_RESERVE(budget, vec, (vec).count + 1);                        \
        if (grown_ == EDUCE_OK)                                                                    \
            (vec).items[(vec).count++] = __VA_ARGS__;                                              \
        grown_;                                                                                    \
    })

#endif
